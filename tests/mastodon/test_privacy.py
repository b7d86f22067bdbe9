"""What was said in private stays between the character and whoever said it."""

from greenroom.app.directing.takes import Takes
from greenroom.app.requests import Requests
from tests.support.models import Puppet, offered, prompt_of

OPEN = ("public", "unlisted")


def prompts(on, tool):
    return [prompt_of(request) for request in on.theatre.model.offering(tool)]


async def test_a_private_post_is_answered_privately_once_and_reaches_no_public_step(server):
    on = server({"timeout_seconds": 5})
    secrets = [
        on.say(f"my backups are kept in {place}. Is that wise?", author, visibility=visibility)
        for place, author, visibility in (("Tromsø", "kit", "direct"), ("Oaxaca", "lu", "private"))
    ]
    on.fault("error", after=True)
    await on.minutes(3)
    public = on.say("where are backups kept, and is that wise?")
    on.ask_for_post()
    await on.minutes(35)

    for message in secrets:
        (answer,) = on.answers(message)
        assert answer.visibility not in OPEN and on.about(message).remote_id == answer.id
        assert on.about(message).label.audience.startswith("mastodon:")
    assert [answer.visibility in OPEN for answer in on.answers(public)] == [True]
    public_steps = [*prompts(on, "mastodon_reply"), *prompts(on, "mastodon_post")]
    assert len(public_steps) >= 2 and not any(word in each for each in public_steps for word in ("Tromsø", "Oaxaca"))
    assert not any("Tromsø" in each and "Oaxaca" in each for each in map(prompt_of, on.theatre.model.requests))


async def test_a_visibility_that_is_unknown_missing_or_local_counts_as_private(sandbox):
    on = sandbox()
    messages = [on.say(author=name, visibility=value) for name, value in (("kit", "mutuals_only"), ("lu", None))]
    messages.append(on.say(author="mo", local_only=True))
    await on.minutes(2)

    assert [answer.visibility for message in messages for answer in on.answers(message)] == ["direct"] * 3


async def test_a_thread_shows_private_posts_only_to_a_private_answer_to_their_author(sandbox):
    on = sandbox()
    first = on.say("the vault is in Tromsø, @lu", visibility="direct")
    await on.minutes(2)
    (answer,) = on.answers(first)
    on.say("so is it safe?", after=answer, visibility="direct")
    await on.minutes(2)
    assert "Tromsø" in prompts(on, "mastodon_private_reply")[-1]

    on.say("and what about mine?", "lu", after=answer, visibility="direct")
    on.say("say it for everybody", after=answer, visibility="public")
    await on.minutes(2)
    for prompt in (prompts(on, "mastodon_private_reply")[-1], *prompts(on, "mastodon_reply")):
        assert "Tromsø" not in prompt and answer.said.removeprefix("@kit ") not in prompt
    assert len(on.published()) == 4


async def test_nobody_else_is_mentioned_however_the_model_writes_it(sandbox):
    texts = iter(
        ["Ask @lu about that.", "It is *@lu* who knows.", "Write to desk@lu for that.", "@kit Keep two copies."]
    )
    on = sandbox(model=Puppet(lambda request: {"content": next(texts)} if offered(request) else None))
    on.world.user("lu")
    refused = on.say(visibility="direct")
    await on.minutes(1)
    answered = on.say("and logs?", visibility="direct")
    await on.minutes(1)

    assert on.about(refused).state == "blocked" and len(on.actions(state="blocked")) == 3
    assert [each.said for each in on.answers(answered)] == ["@kit Keep two copies."]


async def test_a_reply_that_the_owner_writes_to_a_private_post_is_private_too(sandbox):
    on = sandbox()
    message = on.say(to="wren", visibility="direct", spoiler_text="work")
    on.world.posts[message.id].created_at -= 86_400
    await on.minutes(1)
    runtime = on.theatre.runtime
    action = await Requests(runtime, runtime.cast["wren"]).reply(message.id, "I keep three copies of everything.")
    await on.minutes(1)

    assert action.label.audience == "mastodon:kit@mastodon.example"
    assert [(each.visibility, each.spoiler_text) for each in on.answers(message)] == [("direct", "work")]


async def test_another_take_of_a_private_reply_stays_private(sandbox):
    on = sandbox(approve=False)
    message = on.say(visibility="direct", spoiler_text="work")
    await on.minutes(1)
    first = on.about(message)
    second = await Takes(on.theatre.runtime, first.id).redo("shorter")
    on.decide("approve")
    await on.minutes(1)

    assert second.content != first.content and second.label.audience == first.label.audience
    assert [(each.visibility, each.spoiler_text) for each in on.answers(message)] == [("direct", "work")]
