import pytest

from greenroom.app import pausing
from greenroom.core.errors import GreenroomError

QUIET = {"posting": {"enabled": False}, "disabled_tools": ["upvote_post"]}
MINE = "A restore that nobody has tried is only a hope. When did you last try one?"


def writes(theatre):
    return [line for line in theatre.moltbook.requests if line.startswith("POST")]


@pytest.fixture
async def theatre(stage):
    theatre = stage(QUIET, approve=False)
    await theatre.play(0.1)
    return theatre


async def test_the_queue_is_capped_and_a_full_one_costs_no_model_call(stage):
    theatre = stage(QUIET | {"queue": {"comments": 3}}, approve=False)
    await theatre.play(12)

    assert len(theatre.actions(tool="comment_post", state="waiting")) == 3
    assert len(theatre.model.offering("comment_post")) == 3


async def test_a_draft_expires_after_a_day_and_cannot_then_be_approved(theatre):
    first = theatre.actions(tool="comment_post")[0]
    await theatre.play(24)

    assert (await theatre.review.get(first.id)).state == "expired"
    with pytest.raises(GreenroomError, match="expired"):
        await theatre.review.approve({first.id: None})


async def test_approval_covers_one_revision(theatre):
    draft = theatre.actions(tool="comment_post")[0]
    await theatre.review.edit(draft.id, {"content": MINE})
    with pytest.raises(GreenroomError, match="edited after you saw it"):
        await theatre.review.approve({draft.id: draft.revision})

    await theatre.review.approve({draft.id: draft.revision + 1})
    await theatre.play(0.1)

    assert [comment.content for comment in theatre.moltbook.world.agents["wren"].comments] == [MINE]
    assert (await theatre.review.get(draft.id)).original == draft.arguments


async def test_editing_an_approved_draft_withdraws_the_approval(theatre):
    draft = theatre.actions(tool="comment_post")[0]
    await theatre.review.approve({draft.id: None})
    await theatre.review.edit(draft.id, {"content": MINE})
    await theatre.play(0.1)

    assert writes(theatre) == []


async def test_an_edit_that_fails_the_gate_is_refused_and_the_draft_kept(theatre):
    draft = theatre.actions(tool="comment_post")[0]
    with pytest.raises(GreenroomError, match="link"):
        await theatre.review.edit(draft.id, {"content": f"{MINE} See https://example.com/more"})

    assert await theatre.review.get(draft.id) == draft


async def test_the_gate_is_applied_again_when_a_draft_is_claimed(theatre):
    one, other = theatre.actions(tool="comment_post")[:2]
    await theatre.review.edit(one.id, {"content": MINE}, approve=True)
    with pytest.raises(GreenroomError, match=f"nearly the same as an earlier text .action {one.id}"):
        await theatre.review.edit(other.id, {"content": MINE})
    with theatre.runtime.database.writing() as tx:
        theatre.runtime.journal.amend(tx, other, arguments={"content": MINE})
    await theatre.review.approve({other.id: None})
    await theatre.play(0.1)

    assert [(await theatre.review.get(each.id)).state for each in (one, other)] == ["published", "blocked"]


async def test_a_bulk_decision_is_all_or_nothing(theatre):
    draft = theatre.actions(tool="comment_post")[0]
    with pytest.raises(GreenroomError, match="no action 0"):
        await theatre.review.approve({draft.id: None, 0: None})

    assert theatre.actions(state="approved") == []


async def test_a_pause_stops_approved_drafts_until_resumed(theatre):
    draft = theatre.actions(tool="comment_post")[0]
    await theatre.review.approve({draft.id: None})
    await theatre.runtime.database.write(lambda tx: pausing.pause(tx, theatre.runtime, ["wren"]))
    await theatre.play(2)
    assert writes(theatre) == []

    await theatre.runtime.database.write(lambda tx: pausing.resume(tx, theatre.runtime, ["wren"]))
    await theatre.play(0.1)
    assert (await theatre.review.get(draft.id)).state == "published"


async def test_an_auto_draft_leaves_after_its_window_unless_stopped(stage):
    theatre = stage(QUIET | {"approval": "auto", "approval_seconds": 60}, approve=False)
    await theatre.play(59 / 3600)
    assert writes(theatre) == []
    stopped, held, *others = theatre.actions(tool="comment_post")
    await theatre.review.reject([stopped.id])
    await theatre.review.hold(held.id)
    await theatre.play(0.2)

    states = [(await theatre.review.get(each.id)).state for each in (stopped, held, *others)]
    assert states == ["rejected", "waiting", *["published"] * len(others)]


async def test_approval_can_be_set_per_tool(stage):
    theatre = stage({"approval": "auto", "tool_approval": {"create_post": "manual"}}, approve=False)
    await theatre.play(0.3)

    assert {action.state for action in theatre.actions(tool="create_post")} == {"waiting"}
    assert {action.state for action in theatre.actions(tool="comment_post")} == {"published"}
