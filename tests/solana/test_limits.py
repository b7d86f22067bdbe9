"""Approval, and the limits as they stand when an approved trade is about to be signed."""

from decimal import Decimal

import pytest

from tests.solana.exchange import OWNER
from tests.solana.trader import LIVE, change_settings, open_desk, status_of, trader, trades

BUY, SELL = ("buy_token", "full"), ("sell_token", "full")


async def waiting_purchase(stage, **solana):
    theatre, exchange = open_desk(
        stage, trader(BUY), {"live": True, **solana}, approve=False, settings={"approval": "auto"}
    )
    await theatre.play(0.1)
    (draft,) = trades(theatre, state="waiting")
    return theatre, exchange, draft, exchange.coins[draft.refs["mint"]]


async def outcome(theatre, draft):
    await theatre.review.approve({draft.id: None})
    await theatre.play(0.1)
    return await theatre.review.get(draft.id)


async def test_a_live_trade_waits_even_on_auto_and_its_order_is_fetched_afterwards(stage):
    theatre, exchange, draft, coin = await waiting_purchase(stage)
    assert "LIVE" in draft.summary and "0.1 SOL for at least" in draft.summary and coin.mint in draft.summary
    assert not exchange.swaps and f"action {draft.id} is still open" in (await status_of(theatre))["next trade"]
    coin.prices[-1] *= 1.006
    assert (await outcome(theatre, draft)).state == "published"
    final = exchange.swaps[-1]
    assert final.slippage_bps < 50
    assert final.quoted * (10_000 - final.slippage_bps) // 10_000 >= int(draft.refs["minimum"])


def setting(**changes):
    return lambda theatre, coin: change_settings(theatre, **changes)


def market(**changes):
    return lambda theatre, coin: vars(coin).update(changes)


SMALLER = Decimal("0.099999999")
CHANGES = [
    (setting(max_trade_amount_sol=SMALLER), "size limit"),
    (setting(max_trade_amount_sol=Decimal(5), max_trade_amount_per_transaction=SMALLER), "size limit"),
    (setting(max_trade_amount_sol=Decimal(5), max_single_trade_amount_sol=SMALLER), "size limit"),
    (setting(min_wallet_balance_sol=Decimal("0.9")), "min_wallet_balance_sol"),
    (setting(max_daily_trades=0), "max_daily_trades"),
    (setting(consider_trending=False), "always_tradable"),
    (setting(max_price_impact_percent=Decimal(0)), "price impact"),
    (setting(live=False), "between paper and live"),
    (lambda theatre, coin: change_settings(theatre, blacklist=(coin.mint,)), "blacklist"),
    (lambda theatre, coin: coin.prices.append(coin.prices[-1] * 1.02), "less than the minimum"),
    (market(liquidity=99_999), "min_liquidity_usd"),
    (market(trending=False), "require_trending_validation"),
    (market(verified=False), "require_trending_validation"),
    (market(suspicious=True), "suspicious"),
]


@pytest.mark.parametrize(("change", "expected"), CHANGES, ids=[expected for _, expected in CHANGES])
async def test_each_limit_is_applied_again_after_approval(stage, change, expected):
    theatre, exchange, draft, coin = await waiting_purchase(stage, trade_decision_factors=["trending_tokens"])
    change(theatre, coin)
    refused = await outcome(theatre, draft)
    assert refused.state == "failed" and expected in refused.reason and not exchange.chain.received


@pytest.mark.parametrize(("drafted", "then"), [({}, LIVE), (LIVE, {"autonomous": False})])
async def test_an_automatic_draft_does_not_outlive_its_setting(stage, drafted, then):
    theatre, exchange = open_desk(stage, trader(BUY), drafted, approve=False)
    await theatre.play(0)
    (draft,) = trades(theatre, state="waiting")
    await theatre.review.approve({draft.id: None})
    change_settings(theatre, **then)
    await theatre.play(0.1)
    assert trades(theatre)[0].state == "failed" and not exchange.swaps


async def test_paper_is_the_default_and_touches_neither_key_nor_node(stage):
    theatre, exchange = open_desk(stage, trader(BUY, SELL), approve=False)
    asked = []
    exchange.chain.trouble = asked.append
    theatre.cast[0].secrets.clear()
    theatre.restart()
    await theatre.play(0.5)
    (purchase,) = trades(theatre, state="published")
    assert purchase.summary.startswith("Paper trade") and purchase.progress["fill"]["lamports"] == -100_005_000
    assert (await status_of(theatre))["trading balance"] == "0.9 SOL"

    coin = exchange.coins[purchase.refs["mint"]]
    coin.volatility, coin.prices[-1] = 0, coin.prices[-1] * 3
    await theatre.play(2)
    _, sale = trades(theatre, state="published")
    assert 90_000_000 < sale.progress["fill"]["lamports"] <= 100_000_000, "a sale is cut down to the size limit"
    status = await status_of(theatre)
    realised, unrealised = (float(part.split()[0]) for part in status["profit and loss"].split(", "))
    assert realised == pytest.approx(0.063, abs=0.003) and unrealised == pytest.approx(0.137, abs=0.01)
    assert not asked and not exchange.swaps


async def test_a_days_losses_stop_purchases_but_not_sales(stage):
    model = trader(BUY, BUY, SELL)
    theatre, exchange = open_desk(stage, model)
    await theatre.play(0.5)
    exchange.coins[trades(theatre)[0].refs["mint"]].prices[-1] *= 0.3
    await theatre.play(20)
    assert [trade.tool for trade in trades(theatre)] == ["buy_token", "sell_token"]
    assert len(model.offering("buy_token")) == 1
    assert "max_daily_loss_sol" in (await status_of(theatre))["next trade"]
    await theatre.play(9)
    assert len(model.offering("buy_token")) > 1


async def test_tokens_that_the_character_did_not_buy_are_never_sold(stage):
    theatre, exchange = open_desk(stage, trader(("buy_token", "half"), SELL), LIVE)
    for mint in [*exchange.chain.programs][1:]:
        exchange.chain.give(OWNER, mint, 12345)
    await theatre.play(3)
    assert len(trades(theatre, state="published")) == 2
    assert {exchange.chain.tokens(OWNER, mint) for mint in [*exchange.chain.programs][1:]} == {12345}


async def test_an_empty_purse_costs_no_model_call_and_says_why(stage):
    model = trader(BUY)
    theatre, _ = open_desk(stage, model, {"paper_balance_sol": 0.05})
    await theatre.play(3)
    assert not model.offering("buy_token") and "min_wallet_balance_sol" in (await status_of(theatre))["next trade"]


async def test_decisions_come_at_the_longest_gap_when_no_draw_brings_one(stage):
    model = trader()
    theatre, _ = open_desk(stage, model, {"random_probability": 0, "max_hours_between_trades": 5})
    await theatre.play(12)
    assert len(model.offering("buy_token")) == 3
