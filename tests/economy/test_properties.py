"""A model that chooses at random, an owner who decides at random, and restarts."""

import json
from collections import Counter
from random import Random

import pytest

from greenroom.features.economy.ledger import cost_of_leaving
from greenroom.models.backend import Completion
from tests.economy.props import CHEER, JOT, SEEK, SHOUT, Props, catalogue, lines, progress, screen
from tests.support.models import Puppet, offered


def erratic(random):
    def decide(request):
        tools = offered(request)
        if random.random() < 0.1:
            wish = {"tool": random.choice(["jot", "seek", "shout"]), "content": "mine", "item": "x"}
            return Completion(json.dumps({"action": wish}))
        name = random.choice([name for name in tools if name != "pass"] * 5 + ["pass"])
        fields = tools[name]["properties"].items()
        return {key: random.choice(field.get("enum", ["tides", "junk", "maps"])) for key, field in fields}

    return Puppet(decide)


@pytest.fixture(params=range(6))
async def lived(request, stage):
    random = Random(request.param)
    screens = {"research": screen(SEEK), "memory": screen(JOT), "social": screen(SHOUT, choices={"item": ("x",)})}
    props = Props(screens, chores=3, routine=(CHEER, SHOUT, JOT))
    settings = {"economy": {"price": 40}, "focus": {"every": 0}, "sessions": {"free_share": 0.5, "minutes": 70}}
    theatre = stage(settings, catalogue=catalogue(props), model=erratic(random), approve=False)
    for _ in range(8):
        await theatre.play(1.2)
        with theatre.runtime.database.writing() as tx:
            approvals = theatre.runtime.approvals
            for draft in theatre.actions(state="waiting"):
                random.choice([approvals.approve] * 4 + [approvals.reject])(tx, draft.id)
        if random.random() < 0.4:
            theatre.restart()
    return theatre


async def test_the_ledger_explains_everything_pays_once_and_nothing_unowned_is_used(lived):
    ledger, actor = lines(lived), lived.runtime.cast["wren"]
    with lived.runtime.database.writing() as tx:
        for action in lived.actions():
            for feature in lived.runtime.features:
                feature.record(tx, actor, action, action.state)
    assert lines(lived) == ledger, "hearing of every outcome a second time changes nothing"

    balance = lifetime = 0
    for line in ledger:
        balance, lifetime = balance + line.balance_change, lifetime + line.lifetime_change
        assert (line.balance, line.lifetime) == (balance, lifetime) and 0 <= balance <= lifetime
    shown = progress(lived)
    assert (shown.balance, shown.lifetime, shown.earned - shown.lost) == (balance, lifetime, lifetime)
    assert sum(map(cost_of_leaving, range(1, shown.level.number))) + shown.level.progress == lifetime
    assert 0 <= shown.level.progress < shown.level.needed
    assert sum(session.earned for session in shown.sessions) == shown.earned

    finished = [action for action in lived.actions() if action.state in ("published", "done")]
    assert Counter(line.action_id for line in lines(lived, "reward")) == Counter(action.id for action in finished)

    bought_by = {purchase.entry: purchase.action_id for purchase in shown.purchases}
    needs = {action.id: actor.tools[action.tool].shop for action in finished if action.tool != "navigate_to_mode"}
    assert any(needs.values()) and shown.spent == 40 * len(bought_by)
    assert all(bought_by[entry] < action_id for action_id, entry in needs.items() if entry)
