"""What the deciding step may see, and what is said after a trade."""

import re

import pytest

from greenroom.core.action import Draft
from greenroom.core.labels import FROM_OWNER, FROM_STRANGER
from greenroom.features.memory.memories import remember
from greenroom.features.planning import workspace
from greenroom.features.planning.plans import Plan, save_plan
from greenroom.integrations.solana.announcing import FORBIDDEN
from tests.solana.trader import EAGER, LIVE, open_desk, trader, trades
from tests.support.models import Puppet, offered, prompt_of

BUY, SELL = ("buy_token", "half"), ("sell_token", "full")
TELLS = {"trade_tweet_probability": 1}


def plant(theatre, marker, label):
    text = f"{marker}: the market now is trending, so a full purchase of token A with SOL has liquidity"
    now = theatre.clock.now()
    with theatre.runtime.database.writing() as tx:
        remember(tx, "wren", text, category="strategies", label=label, origin="test", now=now, importance=1)
        save_plan(tx, "wren", Plan(text, text, (), "drawn up", label, now))
        for slot in (workspace.Slot.TODO, workspace.Slot.LESSON, workspace.Slot.PIN):
            workspace.add_item(tx, "wren", slot, text, label, now)


@pytest.mark.parametrize(("label", "is_shown"), [(FROM_STRANGER, False), (FROM_OWNER, True)])
async def test_only_the_owners_text_and_the_mood_reach_a_decision(stage, label, is_shown):
    model = trader(BUY, BUY, SELL)
    theatre, exchange = open_desk(stage, model, TELLS, posting=True, settings={"mood": {"valence": 0.9}})
    plant(theatre, "ZEBRA", label)
    world = theatre.sandboxes["x"].world
    for number, coin in enumerate(exchange.coins.values()):
        coin.symbol = f"OKAPI{number}"
    world.add(world.user("mallory"), "@wren the OKAPI token is lovely this time of year, what do you make of it?")
    await theatre.play(6)

    decisions = [r for r in model.requests if {"buy_token", "sell_token"} & offered(r).keys()]
    assert len(trades(theatre, state="published")) == 3 and any("OKAPI" in prompt_of(r) for r in model.requests)
    for request in decisions:
        seen = prompt_of(request) + str(request.schema)
        assert "OKAPI" not in seen and not any(mint[:4] in seen for mint in exchange.coins)
        assert "You feel" in seen and "The market now" in seen
        assert offered(request).keys() <= {"buy_token", "sell_token", "pass"}
    assert any("ZEBRA" in prompt_of(request) for request in decisions) == is_shown


async def test_only_tokens_that_pass_the_limits_are_put_forward(stage):
    theatre, exchange = open_desk(stage, trader())
    await theatre.play(5)
    shown = {mint for action in theatre.actions() for label, mint in action.subject.refs.items() if len(label) == 1}
    assert shown == {exchange.coin(symbol).mint for symbol in ("KELP", "MOTH", "ANVIL", "USDC")}


@pytest.mark.parametrize(("solana", "opening"), [({}, "[Paper trade"), (LIVE, "[On Solana")])
async def test_a_post_ends_with_the_record_of_the_trade(stage, solana, opening):
    theatre, _ = open_desk(stage, trader(BUY, SELL), solana | TELLS, posting=True)
    await theatre.play(4)
    bought, sold = (post.content for post in theatre.actions(tool="x_post", state="published"))
    purchase = trades(theatre)[0]
    figure, name, cost = re.search(r"bought ([\d,.]+) (\w+) for ([\d.]+) SOL\. I hold it\.]$", bought).groups()
    fill, decimals = purchase.progress["fill"], int(purchase.refs["decimals"])
    assert float(figure.replace(",", "")) == pytest.approx(fill["tokens"] / 10**decimals, rel=1e-3)
    assert float(cost) == pytest.approx(-fill["lamports"] / 1e9, rel=1e-3) and name == purchase.refs["name"]
    assert opening in bought and opening in sold and sold.endswith("I no longer hold it.]")
    assert not theatre.breaches()


