"""Undoing, freezes, sending again, and the owner's own reply."""

import pytest

from greenroom.core.errors import GreenroomError
from greenroom.outbox.accounts import change_account
from greenroom.store.tables.base import metadata

QUIET = {"posting": {"enabled": False}, "disabled_tools": ["upvote_post"]}
MINE = "A restore that nobody has tried is only a hope. When did you last try one?"
SECOND = 1 / 3600


def state_of(house, action):
    return house.theatre.actions(id=action.id)[0].state


async def test_nothing_leaves_or_is_learned_while_a_decision_can_be_undone(open_house):
    house = await open_house(QUIET)
    approved, rejected, withdrawn, *_ = house.drafts()
    await house.theatre.review.approve({withdrawn.id: None})
    await house.post(f"/api/approvals/{approved.id}/edit", revision=1, content=MINE, approve=True, undoable=True)
    for draft in (rejected, withdrawn):
        await house.post(f"/api/approvals/{draft.id}/reject", reason="too vague", undoable=True)
    assert not {approved.id, rejected.id} & {each["id"] for each in await house.get("/api/approvals")}
    await house.theatre.play(5 * SECOND)
    assert house.live_texts() == []
    await house.post(f"/api/approvals/{rejected.id}/undo")
    stored = house.write(lambda tx: str([tx.execute(table.select()).all() for table in metadata.sorted_tables]))
    assert stored.count("too vague") == 1  # the withdrawal, which is still to take effect

    house.theatre.restart()
    await house.theatre.play(SECOND)
    assert [state_of(house, each) for each in (approved, rejected, withdrawn)] == ["published", "waiting", "rejected"]
    assert len(house.theatre.told("rejected")) == 1
    assert "too late" in (await house.post(f"/api/approvals/{approved.id}/undo", 409))["error"]


async def test_holding_an_approved_draft_takes_the_approval_back(house):
    draft = house.drafts()[0]
    await house.theatre.review.approve({draft.id: None})
    await house.post(f"/api/approvals/{draft.id}/hold")
    await house.theatre.play(0.1)

    assert state_of(house, draft) == "waiting"


async def test_a_pause_and_a_freeze_are_lifted_separately(house):
    draft = house.drafts()[0]
    await house.theatre.review.approve({draft.id: None})
    house.write(lambda tx: change_account(tx, draft.account, frozen="suspended for spam"))
    await house.post("/api/pause")
    resumed = await house.post("/api/resume")
    await house.theatre.play(0.1)
    assert house.live_texts() == []
    assert resumed["frozen"] == {draft.account: "suspended for spam"}
    assert 'data-post="/api/unfreeze"' in (await house.client.get("/characters/wren")).text

    await house.post("/api/pause")
    assert await house.post("/api/unfreeze", account="x:wren") == {"unfrozen": {}}
    assert await house.post("/api/unfreeze", characters=["wren"]) == {"unfrozen": resumed["frozen"]}
    await house.theatre.play(0.1)
    assert house.live_texts() == []
    await house.post("/api/resume")
    await house.theatre.play(0.1)
    assert house.live_texts() == [draft.content]


async def test_a_failed_draft_can_be_sent_again_unless_the_service_holds_it(open_house):
    house = await open_house(QUIET)
    refused, hidden, *_ = house.drafts()
    post = house.theatre.moltbook.world.posts[refused.refs["post_id"]]
    post.is_deleted = True
    await house.theatre.review.approve({refused.id: None})
    await house.theatre.play(0.1)
    assert state_of(house, refused) == "failed"
    house.amend(hidden, state="failed", sent_at=1, remote_id="c1", reason="hidden as spam")
    inbox = (await house.client.get("/")).text
    assert f"/{refused.id}/resend" in inbox and f"/{hidden.id}/resend" not in inbox

    post.is_deleted = False
    await house.post(f"/api/approvals/{refused.id}/resend")
    assert "holds it already" in (await house.post(f"/api/approvals/{hidden.id}/resend", 409))["error"]
    await house.theatre.play(0.1)
    assert house.live_texts() == [refused.content]


@pytest.mark.parametrize("state", ["unknown", "failed"])
async def test_a_vote_is_never_sent_again(house, state):
    vote = house.drafts()[0]
    house.amend(vote, tool="upvote_post", arguments={}, state=state, sent_at=1)

    for path in ("/", f"/activity/{vote.id}"):
        assert "Send again" not in (await house.client.get(path)).text
    with pytest.raises(GreenroomError, match="take the first one back"):
        await house.theatre.review.resend([vote.id])


@pytest.mark.parametrize("ending", ["rejected", "expired"])
async def test_a_draft_that_never_left_is_no_answer_for_the_owner_but_is_not_drafted_again(open_house, ending):
    house = await open_house(QUIET)
    draft = house.drafts()[0]
    if ending == "rejected":
        await house.theatre.review.reject([draft.id])
    else:
        house.amend(draft, expires_at=house.theatre.clock.now())
        house.theatre.restart()
    await house.theatre.play(1)
    assert [each.state for each in house.theatre.actions(tool=draft.tool, refs=draft.refs)] == [ending]

    await house.theatre.review.reject([each.id for each in house.drafts()])
    reply = {"post_id": draft.refs["post_id"], "content": f"{draft.content} Or so I think."}
    own = (await house.post("/api/agents/wren/reply", 202, **reply))["draft"]
    await house.theatre.review.approve({own["id"]: None})
    await house.theatre.play(0.1)
    assert house.live_texts() == [reply["content"]]
    await house.post("/api/agents/wren/reply", 409, **reply | {"content": MINE})
