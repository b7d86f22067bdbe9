"""Whatever goes wrong, the chain shows no broken limit and no trade made twice."""

import asyncio
import os
from collections import Counter
from itertools import pairwise
from random import Random

import pytest
from starlette.responses import JSONResponse

from greenroom.core.clock import DAY, HOUR
from greenroom.integrations.solana.books import Books
from greenroom.loop.services import AccountServices
from greenroom.store.leases import next_due
from tests.solana.chain import WSOL
from tests.solana.exchange import FUNDS, OWNER, RPC_TOKEN, WALLET
from tests.solana.router import POOL
from tests.solana.trader import LIVE, change_settings, front_matter, open_desk, status_of, trader, trades
from tests.support.models import Puppet, offered

BUY = ("buy_token", "full")
DOWN = JSONResponse({}, 503)
SEEDS = int(os.environ.get("TEST_SOLANA_SEEDS", 3))


class Crash(BaseException):
    """Nothing in the engine catches it, as nothing would catch the death of the process."""


def gambler(random):
    def decide(request):
        tools = {name: schema for name, schema in offered(request).items() if name.endswith("_token")}
        if not tools:
            return {"tool": "pass"} if offered(request) else None
        tool = "buy_token" if "buy_token" in tools and random.random() < 0.6 else random.choice([*tools])
        return {name: random.choice(field["enum"]) for name, field in tools[tool]["properties"].items()}

    return Puppet(decide)


class Storm:
    """Two processes run two characters on one wallet, while everything around them fails."""

    def __init__(self, theatre, exchange, random):
        self.theatre, self.exchange, self.random, self.seen = theatre, exchange, random, Counter()
        self.processes = [theatre.units, self._start()]
        self._stalled, self._node_down_until, self._late = False, 0, []
        exchange.interruption, exchange.on_execute, exchange.chain.trouble = self._interrupt, self._execute, self._node

    def _start(self):
        self.theatre.restart()
        return self.theatre.units

    def _happens(self, what, chance):
        self.seen[what] += (happens := self.random.random() < chance)
        return happens

    async def _interrupt(self):
        if self._late and (signed := self._late.pop()):
            self.exchange.chain.receive(signed)
        if self._happens("crash", 0.006):
            raise Crash
        if not self._stalled and self._happens("stall past the lease", 0.003):
            self._stalled = True
            self.theatre.clock.time += HOUR + 1
            await self._wake_everything()
            self._stalled = False

    def _execute(self, signed):
        chain = self.exchange.chain
        chain.dropping = self._happens("dropped until it expires", 0.25)
        if self._happens("crash after signing", 0.15):
            raise Crash
        if self._happens("lands just after the first look-up", 0.2):
            self._late = [signed, None, None, None, None]  # one for each interruption until that answer is given
        elif not self._happens("lost on the way", 0.2):
            chain.receive(signed)
        if self._happens("crash after sending", 0.15):
            raise Crash
        if self._happens("node outage", 0.25):
            self._node_down_until = self.theatre.clock.now() + self.random.choice([60, 3 * HOUR])
        return self.random.choice([None, DOWN, JSONResponse({"status": "Failed", "code": -1000})])

    def _node(self, method):
        return DOWN if self.theatre.clock.now() < self._node_down_until else None

    async def _run(self, index, unit):
        try:
            await self.processes[index].run(unit)
        except Crash:
            self.processes[index] = self._start()

    async def _wake_everything(self):
        """Returns when the next unit is due."""
        upcoming = await self.theatre.runtime.database.read(next_due)
        due = [unit for unit, at in upcoming if at <= self.theatre.clock.now()]
        await asyncio.gather(*(self._run(index, unit) for unit in due for index in (0, 1)))
        return self.theatre.clock.now() if due else upcoming[0][1]

    async def blow(self, hours):
        clock, end = self.theatre.clock, self.theatre.clock.now() + hours * HOUR
        while clock.now() < end:
            next_at = await self._wake_everything()
            # Look-ups come every few seconds; a process that sleeps longer only meets them later.
            clock.time = max(clock.now(), next_at + self.random.choice([0, 600]) * (next_at > clock.now()))
            for action in trades(self.theatre, state="unknown") if self.random.random() < 0.5 else ():
                self.seen["resend"] += 1
                await self.theatre.review.resend([action.id])

    def calm(self):
        exchange = self.exchange
        exchange.interruption, exchange.on_execute, self._node_down_until = None, exchange.chain.receive, 0


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_no_storm_breaks_a_limit_or_trades_twice(stage, seed):
    random = Random(seed)
    most, gap, reserve = random.choice([3, 6]), random.choice([0, 1, 2]), random.choice([50, 750]) * 10**6
    limits = {"max_daily_trades": most, "min_hours_between_trades": gap, "min_wallet_balance_sol": reserve / 1e9}
    own = front_matter(LIVE | limits | {"max_single_trade_amount_sol": 0.08}, sessions={"minutes": 600})
    theatre, exchange = open_desk(stage, gambler(random), cast={"ada": own, "bo": own}, seed=seed)
    theatre.cast[1].secrets.update(SOLANA_PRIVATE_KEY=str([*bytes(WALLET)]))
    storm, chain = Storm(theatre, exchange, random), exchange.chain
    await storm.blow(30)
    storm.calm()
    change_settings(theatre, max_daily_trades=0)
    await theatre.play(3)
    await theatre.review.resend([action.id for action in trades(theatre, state="unknown")])
    await theatre.play(1)

    landings = [*chain.landed.values()]
    times = [landing.at for landing in landings]
    assert all(later - earlier >= gap * HOUR for earlier, later in pairwise(times))
    assert all(sum(at <= other < at + DAY for other in times) <= most for at in times)
    assert all(landing.meta["postBalances"][0] >= reserve for landing in landings)
    assert all((swap.amount if swap.gives == WSOL else swap.pays) <= 80_000_000 for swap in exchange.swaps)
    # An action keeps one signature, so a second signing would show as one that the journal does not know.
    signed = {action.progress["signed"]["signature"]: action for action in trades(theatre) if action.progress}
    assert signed and chain.received.keys() <= signed.keys()
    assert {signature for signature, action in signed.items() if action.state == "published"} == chain.landed.keys()
    assert len({action.account for action in trades(theatre)}) == 1
    desk = AccountServices(theatre.runtime, theatre.cast[0], "solana", "solana:ada")
    books = await Books.read(desk, str(OWNER), theatre.clock.now())
    assert books.cash_flow == chain.svm.get_balance(OWNER) - FUNDS
    assert books.amounts == {str(m): held for m in chain.programs if (held := chain.tokens(OWNER, m))}
    print(dict(storm.seen, signed=len(signed), landed=len(landings)))


