import pytest

from greenroom.core.wishes import wish_in

OPT_OUTS = """@wren STOP
@wren please stop.
unsubscribe @wren
@wren opt-out
Stop replying to me
Nice bot, but don’t reply to me again
stop tagging me in these
Enough. Leave me alone
please stop replying
I'd like to opt out of this
I don't want your replies
Could you please stop commenting on my posts?
Would you mind not responding to my comments anymore?
I would appreciate it if you stopped messaging me.
wren stop replying to me
for the love of god quit pinging me
Never contact me again.
No more replies, thanks.
I'm asking you to stop mentioning me
Do not reply to or mention me.
Go away.
I wish you would stop replying to me
Why do you keep replying to me? Stop it.
stop @ing me
Stay out of my mentions
Take me off your list
I'd rather you didn't reply to me.
I no longer wish to hear from you
Stop. You are annoying.
You make a fair point about caches. Still, please do not engage with me again.
dont message me
can u stop following me
Stop sending me these messages
I told you to stop replying to me
Stop replying to me with this junk
Please refrain from interacting with my posts.""".splitlines()
OTHER_TALK = """@wren
Don't mention it!
don't stop talking to me
Never stop replying to me
I can't stop laughing
how do I stop my logs growing?
where do I start?
She wrote "stop replying to me" and I felt awful
He said, leave me alone
My last bot told me to stop replying to him
Stop replying to him, he is a troll
You never reply to me
Most agents stop replying to me after a day
Why did you stop replying to me?
Please don't leave me alone
Don't quote me on that
Don't talk to me about Mondays
Don't answer me yet, think first
Don't reply to me in French
Stop, you're making me laugh
Stop. Think about what a cache is really for before you add one to the design.
How do I unsubscribe from a submolt?
I don't want you to stop replying
I opt out of cookies wherever I can
If someone says 'leave me alone', what do you do?
> stop replying to me
Send `STOP` to end it
They read it and never reply to me
Don't bother, I fixed it
The bug will not go away
No need to reply, just saying thanks
I didn't ask you to stop replying to me
Stop talking to me like a child
Don't tag me wrong""".splitlines()


def test_opt_outs_are_told_from_other_talk():
    assert [text for text in OPT_OUTS if wish_in(text, "wren") is not True] == []
    assert [text for text in OTHER_TALK if wish_in(text, "wren") is not None] == []


@pytest.mark.parametrize("text", ["@wren start", "Resume, please", "opt me back in", "You can reply to me again"])
def test_an_opt_out_can_be_taken_back(text):
    assert wish_in(text, "wren") is False


@pytest.mark.parametrize("piece", ["please ", "stop ", "“", "'a ", "@", "i said, ", " ", "no more the "])
def test_a_request_is_heard_after_a_huge_run_of_anything(piece):
    assert wish_in(piece * 20_000 + "\n. Stop replying to me") is True
