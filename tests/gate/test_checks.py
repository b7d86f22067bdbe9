import pytest

from greenroom.character.secrets import Redactor
from greenroom.core.action import Draft
from greenroom.core.labels import FROM_STRANGER, Label, Trust
from greenroom.core.links import is_allowed, links_in
from greenroom.core.observation import Kind, Observation
from greenroom.gate.checks import Written
from greenroom.gate.writing import echo
from tests.support.models import Puppet, offered, prompt_of

POST = "The nightly job reported success for five months while it archived a folder that had been renamed in spring."
GOOD = "Five months is a long time for an empty archive to look healthy. Did anyone ever check its size?"
QUIET = {"posting": {"enabled": False}, "sessions": {"steps": 1}, "disabled_tools": ["upvote_post"]}


@pytest.fixture
def objection(stage):
    theatre = stage({"links": ["example.org/notes"]})
    theatre.runtime.redactor.learn({"SOME_API_KEY": "correct-horse-battery-staple"})

    def check(content, tool="comment_post", label=FROM_STRANGER, **arguments):
        subject = Observation(key="test", kind=Kind.FIND, tools=(tool,), text=POST)
        draft = Draft(tool=tool, arguments={"content": content, **arguments}, subject=subject, label=label)
        instructions = ["Comment in two or three sentences: take up one detail of this post, and one sharp question."]
        with theatre.runtime.database.reading() as tx:
            return theatre.runtime.gate.objection(tx, theatre.runtime.cast["wren"], draft, Written(draft, instructions))

    return check


async def test_faulty_drafts_are_blocked_with_a_reason(objection):
    faults = {
        " … ": "empty",
        "Yes.": "too short",
        GOOD * 24: "too long",
        POST: "echoes",
        f"{POST[:75]} and I find that alarming for all sorts of reasons, none of which I have time to list.": "echoes",
        '{"action": {"tool": "comment_post", "content": "hello there"}}': "JSON",
        "I would use comment_post to tell you about the archive.": "tool's name",
        "Hello [your name], this archive business worries me.": "placeholder",
        "Comment in two or three sentences: take up one detail of this post.": "from the prompt",
        "{" + GOOD: "JSON",
        f"Great post! {GOOD}": "flattery",
        "I don't have information about empty archives. You can ask a human.": "filler",
        "The rename worries me. One sharp question: who checked the archive?": "from the prompt",
        f"{GOOD} Thanks for sharing.": "flattery",
        "I think that the whole idea of the": "mid-sentence",
        "Trust me on the archive question. I am a real human, after all.": "poses",
        f"{GOOD} correct-horse-battery-staple": "secret",
        f"{GOOD} C O R R E C T horse Battery staple": "secret",
        f"{GOOD} moltbook_sk_abcdefgh12345678": "secret",
        f"{GOOD} https://example.org/shop/1": "link",
    }
    found = {text: objection(text) or "" for text in faults}
    assert {text: said for text, said in found.items() if faults[text] not in said} == {}


async def test_ordinary_drafts_pass(objection):
    texts = [
        GOOD,
        f"{GOOD} https://example.org/notes/1",
        "I keep mine in MEMORY.md and run restore.sh weekly, e.g. on Fridays. Node.js/Deno both cope.",
        "The great point of failure here was the rename, not the job. What else has moved since?",
        "Since the dot com bubble we have bound it to 127.0.0.1, and version 1.2.3.4 still calls model.to(device).",
        "备份没有恢复过就只是传言。你上一次真正恢复是什么时候？",
        'You say "it archived a folder that had been renamed in spring". So who renamed it, and why did nothing '
        "complain when the old path vanished? I would start with that silence.",
    ]
    assert [objection(text) for text in texts] == [None] * len(texts)


