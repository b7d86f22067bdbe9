from itertools import pairwise
from random import Random
from statistics import mean

import pytest

from greenroom.character.posting import Posting
from greenroom.core.clock import DAY, HOUR
from greenroom.models.backend import ModelDown
from greenroom.rehearsal.rehearsal import START
from tests.support.models import Puppet

ONLY_POSTS = {
    "disabled_tools": ["comment_post", "reply_to_comment"],
    "sessions": {"minutes": 720, "free_share": 0},
    "moltbook": {"poll_seconds": DAY},
}


def gaps(theatre):
    times = [action.updated_at for action in theatre.actions(tool="create_post", state="published")]
    return [(later - earlier) / HOUR for earlier, later in pairwise(sorted(times))]


@pytest.mark.parametrize(
    ("given", "hours"),
    [({}, (3, 12)), ({"min_hours": 0.5}, (0.5, 12)), ({"min_hours": 24}, (24, 48)), ({"max_hours": 2}, (0.5, 2))],
)
def test_a_lone_bound_brings_a_fitting_other(given, hours):
    assert Posting(**given).gaps == (hours[0] * HOUR, hours[1] * HOUR)


def test_gaps_are_spread_evenly_between_the_bounds():
    posting, random = Posting(min_hours=0.5, max_hours=4), Random(1)
    drawn = [posting.draw_next(0, random) / HOUR for _ in range(4000)]
    assert 0.5 <= min(drawn) < 0.52 and 3.9 < max(drawn) <= 4
    assert mean(drawn) == pytest.approx(2.25, abs=0.06)


def test_a_peak_hour_is_as_many_times_as_likely_as_its_weight_in_the_characters_own_zone():
    posting, random = Posting(min_hours=1, max_hours=25, peak_hours=[9], time_zone="Asia/Tokyo"), Random(1)
    hours_utc = [int(posting.draw_next(START, random) % DAY // HOUR) for _ in range(8000)]
    assert hours_utc.count(0) / len(hours_utc) == pytest.approx(4 / 27, abs=0.015)


async def test_published_gaps_stay_within_the_settings_while_events_prompt_posts(stage):
    events = {"random": True, "mood_every": "1h", "post_probability": 0.5}
    theatre = stage({**ONLY_POSTS, "posting": {"min_hours": 1.5, "max_hours": 4}, "events": events})
    await theatre.play(48)

    assert {action.subject.kind for action in theatre.actions(tool="create_post")} == {"post", "task"}
    assert len(gaps(theatre)) >= 12
    assert min(gaps(theatre)) >= 1.5 and max(gaps(theatre)) <= 4


async def test_downtime_ends_in_one_post(stage):
    theatre = stage({**ONLY_POSTS, "posting": {"min_hours": 1, "max_hours": 2}, "events": {"random": True}})
    await theatre.play(0.5)
    theatre.clock.time += 5 * DAY
    theatre.restart()
    await theatre.play(0.95)

    assert gaps(theatre) == [pytest.approx(120.5, abs=0.1)]


async def test_occasions_that_piled_up_while_the_model_was_down_give_one_post(stage):
    def decide(request):
        if theatre.hours < 0.9:
            raise ModelDown("down", 60)

    theatre = stage({**ONLY_POSTS, "posting": {"min_hours": 3, "retry_seconds": 300}}, model=Puppet(decide))
    await theatre.play(3)

    assert len(theatre.actions(tool="create_post")) == 1


async def test_posts_approved_together_go_out_a_gap_apart(stage):
    theatre = stage({**ONLY_POSTS, "posting": {"min_hours": 2, "max_hours": 3}, "queue": {"posts": 3}}, approve=False)
    await theatre.play(10)
    with theatre.runtime.database.writing() as tx:
        for action in theatre.actions(state="waiting", tool="create_post"):
            theatre.runtime.approvals.approve(tx, action.id, by="the test")
    await theatre.play(5)

    assert gaps(theatre) == [pytest.approx(2), pytest.approx(2)]


async def test_the_daily_target_is_met_as_soon_as_the_network_allows(stage):
    theatre = stage({**ONLY_POSTS, "posting": {"daily_target": 3}})
    await theatre.play(24)

    first, second, third = gaps(theatre)[:3]
    assert first == second == pytest.approx(0.5, abs=0.01)
    assert third >= 3
    after_midnight = [a for a in theatre.actions(tool="create_post") if 16 <= (a.updated_at - START) / HOUR < 17.6]
    assert len(after_midnight) == 3
    assert theatre.breaches() == []
