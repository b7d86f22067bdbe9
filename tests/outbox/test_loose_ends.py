"""Writes that end late, elsewhere, or under other names."""

import pytest

from greenroom.social.sandbox.faults import Fault
from tests.moltbook.scene import NO_POSTS, Scene
from tests.outbox.test_faults import COMMENT, QUIET, VERIFY, account_of, first_comment_after


async def unknown_then_landed(stage):
    theatre, action = await first_comment_after(stage, Fault(kind="error", request=COMMENT), hours=0.1)
    assert action.state == "unknown"
    world = theatre.moltbook.world
    late = world.add_comment(world.agents["wren"], world.posts[action.refs["post_id"]], action.content, None)
    world.publish(late)
    return theatre, action, late


async def test_an_unknown_write_that_lands_late_is_found(stage):
    theatre, action, late = await unknown_then_landed(stage)
    await theatre.play(3)

    found = await theatre.review.get(action.id)
    assert (found.state, found.remote_id) == ("published", late.id)


async def test_a_resend_looks_once_more_before_it_writes(stage):
    theatre, action, late = await unknown_then_landed(stage)
    await theatre.review.resend([action.id])
    await theatre.play(0.05)

    assert (await theatre.review.get(action.id)).state == "published"
    assert theatre.moltbook.requests.count(f"POST /posts/{late.post.id}/comments") == 1


async def test_an_account_that_is_set_no_challenges_does_not_gather_strikes(stage):
    theatre = stage(QUIET)
    theatre.moltbook.world.agents["wren"].trusted = True
    theatre.moltbook.faults.append(Fault(kind="error", request=COMMENT, times=2))
    await theatre.play(0.1)

    assert len(theatre.actions(state="unknown")) == 2
    assert account_of(theatre).strikes == 0


async def test_a_lost_post_is_not_mistaken_for_an_earlier_one_of_the_same_title(stage):
    scene = Scene(stage(NO_POSTS | {"approval": "manual"}, approve=False))
    scene.task("create_post")
    await scene.play(0.05)
    (draft,) = scene.actions(tool="create_post")
    scene.post(draft.title, author="wren", created_at=scene.world.clock.now() - 86_400)
    scene.theatre.moltbook.faults.append(Fault(kind="error"))
    await scene.theatre.review.approve({draft.id: None})
    await scene.play(0.1)

    assert (await scene.theatre.review.get(draft.id)).state == "unknown"


@pytest.mark.parametrize("seconds", [20, 3600])
async def test_a_429_does_not_let_a_challenge_expire(stage, seconds):
    _, action = await first_comment_after(stage, Fault(kind="rate_limit", request=VERIFY, seconds=seconds))

    assert action.state == "published"


async def test_new_drafts_do_not_cut_short_a_429_on_a_challenge(stage):
    theatre, action = await first_comment_after(stage, Fault(kind="rate_limit", request=VERIFY), hours=50 / 3600)

    assert (action.state, theatre.moltbook.requests.count("POST /verify")) == ("verifying", 1)


async def test_a_challenge_is_answered_after_its_character_has_left(stage):
    theatre = stage(QUIET)
    theatre.moltbook.faults.append(Fault(kind="rate_limit", request=VERIFY, seconds=120))
    await theatre.play(1 / 60)
    (action,) = theatre.actions(state="verifying")
    with theatre.runtime.database.writing() as tx:
        theatre.runtime.journal.amend(tx, action, character="its_old_name")
    await theatre.play(0.1)

    assert (await theatre.review.get(action.id)).state == "published"


async def test_a_refused_key_is_not_hammered_while_a_write_is_looked_up(stage):
    theatre = stage(QUIET)
    theatre.moltbook.faults.append(Fault(kind="error", request=COMMENT))
    await theatre.play(0.005)
    assert theatre.actions(state="sending")
    theatre.moltbook.faults.append(Fault(kind="unauthorized", request="^GET", times=1000))
    before = len(theatre.moltbook.requests)
    await theatre.play(0.5)

    assert len(theatre.moltbook.requests) - before < 10


async def test_holding_a_draft_holds_the_vote_that_came_with_it(stage):
    scene = Scene(stage(NO_POSTS | {"approval": "auto", "approval_seconds": 120}, approve=False))
    scene.post()
    await scene.play(0.01)
    await scene.theatre.review.hold(scene.actions(tool="comment_post")[0].id)
    await scene.play(0.1)

    assert [line for line in scene.requests if line.startswith("POST")] == []
