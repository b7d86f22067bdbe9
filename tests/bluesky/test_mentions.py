import pytest

from greenroom.networks.bluesky.shapes import Notifications
from greenroom.networks.bluesky.text import POSTS
from tests.bluesky.adapters import OnBluesky
from tests.support.models import Puppet, offered, prompt_of


async def test_only_those_who_address_it_are_answered_and_in_their_thread(bluesky):
    on = bluesky()
    opening = on.say("my disk is clicking")
    await on.minutes(0.5)
    (answer,) = on.answers(opening)
    untagged = on.say("how often?", "lu", answer, tags=None)
    aside, tagged = on.say("stop", "mo", untagged, tags=None), on.say("is lu right?", "mo", untagged)
    await on.minutes(2)

    assert [len(on.shown_below(each)) for each in (aside, tagged)] == [0, 1] and len(on.answers(untagged)) == 1
    assert {each.record["reply"]["root"]["uri"] for each in on.published()} == {opening.id}
    prompt = next(text for text in map(prompt_of, on.theatre.model.requests) if "is lu right?" in text)
    assert prompt.index("my disk is clicking") < prompt.index("how often?") < prompt.index("is lu right?")


async def test_an_answer_may_open_with_its_addressee_s_domain(bluesky):
    def decide(request):
        return {"content": f"@{on.handle('kit')} Restore one."} if "bluesky_reply" in offered(request) else None

    on = bluesky(model=Puppet(decide))
    message = on.say()
    await on.minutes(0.5)
    assert [answer.record["text"] for answer in on.answers(message)] == ["Restore one."]


@pytest.mark.parametrize(
    ("change", "why"), [("delete", "deleted"), ("gate", "who may reply"), ("block_account", "blocked")]
)
async def test_the_parent_is_checked_just_before_sending(bluesky, change, why):
    on = bluesky(approve=False)
    message = on.say()
    await on.minutes(0.5)
    getattr(on, change)(message, "kit")
    on.decide("approve")
    await on.minutes(0.5)

    assert (on.published(), on.about(message).state) == ([], "blocked") and why in on.about(message).reason


async def test_no_model_call_is_spent_on_a_gated_post(bluesky):
    on = bluesky()
    on.gate(message := on.say(), "kit")
    await on.minutes(0.5)
    assert "who may reply" in on.about(message).reason and on.theatre.model.offering("bluesky_reply") == []


async def test_old_mentions_are_left_alone_but_a_new_one_that_is_backdated_is_not(bluesky):
    on = bluesky()
    old, fresh = on.say(hours_ago=5), on.say(author="lu")
    await on.minutes(0.5)
    backdated = on.say(author="mo", hours_ago=9)
    await on.minutes(2)
    assert [len(on.answers(each)) for each in (old, fresh, backdated)] == [0, 1, 1]


async def test_a_flood_is_read_to_its_end_and_only_once(stage):
    on = OnBluesky(stage, settings={"disabled_tools": ["bluesky_reply"]})
    source = next(
        each
        for each in on.theatre.runtime.cast["wren"].channels["bluesky"].connection.sources
        if each.name == "mentions"
    )
    await on.minutes(0.1)
    flood = {on.say(author=f"fan{number}", hours_ago=(350 - number) / 1000).id for number in range(350)}
    read, cursor = [], {}
    for _ in range(6):
        findings = await source.read(cursor)
        read, cursor = read + [each.refs["post_id"] for each in findings.observations], findings.cursor

    assert sorted(read) == sorted(flood) and findings.again_in is None and len(cursor["seen"]) < 350


def test_an_odd_notification_costs_only_itself_and_a_lapsed_handle_is_nobody_s_name():
    sound = {
        "uri": f"at://did:plc:a/{POSTS}/1",
        "indexedAt": "2027-01-01T00:00:00Z",
        "record": {"text": "hi", "reply": 7, "embed": {"images": [3]}},
    }
    sound["author"] = {"did": "did:plc:a", "handle": "handle.invalid"}
    odd = [None, {**sound, "uri": "javascript:alert(1)"}, {**sound, "indexedAt": "soon"}, {**sound, "author": []}]

    (kept,) = Notifications.model_validate({"notifications": [*odd, sound], "cursor": {}}).notifications
    assert (kept.post.text, kept.post.parent_id, kept.post.author.handle) == ("hi", None, "did:plc:a")
