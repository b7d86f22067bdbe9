import pytest

from greenroom.app.installed import installed_catalogue
from greenroom.character.environment import Environment
from greenroom.core.errors import GreenroomError
from greenroom.features.economy.shop import EconomySettings
from tests.economy.props import (
    CHEER,
    JOT,
    SEEK,
    SHOUT,
    Props,
    catalogue,
    choices,
    endowed,
    free_requests,
    in_free_steps,
    lines,
    progress,
    screen,
)
from tests.support.models import offered, prompt_of
from tests.support.theatre import write_character

SCREENS = {"research": screen(SEEK), "memory": screen(JOT)}


def buy(name, reasoning="It suits me."):
    return {"tool": "buy_tool", "tool_name": name, "reasoning": reasoning}


async def test_earning_the_price_opens_the_shop_and_a_purchase_opens_its_mode(stage):
    model = in_free_steps(buy("jot", "I forget things."), {"tool": "jot"})
    props = Props(SCREENS, chores=2, routine=(CHEER,))
    theatre = stage({"economy": True, "focus": {"every": 1000}}, catalogue=catalogue(props), model=model)
    await theatre.play(2)

    shop, bought = free_requests(theatre)[:2]
    assert choices(shop, "buy_tool", "tool_name") == ["shout", "seek", "jot"]
    assert "jot" in offered(bought) and not model.offering("seek")
    [purchase], [line] = progress(theatre).purchases, lines(theatre, "purchase")
    assert (purchase.entry, purchase.reasoning, purchase.earned) == ("jot", "I forget things.", 7)
    assert (line.balance_change, line.lifetime_change) == (-100, 0)
    assert not any("I forget things." in prompt_of(request) for request in model.requests)
    assert "won the badge 🛒 Smart Shopper" in theatre.told("notice")


async def test_xp_that_arrives_between_sessions_opens_the_shop_once_though_the_feed_is_empty(stage):
    props = Props(SCREENS, chores=5, routine=(CHEER,))
    theatre = stage({"economy": True, "approval": "auto"}, catalogue=catalogue(props), model=in_free_steps())
    await theatre.play(0.1)
    props.chores = 0
    await theatre.play(6)

    assert [[*offered(request)] for request in free_requests(theatre)] == [["buy_tool", "pass"]]


async def test_one_entry_unlocks_its_tools_and_the_shop_shows_their_measured_return(stage):
    decisions = buy("seek"), {"tool": "seek", "content": "tides"}, {"tool": "skim"}
    theatre = endowed(stage, {"economy": True, "focus": {"every": 0}}, Props(SCREENS), 200, *decisions)
    await theatre.play(0.6)

    assert "seek 15 XP from 2 uses" in prompt_of(theatre.model.offering("buy_tool")[1])
    assert "visit_shop" in offered(theatre.model.offering("seek")[0])


async def test_the_shop_sells_nothing_that_the_owner_has_disabled_or_not_set_up(stage):
    settings = {"economy": True, "disabled_tools": ["create_post"], "research": True}
    theatre = stage(settings)

    shop = {entry.name: entry for entry in progress(theatre).shop}
    assert not {"create_post", "write_blog_article", "email_send"} & shop.keys()
    assert shop["comment_post"].owned and "reply_to_comment" in shop["comment_post"].tools
    assert (shop["wiki_search"].needs, shop["wiki_read"].needs) == (None, "wiki_search")


async def test_an_order_for_something_not_on_sale_costs_nothing(stage):
    settings = {"economy": True, "focus": {"every": 0}, "disabled_tools": ["jot"]}
    theatre = endowed(stage, settings, Props(SCREENS), 100, buy("jot"), buy("jot"))
    await theatre.play(0.1)

    assert theatre.actions(state="dropped")
    assert (progress(theatre).purchases, progress(theatre).balance) == ([], 100)


async def test_with_the_economy_off_xp_is_counted_and_nothing_is_locked_or_said(stage):
    theatre = stage({"focus": {"every": 0}}, catalogue=catalogue(Props(SCREENS)))
    await theatre.play(0.1)

    assert (progress(theatre).balance, progress(theatre).shop) == (17, [])
    assert not any("XP" in prompt_of(request) for request in theatre.model.requests)


async def test_a_waiting_draft_is_stopped_when_the_economy_locks_its_tool(stage):
    installed = catalogue(Props(routine=(SHOUT,)))
    theatre = stage({"approval": "auto", "approval_seconds": 600}, catalogue=installed)
    await theatre.play(0.1)
    [draft] = theatre.actions(state="waiting")
    path = write_character(theatre.home.path, approval="auto", economy=True)
    theatre.cast = [installed.load(path, Environment({}))]
    theatre.restart()
    await theatre.play(0.2)

    [stopped] = theatre.actions(id=draft.id)
    assert (stopped.state, stopped.reason) == ("blocked", "shout is not unlocked")


@pytest.mark.parametrize(
    ("settings", "variables", "enabled"),
    [
        ({}, {}, False),
        ({"economy": True}, {}, True),
        ({"economy": {"price": 50}}, {}, True),
        ({}, {"MAIN_AGENT_FILE_PATH": "agents/a.md"}, True),
        ({"economy": False}, {"MAIN_AGENT_FILE_PATH": "agents/a.md"}, False),
    ],
)
def test_what_turns_the_economy_on(tmp_path, settings, variables, enabled):
    character = installed_catalogue().load(write_character(tmp_path, **settings), Environment(variables))

    assert character.section(EconomySettings).enabled is enabled


def test_a_bad_price_names_the_file_and_the_field(tmp_path):
    with pytest.raises(GreenroomError, match=r"wren\.md: economy\.price"):
        installed_catalogue().load(write_character(tmp_path, economy={"price": 0}), Environment({}))
