from itertools import pairwise

import pytest

from greenroom.app.directing.week import scheduled
from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.errors import GreenroomError
from greenroom.store.timekeeping import Shift
from tests.directing.conftest import TEXTS
from tests.support.theatre import write_character


async def test_a_scheduled_draft_outlives_its_day_and_a_restart_and_goes_out_on_time(directed):
    scene = directed({"x": {"poll_seconds": 10**6}})
    draft = await scene.write(TEXTS[0])
    (timed,) = await scene.review.schedule({draft.id: draft.revision}, "in 3 days")
    await scene.minutes(71 * 60)
    assert await scene.state_of(draft) == "approved" and not scene.posts()

    scene.restart()
    await scene.minutes(30)
    assert not scene.sent("/tweets\\?")  # asking what a copy of the home has sent is paid for, so that waits too
    await scene.minutes(90)
    assert scene.posts()[0].created_at == pytest.approx(timed.send_at, abs=2)


async def test_a_draft_can_be_moved_and_withdrawn_and_an_edit_keeps_its_time(directed):
    scene = directed()
    first, second = await scene.write(TEXTS[0]), await scene.write(TEXTS[1])
    await scene.review.schedule({first.id: None, second.id: None}, "in 1h")
    (moved,) = await scene.review.schedule({first.id: None}, "in 3h")
    await scene.review.edit(first.id, {"content": TEXTS[2]}, approve=True)
    await scene.review.withdraw([second.id])
    with scene.runtime.database.reading() as tx:
        assert [(each.id, each.send_at) for each in scheduled(tx)] == [(first.id, moved.send_at)]

    await scene.minutes(175)
    assert not scene.posts()
    await scene.minutes(10)
    assert [post.text for post in scene.posts()] == [TEXTS[2]] and await scene.state_of(second) == "waiting"


async def test_a_time_that_cannot_be_kept_is_refused(directed):
    scene = directed({"x": {"poll_seconds": 60}})
    scene.mention()
    await scene.minutes(2)
    (reply,) = scene.actions(tool="x_reply")

    for when, cause in (("2001-01-01 09:00", "has passed"), ("in 400d", "a year"), ("in 4d", "kept only until")):
        with pytest.raises(GreenroomError, match=cause):
            await scene.review.schedule({reply.id: None}, when)
    assert await scene.state_of(reply) == "waiting"


async def test_setting_the_clock_back_neither_moves_nor_expires_a_scheduled_draft(directed):
    scene = directed({"queue": {"expire_hours": 1}})
    (timed,) = await scene.review.schedule({(await scene.write(TEXTS[0])).id: None}, "in 5h")
    with scene.runtime.database.writing() as tx:
        Shift(0, scene.clock.now(), -3 * HOUR).apply(tx)
    await scene.minutes(5 * 60 + 1)

    assert scene.posts()[0].created_at == pytest.approx(timed.send_at, abs=2)


async def test_a_planned_week_neither_blocks_other_posts_nor_is_made_late_by_them(directed):
    scene = directed({"moltbook": {"poll_seconds": 10**5}, "posting": {"enabled": False, "min_hours": 6}})
    drafts = [await scene.write(text, title=text[:14], networks=["moltbook"]) for text in TEXTS[:3]]
    await scene.review.approve({drafts[0].id: None})
    await scene.minutes(35)
    (timed,) = await scene.review.schedule({drafts[1].id: None}, "in 10m")
    await scene.review.approve({drafts[2].id: None})
    await scene.minutes(45)

    first, second, third = scene.actions(state="published")
    assert second.sent_at == pytest.approx(timed.send_at, abs=2) and first.sent_at < second.sent_at < third.sent_at


def hush(scene, start, end, **settings):
    own = {"posting": {"enabled": False}, "x": {"poll_seconds": 1800}, **settings}
    path = write_character(scene.home.path, quiet_hours=scene.hours_from_now(start, end), **own)
    character = scene.runtime.surroundings.catalogue.load(path, scene.runtime.surroundings.environment)
    actor = scene.runtime.cast["wren"]
    object.__setattr__(actor.character, "settings", character.settings)


async def test_quiet_hours_hold_all_but_what_is_scheduled_and_end_without_a_burst(directed):
    scene = directed()
    out = await scene.publish(TEXTS[5])
    hush(scene, 0, 8, queue={"expire_hours": 2})
    ends_at = scene.clock.now() // MINUTE * MINUTE + 8 * HOUR
    timed, *held = [await scene.write(text) for text in TEXTS[:5]]
    await scene.review.approve({each.id: None for each in held})
    await scene.review.schedule({timed.id: None}, "in 1h")
    await scene.review.delete([out.id])
    await scene.minutes(7 * 60 + 55)
    assert [post.text for post in scene.posts() if not post.deleted] == [TEXTS[0]]

    await scene.minutes(60)
    times = [post.created_at for post in scene.posts()[2:]]
    assert len(times) == 4 and times[0] == pytest.approx(ends_at, abs=2)
    assert all(4 * MINUTE <= later - earlier <= 8 * MINUTE for earlier, later in pairwise(times))


async def test_little_is_written_in_quiet_hours_that_could_not_be_sent(directed):
    scene = directed()
    hush(scene, 0, 3, approval="auto", queue={"replies": 2})
    for number in range(5):
        scene.mention(author=f"guest{number}")
    await scene.minutes(170)
    assert len(scene.model.offering("x_reply")) == 2 and not scene.posts()

    await scene.minutes(70)
    assert len(scene.posts()) == 5