async def test_a_resend_settles_the_first_transaction_and_signs_no_second(stage):
    theatre, exchange = open_desk(stage, trader(BUY, BUY), LIVE | {"max_daily_trades": 1})
    chain = exchange.chain
    chain.trouble = lambda method: DOWN if chain.landed and method == "getSignatureStatuses" else None
    await theatre.play(4)
    (trade,) = trades(theatre)
    status = await status_of(theatre)
    assert trade.state == "unknown" and "max_daily_trades" in status["next trade"] and status["unsettled trades"]

    chain.trouble = lambda method: None
    change_settings(theatre, live=False, max_daily_trades=0)
    await theatre.review.resend([trade.id])
    await theatre.play(0.1)
    assert [trade.state for trade in trades(theatre)] == ["published"]
    assert len(exchange.swaps) == len(chain.received) == 1


async def test_a_transaction_is_written_off_only_after_its_blockhash_expires(stage):
    theatre, exchange = open_desk(stage, trader(BUY), LIVE | {"timeout_seconds": 5})
    exchange.chain.dropping = True
    await theatre.play(30 / HOUR)
    assert trades(theatre)[0].state == "sending"
    await theatre.play(0.1)
    (trade,) = trades(theatre)
    assert trade.state == "failed" and "expired without landing" in trade.reason
    assert len(exchange.chain.received) == 1 and (await status_of(theatre))["trades"].startswith("0,")


async def test_the_signature_is_stored_before_it_leaves_and_jupiters_verdict_is_not_believed(stage):
    theatre, exchange = open_desk(stage, trader(BUY), LIVE)
    stored = []

    def execute(signed):
        stored.append(trades(theatre)[0].progress["signed"]["transaction"] == signed)
        exchange.chain.receive(signed)
        return JSONResponse({"status": "Failed", "code": -1000})

    exchange.on_execute = execute
    await theatre.play(0.1)
    assert stored == [True] and trades(theatre)[0].state == "published"


async def test_a_failure_on_the_chain_costs_its_fee_and_counts_as_a_trade(stage):
    theatre, exchange = open_desk(stage, trader(BUY), LIVE)

    def drain_the_pool(signed):
        exchange.chain.give(POOL, exchange.swaps[0].gets, 0)
        exchange.chain.receive(signed)

    exchange.on_execute = drain_the_pool
    await theatre.play(0.1)
    status = await status_of(theatre)
    assert trades(theatre)[0].state == "failed" and "positions" not in status
    assert status["profit and loss"].startswith("-0.000009 SOL") and status["trades"].startswith("1,")


@pytest.mark.parametrize("status", [200, 400, 401, 500])
async def test_a_nodes_error_is_told_without_its_words(stage, status):
    theatre, exchange = open_desk(stage, trader(BUY), LIVE)
    error = {"error": {"code": -32005, "message": f"key {RPC_TOKEN} is over its quota"}}
    exchange.chain.trouble = lambda method: JSONResponse(error, status)
    await theatre.play(0.01)
    (problem,) = theatre.told("problem")
    assert "the Solana node" in problem and RPC_TOKEN not in problem and "quota" not in problem