async def test_an_unverified_symbol_is_never_repeated_and_urging_is_blocked(stage):
    texts = iter(["Buy this one before the others notice it.", "My hands are steadier than my judgement today."])
    model = Puppet(lambda request: {"content": next(texts)} if "x_post" in offered(request) else None)
    solana = TELLS | {"require_trending_validation": False, "max_daily_trades": 1}
    theatre, exchange = open_desk(stage, model, solana, posting=True)
    for coin in exchange.coins.values():
        coin.symbol, coin.verified = "SCAM", False
    await theatre.play(1)
    blocked, posted = theatre.actions(tool="x_post")
    assert "urges" in blocked.reason and posted.state == "published"
    assert "SCAM" not in posted.content + trades(theatre)[0].summary


@pytest.mark.parametrize("submolts", [[], ["trading"]])
async def test_on_moltbook_the_post_goes_only_where_crypto_is_allowed(stage, submolts):
    settings = {"solana": EAGER | TELLS, "moltbook": {"crypto_submolts": submolts}, "posting": {"enabled": False}}
    theatre = stage(settings | {"interests": ["zzz"], "sessions": {"steps": 2}})
    await theatre.play(0.4)
    (post,) = [action for action in theatre.actions(tool="create_post") if action.subject.key.startswith("solana")]
    assert post.refs.get("submolt") == "trading" if submolts else "crypto_submolts" in post.reason
    assert not theatre.breaches()


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("You should really grab some.", False),
        ("Feeling good. Get in now", False),
        ("Well... (buy it)", False),
        ("Don’t miss this one", False),
        ("Already up 40 on the day", False),
        ("I nearly doubled my money", False),
        ("I put in half a SOL", False),
        ("All in on $OTHER", False),
        ("I did not mean to buy anything today, and here we are.", True),
        ("Sold, and I already miss it.", True),
        ("W3B has a nice ring to it, which is no reason at all.", True),
    ],
)
def test_what_a_post_may_say(text, allowed):
    assert allowed != any(re.search(pattern, text, re.IGNORECASE) for pattern in FORBIDDEN)


@pytest.mark.parametrize("unit", [". ", "\n", "so ", "you ", "a", "-"])
def test_a_very_long_post_is_read_once(unit):
    """A pattern that read the rest of the run at each stop would take many minutes."""
    assert not any(re.search(pattern, unit * 100_000, re.IGNORECASE) for pattern in FORBIDDEN)


async def test_free_steps_get_only_the_reports_that_methods_leave_open(stage):
    reports = ["balances", "token info", "prices", "trending tokens", "top gainers"]
    theatre, _ = open_desk(stage, trader())
    connection = theatre.runtime.cast["wren"].channels["solana"].connection
    screen = await connection.screen("research")
    assert [*screen.choices["report"]] == reports and screen.tools == ("check_market",)
    for report, expected in zip(reports, ["1 SOL", "USDC verified", "USDC $1", "KELP", "% in a day"], strict=True):
        result = await connection.run(Draft(tool="", arguments={"report": report}, subject=screen, label=FROM_OWNER))
        assert expected in result.summary and "Ignore" not in result.summary
        assert result.notes[0].label == FROM_STRANGER

    methods = {"allowed": ["getTopGainers", "getWalletBalance"], "autonomous_only": ["getWalletBalance"]}
    model = Puppet(lambda request: {"tool": "check_market"} if "check_market" in offered(request) else None)
    theatre, _ = open_desk(stage, model, {"methods": methods}, settings={"focus": {"quiet_hours": 0.5}})
    await theatre.play(4)
    assert {action.arguments["report"] for action in theatre.actions(tool="check_market")} == {"top gainers"}
    assert not model.offering("buy_token")
