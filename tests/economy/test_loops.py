from greenroom.features.economy.loops import penalty
from tests.economy.props import FILE, JOT, SEEK, Props, endowed, free_requests, lines, progress, screen
from tests.support.models import offered, prompt_of

LEISURE = {"focus": {"every": 0}, "sessions": {"steps": 20, "free_share": 0.5}}


class Echo(Props):
    """Shows its screen again after every tool, as a list of results does."""

    async def run(self, draft):
        result = await super().run(draft)
        again = screen(JOT, SEEK, key=f"props:again:{next(self._numbers)}")
        return result.but(next=again) if draft.subject.kind == "free" else result


async def looping(stage, *decisions, xp=500, kind=Echo):
    props = kind({"research": screen(JOT, SEEK), "memory": screen(FILE)})
    theatre = endowed(stage, LEISURE, props, xp, *decisions)
    await theatre.play(0.1)
    return theatre


def jot(text):
    return {"tool": "jot", "content": text}


def fines(theatre):
    return [(line.name, -line.lifetime_change) for line in lines(theatre, "penalty")]


def test_penalties_escalate():
    assert [*map(penalty, range(1, 9))] == [10, 20, 30, 50, 75, 100, 125, 150]


async def test_repeats_cost_more_each_time_bring_a_warning_and_then_lose_the_tool_for_an_hour(stage):
    theatre = await looping(stage, *[jot("same")] * 4)

    assert fines(theatre) == [("content loop", 10), ("content loop", 20), ("content loop", 30)]
    *_, warned, _, benched = free_requests(theatre)
    assert "the same jot: 1 wasted so far, and the next costs 20 XP. Try seek, or pass." in prompt_of(warned)
    assert "jot" not in offered(benched)
    [session] = progress(theatre).sessions
    assert (session.wasted, session.lost, session.score, session.success_rate) == (3, 60, 40, 100)
    await theatre.play(7)
    assert "jot" in offered(free_requests(theatre)[-1]) and "wasted" not in prompt_of(free_requests(theatre)[-1])


async def test_a_b_a_b_is_a_loop_and_anything_new_ends_it(stage):
    theatre = await looping(stage, *map(jot, "ababacc"))

    assert [fine for _, fine in fines(theatre)] == [10, 20, 10]


async def test_varied_work_and_a_single_return_are_no_loop(stage):
    theatre = await looping(stage, *map(jot, "abacda"))

    assert len(theatre.actions(tool="jot")) == 6 and fines(theatre) == []


async def test_pacing_between_two_screens_is_a_navigation_loop(stage):
    there_and_back = [{"tool": "navigate_to_mode", "mode": mode} for mode in ("memory", "research")]
    theatre = await looping(stage, *there_and_back * 3, kind=Props)

    assert fines(theatre) == [("navigation loop", 10), ("navigation loop", 20), ("navigation loop", 30)]
    last = free_requests(theatre)[-1]
    assert "You keep moving between screens" in prompt_of(last) and "Try jot or seek" in prompt_of(last)
    assert "navigate_to_mode" not in offered(last)


async def test_a_penalty_can_cost_a_level_but_not_go_below_nothing(stage):
    fallen = await looping(stage, *[jot("same")] * 2, xp=100)
    ruined = await looping(stage, *[jot("same")] * 3, xp=0)

    assert "fell to level 1" in fallen.told("notice") and progress(fallen).level.number == 1
    assert (progress(ruined).balance, progress(ruined).lifetime, progress(ruined).wasted_steps) == (0, 0, 2)
