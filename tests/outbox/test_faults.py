"""Each way in which a write can go wrong, on simulated time."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenroom.app import pausing
from greenroom.core.action import IN_FLIGHT
from greenroom.core.clock import HOUR
from greenroom.outbox.accounts import get_account
from greenroom.social.sandbox.faults import Fault
from tests.support.theatre import Theatre

COMMENT = "^POST /posts/.*/comments$"
VERIFY = "^POST /verify$"
QUIET = {"posting": {"enabled": False}, "disabled_tools": ["upvote_post"]}


def account_of(theatre):
    with theatre.runtime.database.reading() as tx:
        return get_account(tx, "moltbook:wren")


def written(theatre):
    agent = theatre.moltbook.world.agents["wren"]
    return [*agent.posts, *agent.comments]


def assert_journal_agrees(theatre):
    texts = [item.content for item in written(theatre)]
    assert len(texts) == len(set(texts))
    assert not [breach for breach in theatre.breaches() if "again" in breach or "twice" in breach]
    live = {item.id for item in written(theatre) if item.status == "verified"}
    assert {action.remote_id for action in theatre.actions(state="published") if action.content} == live


async def first_comment_after(stage, *faults, hours=0.25):
    theatre = stage(QUIET)
    theatre.moltbook.faults += faults
    await theatre.play(hours)
    assert_journal_agrees(theatre)
    return theatre, theatre.actions(tool="comment_post")[0]


@pytest.mark.parametrize("kind", ["error", "garbage"])
async def test_a_lost_reply_loses_the_challenge_and_is_never_resent(stage, kind):
    theatre, action = await first_comment_after(stage, Fault(kind=kind, request=COMMENT, after=True))

    assert action.state == "unverified"
    assert [item.id for item in written(theatre) if item.content == action.content] == [action.remote_id]


async def test_a_lost_reply_is_published_where_no_challenge_was_set(stage):
    theatre = stage(QUIET)
    theatre.moltbook.world.agents["wren"].trusted = True
    theatre.moltbook.faults.append(Fault(kind="error", request=COMMENT, after=True))
    await theatre.play(0.25)

    assert theatre.actions(tool="comment_post")[0].state == "published"
    assert_journal_agrees(theatre)


async def test_a_write_with_no_trace_waits_for_the_owner_to_resend_it(stage):
    theatre, action = await first_comment_after(stage, Fault(kind="error", request=COMMENT))
    assert action.state == "unknown"
    assert action.content not in [item.content for item in written(theatre)]

    await theatre.review.resend([action.id])
    await theatre.play(0.1)

    assert (await theatre.review.get(action.id)).state == "published"
    assert_journal_agrees(theatre)


async def test_a_429_is_waited_out_even_across_a_restart(stage):
    theatre = stage(QUIET)
    theatre.moltbook.faults.append(Fault(kind="rate_limit", request=COMMENT, seconds=1200))
    await theatre.play(0.1)
    theatre.restart()
    await theatre.play(0.2)
    assert written(theatre) == []

    await theatre.play(0.2)
    assert theatre.actions(tool="comment_post")[0].state == "published"


@pytest.mark.parametrize("after", [False, True])
async def test_the_same_answer_is_repeated_when_verifying_fails(stage, after):
    theatre, action = await first_comment_after(stage, Fault(kind="error", request=VERIFY, after=after))

    assert action.state == "published"
    assert theatre.breaches() == []


async def test_an_answer_that_arrived_is_found_though_the_challenge_is_long_over(stage):
    theatre = stage(QUIET)
    theatre.moltbook.faults.append(Fault(kind="error", request=VERIFY, after=True))
    await theatre.play(1 / HOUR)
    (action,) = theatre.actions(state="verifying")
    theatre.clock.time += HOUR
    theatre.moltbook.faults.append(Fault(kind="rate_limit", request=VERIFY))
    await theatre.play(0.25)

    assert (await theatre.review.get(action.id)).state == "published"
    assert_journal_agrees(theatre)


async def test_three_failed_challenges_freeze_writing_until_the_owner_lifts_it(stage):
    theatre = stage(QUIET)
    solvable = theatre.moltbook.world.make_puzzle
    theatre.moltbook.world.make_puzzle = lambda random: (solvable(random)[0], "-1.00")
    await theatre.play(1)
    theatre.restart()
    calls = len(theatre.model.requests)
    await theatre.play(3)

    assert len(written(theatre)) == len(theatre.actions(state="unverified")) == 3
    assert len(theatre.model.requests) == calls
    assert "greenroom unfreeze" in theatre.told("problem")[-1]

    theatre.moltbook.world.make_puzzle = solvable
    with theatre.runtime.database.writing() as tx:
        pausing.unfreeze(tx, theatre.runtime, pausing.freezes(tx, theatre.runtime, ["wren"]))
    await theatre.play(0.5)
    assert theatre.actions(state="published")
    assert account_of(theatre).strikes == 0


async def test_a_suspension_freezes_the_account_past_its_end_and_keeps_the_draft(stage):
    theatre, action = await first_comment_after(stage, Fault(kind="suspend", request=COMMENT), hours=20)
    assert action.state == "approved"

    await theatre.play(20)
    assert sum(line.startswith("POST") for line in theatre.moltbook.requests) == 1
    assert "suspended" in account_of(theatre).frozen


async def test_a_spurious_401_pauses_writes_and_then_passes(stage):
    theatre, action = await first_comment_after(stage, Fault(kind="unauthorized", request=COMMENT), hours=0.5)

    assert action.state == "published"
    assert "MOLTBOOK_API_KEY" in theatre.told("problem")[0]


async def test_an_unclaimed_agent_neither_thinks_nor_writes(stage):
    theatre = stage(QUIET)
    theatre.moltbook.world.agents["wren"].claimed = False
    await theatre.play(1)
    assert theatre.model.requests == []
    assert ["not claimed" in message for message in theatre.told("problem")] == [True]

    theatre.moltbook.world.agents["wren"].claimed = True
    await theatre.play(0.2)
    assert theatre.actions(state="published")


async def test_a_new_agent_keeps_to_the_first_day_limits(stage):
    theatre = stage()
    theatre.moltbook.world.agents["wren"].created_at = theatre.clock.now()
    await theatre.play(23)

    assert 10 <= len(theatre.moltbook.world.agents["wren"].comments) <= 20
    assert theatre.breaches() == []


faults = st.builds(
    Fault,
    kind=st.sampled_from(["error", "garbage", "rate_limit", "unauthorized"]),
    request=st.sampled_from([COMMENT, VERIFY, "^POST /posts$", "^GET /agents", "^GET /posts", "vote"]),
    times=st.integers(1, 3),
    seconds=st.integers(1, 60),
).flatmap(lambda fault: st.booleans().map(lambda after: _striking(fault, after)))


def _striking(fault, after):
    # A 429 or a 401 is a promise that nothing happened.
    return fault.model_copy(update={"after": after and fault.kind in ("error", "garbage")})


@settings(max_examples=8)
@given(st.lists(faults, min_size=2, max_size=6))
async def test_no_mixture_of_faults_publishes_twice_or_loses_a_draft(tmp_path_factory, mixture):
    theatre = Theatre(tmp_path_factory.mktemp("home"), {"sessions": {"steps": 5}})
    theatre.moltbook.faults += mixture
    await theatre.play(2.01)

    assert_journal_agrees(theatre)
    assert not [action for action in theatre.actions() if action.state in IN_FLIGHT]
    await theatre.close()
