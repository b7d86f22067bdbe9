import pytest

from greenroom.app.directing.pictures import Pictures
from greenroom.app.directing.writing import Commission, Writing
from greenroom.app.requests import Requests
from greenroom.networks.bluesky.text import length, spans
from tests.bluesky.adapters import LABELLED, OnBluesky
from tests.directing.conftest import photo
from tests.support.models import Puppet, offered

FAMILY = "👨‍👩‍👧‍👦"
THREAD = (
    "First a disk fails, quietly, on a Friday, in the one rack whose alarm was muted during some move that nobody "
    "remembers and which never quite finished. Then a queue backs up behind it, since every worker retries with "
    "perfect manners and no upper limit, each convinced that the trouble must be somewhere else. At last somebody "
    "reads the log from its beginning, coffee in hand, and finds a polite warning dated eleven months before any of "
    "this started."
)


def writing(text):
    return Puppet(lambda request: {"content": text} if any("bluesky" in each for each in offered(request)) else None)


@pytest.mark.parametrize(
    ("text", "counted"),
    [("e\u0301" * 300, 300), ("🇵🇹" * 300, 300), ("語" * 301, 301), (FAMILY * 120, 300), (FAMILY * 121, 303)],
)
def test_length_is_in_graphemes_until_the_bytes_run_out(text, counted):
    assert length(text) == counted


def test_what_only_looks_like_a_link_or_a_tag_is_left_as_text():
    text = "ASP.NET, issue #12, C#, a@b.example, https://a.example/@kit#top (notes.example) #हिन्दी."
    found = [(kind, value) for _, kind, value in spans(text, lambda link: link == "notes.example")]
    assert found == [("link", "https://a.example/@kit#top"), ("link", "https://notes.example"), ("tag", "हिन्दी")]


async def test_links_tags_and_a_castmate_become_facets_at_their_bytes(bluesky):
    front_matter = {
        "posting": {"enabled": False},
        "links": ["notes.example"],
        "bluesky": {"may_mention_castmates": True},
    }
    text = f"Café {FAMILY} is where the notes are: https://notes.example/a. #backups"
    on = bluesky(cast={"wren": front_matter, "moss": front_matter}, model=writing(text))
    await on.minutes(0.1)
    on.scene.task(tools=("bluesky_post",), refs={"mention": "moss"})
    await on.minutes(0.5)

    record = on.published()[0].record
    raw = record["text"].encode()
    marked = {
        raw[each["index"]["byteStart"] : each["index"]["byteEnd"]].decode(): each["features"][0]
        for each in record["facets"]
    }
    assert [*marked] == [f"@{on.handle('moss')}", "https://notes.example/a", "#backups"]
    assert [each[key] for each, key in zip(marked.values(), ("did", "uri", "tag"), strict=True)] == [
        on.did("moss"),
        "https://notes.example/a",
        "backups",
    ]


@pytest.mark.parametrize(
    ("section", "text", "marked"),
    [
        ({}, "This is what the logs are for.", ["en"]),
        ({}, "Dafür sind die Logs da.", None),
        ({"language": "pt-BR"}, "Para isso servem os logs.", ["pt-BR"]),
    ],
)
async def test_a_post_is_never_marked_with_a_guessed_language(stage, section, text, marked):
    on = OnBluesky(stage, section, model=writing(text))
    on.ask_for_post()
    await on.minutes(0.5)
    assert on.published()[0].record.get("langs") == marked


async def test_a_thread_hangs_together_though_one_part_and_another_receipt_are_lost(bluesky):
    on = bluesky(model=writing(THREAD))
    on.scene.task(tools=("bluesky_post",), refs={"thread_length": "3"})
    on.fault("error", skip=1)
    on.fault("garbage", skip=2, after=True)
    await on.minutes(3)

    first, second, third = on.published()
    assert " ".join(part.record["text"] for part in (first, second, third)) == THREAD
    assert (on.shown_below(first), on.shown_below(second)) == ([second.id], [third.id])
    assert third.record["reply"]["root"]["uri"] == first.id == on.actions(state="published")[0].remote_id


async def test_a_write_that_never_arrived_is_sent_again_as_it_was_saved(bluesky):
    on = bluesky()
    message = on.say()
    on.fault("error")
    await on.minutes(0.3)
    saved = on.about(message).progress["staged"]["body"]
    on.theatre.restart()
    await on.minutes(2)

    (answer,) = on.answers(message)
    assert (answer.id.split("/")[-1], answer.record) == (saved["rkey"], saved["record"])
    assert on.about(message).state == "published" and "staged" not in on.about(message).progress