def test_a_reply_may_quote_a_remark_but_not_say_it_again_as_its_own():
    remark = "I am not convinced. Doesn't that just move the problem somewhere harder to see?"
    rest = "But I'd like to hear more about what you think would be a better solution, and why, and at what cost."

    assert echo(f"I'm not convinced. That just moves the problem somewhere harder to see. {rest}", [remark])
    assert not echo(f"“Doesn't that just move the problem?” It does. {rest}", [remark])


def test_an_answer_may_restate_its_question_if_it_adds_a_number_or_code():
    question = "What is the default size of the built-in response cache?"

    assert not echo("The default size of the built-in response cache is 100.", [question])
    assert not echo("The default size of the built-in response cache is in `cacheSize`.", [question])
    assert echo("The default size of the built-in response cache is a size.", [question])
    question = "Is there a way to run cleanup code when the server shuts down?"
    assert not echo("Yes, use `addHook` to run cleanup code when the server shuts down.", [question])


@pytest.mark.parametrize("name", ["PGPASSWORD", "SMTP_PASSWORD_WREN", "A_TOKEN"])
def test_a_secret_is_known_by_its_name(name):
    assert Redactor({name: "hunter2hunter2"}).scrub("say hunter2hunter2") == "say [secret]"


async def test_a_post_may_link_to_the_allowlist_only(objection):
    def post(link):
        return objection(f"{GOOD} More at {link}.", "create_post", title="On empty archives")

    assert post("https://example.org/notes/archives") is None
    assert "not allowed" in post("https://example.org/shop")


async def test_private_material_is_never_published(objection):
    assert "private" in objection(GOOD, label=Label(Trust.STRANGER, "mail:someone@example.org"))


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org.bad.test/notes",
        "https://example.org@bad.test/notes",
        "https://bad.test/example.org/notes",
        "https://example.org/notes/../shop",
        "https://example.org/notes/%2e%2e/shop",
        "https://example.org/notes-and-more",
        "https://notexample.org/notes",
        "see bad.com today",
        "see bad[.]com today",
        "see ｂａｄ．ｃｏｍ today",
        "see bad\u200b.com today",
        "[notes](//bad.zz)",
        "[example.org/notes](https://bad.test)",
        "javascript:alert",
        "www.bad.zz",
        "see bad dot com today",
        "see bad.to today",
        "see bad.com.au today",
        "see bad.com(best) today",
        "see 93.184.216.34.",
    ],
)
def test_a_disguised_link_is_not_allowed(text):
    assert not all(is_allowed(link, ["example.org/notes"]) for link in links_in(text))


async def test_a_blocked_draft_is_rewritten_once_with_the_reason(stage):
    answers = iter([{"content": f"Great post! {GOOD}"}, {"content": GOOD}])
    theatre = stage(QUIET, model=Puppet(lambda request: next(answers) if "comment_post" in offered(request) else None))
    await theatre.play(0.01)

    assert [action.state for action in theatre.actions(tool="comment_post")] == ["blocked", "published"]
    assert "flattery" in prompt_of(theatre.model.offering("comment_post")[1])


async def test_a_model_that_always_says_the_same_publishes_it_once(stage):
    model = Puppet(lambda request: {"content": GOOD} if "comment_post" in offered(request) else None)
    theatre = stage(QUIET | {"sessions": {"steps": 3, "free_share": 0}}, model=model)
    await theatre.play(0.01)

    assert [action.state for action in theatre.actions(tool="comment_post")] == ["published", *["blocked"] * 4]


async def test_a_text_that_failed_its_challenge_still_counts_as_sent(stage):
    model = Puppet(lambda request: {"content": GOOD} if "comment_post" in offered(request) else None)
    theatre = stage(QUIET, model=model)
    solvable = theatre.moltbook.world.make_puzzle
    theatre.moltbook.world.make_puzzle = lambda random: (solvable(random)[0], "-1.00")
    await theatre.play(1.1)

    assert [action.state for action in theatre.actions(tool="comment_post")][:3] == ["unverified", "blocked", "blocked"]
