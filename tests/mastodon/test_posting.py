"""Posts, within each server's own limits."""

import pytest

from greenroom.app.directing.pictures import Pictures
from greenroom.app.directing.writing import Commission, Writing
from greenroom.core.errors import GreenroomError
from greenroom.core.saved import PostRefs
from greenroom.models.scripted import Scripted
from greenroom.networks.mastodon.rules import length
from tests.directing.conftest import photo
from tests.support.models import Puppet, offered, prompt_of


def prose(characters, seed=0):
    writer = Scripted(seed)
    return " ".join(f"{writer.sentence(9)}." for _ in range(characters // 20))[: characters - 2] + "e."


async def post(on, text):
    runtime = on.theatre.runtime
    return (await Writing(runtime, runtime.cast["wren"]).write(Commission(text))).drafts[0]


@pytest.mark.parametrize(
    ("text", "counted"), [("see http://a.io.", 28), (f"https://example.org/{'a' * 40}", 60), ("👩‍👩‍👧", 5)]
)
def test_length_is_the_larger_of_the_servers_counts(text, counted):
    assert length(text, per_link=23) == counted


@pytest.mark.parametrize(("limit", "characters", "parts"), [(300, 450, 2), (500, 450, 1), (5000, 2000, 1)])
async def test_a_post_is_split_by_the_servers_own_limit_also_after_a_restart(sandbox, limit, characters, parts):
    on = sandbox({"content_warning": "bot"})
    on.sandbox.max_characters = limit
    await on.minutes(1)
    on.theatre.restart()
    await post(on, text := prose(characters))
    await on.minutes(1)

    posts = on.published()
    assert " ".join(each.said for each in posts) == text
    assert [(each.visibility, each.spoiler_text) for each in posts] == [("unlisted", "bot")] * parts


async def test_a_thread_that_has_begun_keeps_its_parts_when_the_limit_changes(sandbox):
    on = sandbox({"poll_seconds": 9999}, {"sessions": {"minutes": 600}})
    on.sandbox.max_characters = 300
    on.fault("rate_limit", skip=1, seconds=7 * 3600)
    await on.minutes(1)
    await post(on, text := prose(700))
    on.decide("approve")
    await on.minutes(1)
    assert len(on.published()) == 1

    on.sandbox.max_characters = 500
    on.scene.restart()
    await on.minutes(7 * 60 + 1)
    assert " ".join(each.said for each in on.published()) == text


async def test_a_reply_leaves_room_for_the_handle_and_the_warning(sandbox):
    texts = iter([prose(271), prose(270, seed=1)])
    model = Puppet(lambda request: {"content": next(texts)} if offered(request) else None)
    on = sandbox(settings={"prompting": "open"}, model=model)
    on.sandbox.max_characters = 300
    on.profile("kit", acct="kit@far.example")
    message = on.say(spoiler_text="work, fatigue")
    await on.minutes(1)

    assert "You are on Mastodon. Texts over 270 characters" in prompt_of(model.requests[0])
    assert "the most is 270" in on.actions(state="blocked")[0].reason and len(on.answers(message)) == 1


async def test_a_thread_with_a_picture_goes_out_once_through_a_lost_receipt(server):
    text = {"content": "Keep 2 < 3 copies & test_them_all :) Then keep one more far away. Go there once a year."}
    model = Puppet(lambda request: text if offered(request) else None)
    on = server({"timeout_seconds": 5, "visibility": "public"}, approve=False, model=model)
    on.scene.task(tools=("mastodon_post",), refs=PostRefs(thread_length=2).refs)
    await on.minutes(0.1)
    (draft,) = on.actions(state="waiting")
    await Pictures(on.theatre.runtime, draft.id).attach(photo(), "Två tapes")
    on.fault("error", after=True)
    on.decide("approve")
    await on.minutes(2)

    first, second = sorted(on.published(), key=lambda each: bool(each.in_reply_to_id))
    assert (second.in_reply_to_id, second.media_attachments) == (first.id, [])
    assert [each["description"] for each in first.media_attachments] == ["Två tapes"]
    assert (first.visibility, on.actions(id=draft.id)[0].state) == ("public", "published")


async def test_a_picture_that_is_still_being_processed_is_waited_for_and_uploaded_once(sandbox):
    on = sandbox(approve=False)
    answer, uploads = on.sandbox._answer, []

    def slowly(user, request, body):
        if "media" not in request.url.path:
            return answer(user, request, body)
        uploads.append(answer(user, request, body) if request.method == "POST" else uploads[0])
        return uploads[0] | ({"url": None} if len(uploads) < 3 else {})

    on.sandbox._answer = slowly
    await Pictures(on.theatre.runtime, (await post(on, prose(80))).id).attach(photo(), "A tape")
    on.decide("approve")
    await on.minutes(5)

    assert [len(each.media_attachments) for each in on.published()] == [1]
    assert (len(uploads), on.writes()) == (3, ["POST /api/v2/media", "POST /api/v1/statuses"])


async def test_a_post_is_called_deleted_only_once_it_is_gone(server):
    """snac2 answers a deletion with 404, and keeps the post."""
    on = server()
    draft = await post(on, prose(80))
    await on.minutes(1)
    (deletion,) = await on.theatre.review.delete([draft.id])
    await on.minutes(1)

    outcome = on.actions(id=draft.id)[0].state, "its own pages" in on.actions(id=deletion.id)[0].reason
    assert outcome == (("published", True) if on.published() else ("deleted", False))
    assert bool(on.published()) == hasattr(on.sandbox, "url")


async def test_a_lost_write_is_never_repeated_on_the_strength_of_its_key(sandbox):
    on = sandbox({"timeout_seconds": 1})
    message = on.say()
    on.fault("error")
    await on.minutes(10)

    assert (on.about(message).state, len(on.writes())) == ("unknown", 1)


async def test_a_post_may_mention_nobody(sandbox):
    with pytest.raises(GreenroomError, match="mention"):
        await post(sandbox(), "Ask @lu about tapes, since she keeps a great many.")
