"""An account writes nothing while its owner has yet to decide on the bot label."""

import pytest

from greenroom.app.directing.writing import Commission, Writing
from tests.bluesky.adapters import LABELLED, OnBluesky
from tests.mastodon.adapters import OnMastodon

HOURLY = {"poll_seconds": 3600}, {"sessions": {"minutes": 600}, "queue": {"expire_hours": 1}}


def mark(on, is_marked):
    if on.name == "bluesky":
        on.set_profile(LABELLED if is_marked else {})
    else:
        on.profile(bot=is_marked)


def decide(on, how, action):
    with on.theatre.runtime.database.writing() as tx:
        getattr(on.theatre.runtime.approvals, how)(tx, action.id)


def labels(on):
    return on.actions(tool=f"{on.name}_bot_label")


async def approve_a_post(on):
    on.ask_for_post()
    await on.minutes(1)
    decide(on, "approve", on.actions(tool=f"{on.name}_post")[-1])
    await on.minutes(2)


@pytest.fixture(params=[OnBluesky, OnMastodon], ids=lambda adapter: adapter.name)
def on(request, stage):
    mark(opened := request.param(stage, *HOURLY, approve=False), False)
    return opened


@pytest.mark.parametrize("how", ["approve", "reject", "by hand"])
async def test_an_approved_post_waits_for_the_decision_on_the_label(on, how):
    await approve_a_post(on)
    (label,), (post,) = labels(on), on.actions(state="approved")
    assert not on.published() and f"Approve or reject action {label.id}" in post.reason

    if how == "by hand":
        mark(on, True)
    else:
        decide(on, how, label)
    await on.minutes(5)
    assert len(on.published()) == 1


async def test_a_label_that_expires_is_no_decision_and_is_soon_proposed_again(on):
    await on.minutes(50)
    await approve_a_post(on)
    await on.minutes(30)

    assert [each.state for each in labels(on)] == ["expired", "waiting"] and not on.published()


async def test_a_post_does_not_wait_long_for_a_label_whose_tool_is_turned_off(stage):
    on = OnMastodon(stage, settings={"disabled_tools": ["mastodon_bot_label"]}, approve=False)
    mark(on, False)
    await approve_a_post(on)
    await on.minutes(3)

    assert len(on.published()) == 1 and not labels(on)


async def test_a_post_that_is_approved_before_the_profile_is_read_waits_too(on):
    runtime = on.theatre.runtime
    (post,) = (await Writing(runtime, runtime.cast["wren"]).write(Commission("Hello, I am new here."))).drafts
    decide(on, "approve", post)
    await on.minutes(10)

    assert len(labels(on)) == 1 and not on.published()


async def test_a_label_that_the_server_refuses_holds_posts_and_is_not_tried_again_at_once(stage):
    on = OnMastodon(stage, *HOURLY)
    mark(on, False)
    on.fault("odd_error", request="^PATCH", status=422, times=99)
    on.ask_for_post()
    await on.minutes(50)

    assert [each.state for each in labels(on)] == ["failed"] and not on.published()
    assert "Set that on Mastodon" in on.actions(state="approved")[0].reason
