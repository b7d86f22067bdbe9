"""Only a service's own, understood verdict is final, and one bad entry costs only itself."""

import json

import httpx2
import pytest
from starlette.responses import HTMLResponse, JSONResponse, Response

from greenroom.core.clock import DAY
from greenroom.core.errors import RateLimited
from greenroom.core.http import Http
from greenroom.integrations.solana.rpc import Rpc
from greenroom.integrations.solana.units import SOL
from tests.solana.trader import LIVE, open_desk, trader, trades

BUY = ("buy_token", "full")
NO_VERDICTS = {
    "page 400": HTMLResponse("<h1>Bad request</h1>", 400),
    "page 403": HTMLResponse("<h1>Forbidden</h1>", 403),
    "page 200": HTMLResponse("<h1>Checking your browser</h1>"),
    "unknown 400": JSONResponse({"error": "Upstream is being moved"}, 400),
    "unknown 418": JSONResponse({"error": "Failed to get quotes"}, 418),
}


async def approved(stage, before_approval):
    theatre, exchange = open_desk(stage, trader(BUY), {"live": True}, approve=False)
    await theatre.play(0.1)
    before_approval(exchange)
    await theatre.review.approve({trades(theatre)[0].id: None})
    await theatre.play(0.02)
    return theatre, exchange


@pytest.mark.parametrize(("asked", "granted"), [("90", 90), ("1900000000", DAY), ("9" * 400, DAY)], ids=range(3))
async def test_a_pause_is_obeyed_for_at_most_a_day(asked, granted):
    http = Http(httpx2.MockTransport(lambda request: httpx2.Response(429, headers={"Retry-After": asked})))
    with pytest.raises(RateLimited) as pause:
        await Rpc(http, "https://node.test").height()
    assert pause.value.retry_after == granted


@pytest.mark.parametrize("service", ["Jupiter", "the Solana node"])
@pytest.mark.parametrize("answer", NO_VERDICTS)
async def test_an_answer_without_a_verdict_holds_the_trade_and_tells_the_owner(stage, service, answer):
    def fail(exchange):
        if service == "Jupiter":
            exchange.trouble = NO_VERDICTS[answer]
        else:
            exchange.chain.trouble = lambda method: NO_VERDICTS[answer]

    theatre, exchange = await approved(stage, fail)
    assert trades(theatre)[0].state == "approved" and service in theatre.told("problem")[0]
    exchange.trouble, exchange.chain.trouble = None, lambda method: None
    await theatre.play(0.1)
    assert trades(theatre)[0].state == "published" and len(exchange.chain.received) == 1


async def test_jupiters_finding_no_route_is_final(stage):
    verdict = JSONResponse({"error": "Failed to get quotes"}, 400)
    theatre, _ = await approved(stage, lambda exchange: setattr(exchange, "trouble", verdict))
    assert trades(theatre)[0].state == "failed" and "no route" in trades(theatre)[0].reason


async def test_nothing_is_signed_on_a_node_that_hides_inner_instructions(stage):
    theatre, exchange = await approved(stage, lambda exchange: setattr(exchange.chain, "shows_calls", False))
    assert trades(theatre)[0].state == "approved" and not exchange.chain.received
    assert "inner instructions" in theatre.told("problem")[0]


@pytest.mark.parametrize("price", ['"soon"', "-1", '"1e999999"', "null"])
async def test_one_unreadable_price_costs_only_itself(stage, price):
    theatre, exchange = open_desk(stage, trader(), LIVE)
    good, bad = exchange.coin("KELP").mint, exchange.coin("MOTH").mint
    prices = {SOL: {"usdPrice": 100, "decimals": 9}, good: {"usdPrice": 2, "decimals": 6}}
    exchange.price_list = Response(json.dumps(prices | {bad: {"usdPrice": json.loads(price), "decimals": 5}}))
    jupiter = theatre.runtime.cast["wren"].channels["solana"].connection._funds.jupiter
    assert await jupiter.worth({good: 10**6, bad: 10**6}) == {good: 2 * 10**7, bad: 0}