async def test_a_post_that_is_deleted_while_its_receipt_is_lost_does_not_come_back(bluesky):
    on = bluesky()
    message = on.say()
    on.fault("error", after=True)
    await on.minutes(0.3)
    on.delete(*on.answers(message), "wren")
    await on.minutes(3)

    assert (on.published(), on.about(message).state) == ([], "failed")
    assert "may have been deleted" in on.about(message).reason


async def test_a_long_outage_leaves_no_write_unknown(stage):
    on = OnBluesky(stage, {"poll_seconds": 3600})
    message = on.say()
    on.fault("error", after=True)
    on.fault("rate_limit", request="getRecord.*feed.post", seconds=2400, times=2)
    await on.minutes(90)

    assert (on.about(message).state, len(on.answers(message))) == ("published", 1)


async def test_a_write_that_never_arrived_lets_the_others_go_first(stage):
    on = OnBluesky(stage)
    first, second = on.say(), on.say(author="lu")
    on.fault("error")
    await on.minutes(0.8)
    assert on.about(first).state == "approved"
    on.theatre.restart()  # which asks about each queued draft, now that the account has changed
    await on.minutes(2)
    assert on.about(second).sent_at < on.about(first).sent_at and len(on.published()) == 2


async def test_the_bot_label_waits_for_approval_and_keeps_the_profile(bluesky):
    on = bluesky(approve=False)
    labels = {**LABELLED["labels"], "values": [{"val": "!no-unauthenticated"}]}
    on.set_profile({"displayName": "Wren", "description": "Bugs.", "labels": labels})
    before = on.profile()
    await on.minutes(1)
    assert on.profile() == before and on.theatre.model.offering("bluesky_bot_label") == []

    on.fault("error")
    on.decide("approve")
    await on.minutes(2)
    assert on.profile() == {**before, "labels": {**labels, "values": [*labels["values"], {"val": "bot"}]}}


async def test_a_rejected_label_is_not_proposed_again(stage):
    on = OnBluesky(stage, {"poll_seconds": 9999}, {"sessions": {"minutes": 600}}, approve=False)
    on.set_profile({})
    await on.minutes(1)
    on.decide("reject")
    await on.minutes(7 * 60)
    assert [each.state for each in on.actions(tool="bluesky_bot_label")] == ["rejected"]


async def test_likes_and_replies_are_measured(bluesky):
    on = bluesky()
    message = on.say()
    await on.minutes(0.5)
    (answer,) = on.answers(message)
    on.like(answer, "lu")
    on.say("I see.", after=answer, tags=None)

    connection = on.theatre.runtime.cast["wren"].channels["bluesky"].connection
    (reception,) = (await connection.measure([on.about(message)])).values()
    assert (reception.votes, reception.replies) == (1, 1)


async def test_the_owner_s_reply_goes_to_the_network_that_has_such_ids(stage):
    theatre = stage({"bluesky": True, "x": True, "posting": {"enabled": False}}, approve=False)
    await theatre.play(0.01)
    for name in ("bluesky", "x"):
        world = theatre.sandboxes[name].world
        post = world.add(world.user("kit"), "@wren hello")
        action = await Requests(theatre.runtime, theatre.runtime.cast["wren"]).reply(
            post.id, f"Hello from {name}, {post.id[-3:]}."
        )
        assert action.tool == f"{name}_reply"


async def test_a_picture_goes_with_its_alt_text_and_the_post_is_deleted_for_good(bluesky):
    on = bluesky(approve=False)
    runtime, review = on.theatre.runtime, on.theatre.review
    await on.minutes(0.1)
    (draft,) = (await Writing(runtime, runtime.cast["wren"]).write(Commission("The rack, after the flood."))).drafts
    await Pictures(runtime, draft.id).attach(photo(), "A teal card")
    on.fault("error", request="uploadBlob", after=True)
    on.decide("approve")
    await on.minutes(1)
    (image,) = on.published()[0].record["embed"]["images"]
    assert (image["alt"], image["aspectRatio"], image["image"]["mimeType"]) == (
        "A teal card",
        {"width": 60, "height": 40},
        "image/jpeg",
    )

    on.fault("error", request="deleteRecord", after=True)
    await review.delete([draft.id])
    await on.minutes(3)
    assert (on.published(), (await review.get(draft.id)).state, on.actions(state="unknown")) == ([], "deleted", [])
