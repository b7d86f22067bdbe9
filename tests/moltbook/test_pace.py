"""Reading less while nothing happens, and missing nothing by it."""

import pytest

from greenroom.core.clock import HOUR, MINUTE
from tests.moltbook.audit import idle_hour

POLL = "GET /notifications"


def own_post(scene):
    return scene.post("My own post", author="wren", created_at=scene.world.clock.now() - HOUR)


async def polls_in_an_hour(scene):
    before = scene.requests.count(POLL)
    await scene.play(1)
    return scene.requests.count(POLL) - before


async def is_answered(scene, comment, within):
    await scene.play(within / HOUR)
    return [reply.author for reply in comment.replies] == [scene.me]


@pytest.mark.parametrize(("settings", "polls"), [({}, 2), ({"poll_seconds": 180}, 20)])
async def test_a_quiet_account_looks_twice_an_hour_unless_its_owner_set_the_pace(scene, settings, polls):
    scene = scene({"moltbook": settings})
    await scene.play(2.01)

    assert await polls_in_an_hour(scene) == polls


async def test_an_old_thread_is_answered_within_half_an_hour_and_is_then_live(scene):
    scene = scene()
    post = own_post(scene)
    await scene.play(3)

    first = scene.comment("kit", post)
    for _ in range(31):
        if await is_answered(scene, first, within=MINUTE):
            break
    assert await is_answered(scene, scene.comment("kit", first.replies[0]), within=3.5 * MINUTE)


@pytest.mark.parametrize("minutes", [0.5, 7, 13, 19.5])
async def test_after_a_text_goes_out_a_reply_is_noticed_within_three_minutes(scene, minutes):
    scene = scene(approve=False)
    scene.post()
    await scene.play(3)
    (draft,) = scene.actions(tool="comment_post")
    with scene.theatre.runtime.database.writing() as tx:
        scene.theatre.runtime.approvals.approve(tx, action_id=draft.id, by="the owner")
    await scene.play(minutes / 60)

    scene.comment("kit", scene.me.comments[0])
    await scene.play(3 / 60)
    assert scene.actions(tool="reply_to_comment")


async def trusting(scene, **settings):
    """An account whose notifications have proved to work."""
    scene = scene({"moltbook": settings})
    scene.comment("kit", own_post(scene))
    scene.post()
    await scene.play(4)
    return scene, next(each for each in scene.me.comments if not each.parent)


async def test_a_reply_that_trusted_notifications_miss_is_found_and_ends_the_trust(scene):
    scene, joined = await trusting(scene)
    assert (await idle_hour(scene.theatre))[1] <= 5

    assert await is_answered(scene, scene.comment("ada", joined, notify=False), within=28 * HOUR)
    assert await is_answered(scene, scene.comment("bo", joined, notify=False), within=1.5 * HOUR)


async def test_a_thread_is_read_once_more_as_it_makes_way_for_a_newer_one(scene):
    scene, joined = await trusting(scene, scan_threads=1)
    missed = scene.comment("ada", joined, notify=False)
    scene.post()

    assert await is_answered(scene, missed, within=4 * HOUR)


async def test_scans_keep_a_pace_that_the_owner_set(scene):
    scene, joined = await trusting(scene, scan_minutes=60)

    assert await is_answered(scene, scene.comment("ada", joined, notify=False), within=1.5 * HOUR)


async def test_each_look_reads_the_new_feed_and_the_other_listings_take_turns(scene):
    scene = scene()
    for _ in range(11):
        scene.post()
        await scene.play(0.49)

    # The first look reads all five, and the ten after it one each.
    assert [scene.requests.count(f"GET /{each}") for each in ("posts", "feed", "search")] == [11 + 3 * 3, 3, 3]


async def test_a_reply_that_waited_for_room_is_written_soon_after_the_owner_makes_some(scene):
    scene = scene({"queue": {"replies": 1}}, approve=False)
    post = own_post(scene)
    scene.comment("kit", post), scene.comment("ada", post)
    await scene.play(3.01)
    (draft,) = scene.actions(tool="reply_to_comment")
    with scene.theatre.runtime.database.writing() as tx:
        scene.theatre.runtime.approvals.reject(tx, draft.id)
    await scene.play(3 / 60)

    assert len(scene.actions(tool="reply_to_comment")) == 2


async def test_a_restart_does_not_wait_out_a_slowed_poll(scene):
    scene = scene()
    await scene.play(3)
    before = scene.requests.count(POLL)
    while scene.requests.count(POLL) == before:
        await scene.play(1 / 60)
    scene.theatre.restart()
    await scene.play(3 / 60)

    assert scene.requests.count(POLL) == before + 2
