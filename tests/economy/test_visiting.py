from tests.economy.props import Props, catalogue, grant, in_free_steps
from tests.economy.test_shop import SCREENS, buy


async def test_a_visit_leads_back_to_the_shop(stage):
    model = in_free_steps(buy("seek"), {"tool": "visit_shop"}, buy("jot"))
    theatre = stage({"economy": True, "focus": {"every": 0}}, catalogue=catalogue(Props(SCREENS)), model=model)
    grant(theatre, 200)
    await theatre.play(0.6)
    done = sorted(theatre.actions(state="done"), key=lambda action: action.id)
    assert [action.tool for action in done if action.tool != "chore"] == ["buy_tool", "visit_shop", "buy_tool"]
