"""The closing must never change what the books say."""

from random import Random

import pytest

from greenroom.core.action import Draft, State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Kind, Observation
from greenroom.integrations.solana.books import Books, Closing
from greenroom.integrations.solana.trades import PAPER, Fill, Progress, Signed, Terms, Trade
from greenroom.loop.services import AccountServices
from tests.solana.trader import open_desk, trader, trades

SIGNED = Signed(signature="s", transaction="t", last_valid_height=1)


class Bookkeeper:
    def __init__(self, stage, seed=0):
        self.theatre, _ = open_desk(stage, trader(), on_chain=False)
        self.clock, self.runtime, self.random = self.theatre.clock, self.theatre.runtime, Random(seed)
        self.desk = AccountServices(self.runtime, self.theatre.cast[0], "solana", "solana:wren")

    def _filled(self):
        sign, size = self.random.choice([1, 1, -1]), self.random.randint
        fill = Fill(at=self.clock.now(), lamports=-sign * size(1, 10**6), tokens=sign * size(1, 1000))
        return Progress(fill=fill).model_dump()

    def trade(self, state=State.PUBLISHED):
        terms = Terms(book=PAPER, buying=True, mint=self.random.choice("ab"), name="T", decimals=0, amount=1, minimum=1)
        subject = Observation(key="solana:test", kind=Kind.TASK, tools=())
        draft = Draft(tool="buy_token", subject=subject, label=FROM_OWNER, refs=terms.refs)
        progress = self._filled() if state is State.PUBLISHED else Progress(signed=SIGNED).model_dump()
        with self.runtime.database.writing() as tx:
            return self.runtime.journal.record(tx, self.runtime.cast["wren"], draft, state, progress=progress)

    def settle(self, action):
        with self.runtime.database.writing() as tx:
            self.runtime.journal.move(tx, action, State.PUBLISHED, progress=self._filled())

    async def books(self):
        """As they are read after a closing, held against a replay of the whole journal."""
        now = self.clock.now()
        await Books.close(self.desk, PAPER, now)
        read = await Books.read(self.desk, PAPER, now)
        whole = Books(Closing(), [Trade.of(each) for each in reversed(trades(self.theatre))])

        def figures(books):
            recent = books.in_last_day(now), books.loss(now - DAY, {"a": 0, "b": 0}), [*books.unsettled()]
            return books.positions, books.cash_flow, books.profit, books.count, books.last_trade_at, recent

        assert figures(read) == figures(whole) and read.trades[:5] == whole.trades[:5]
        return read


@pytest.mark.parametrize("seed", range(2))
async def test_the_books_match_a_full_replay_though_trades_are_settled_late(stage, seed):
    monitor, unknown = Bookkeeper(stage, seed), {}
    for number in range(40):
        monitor.clock.time += monitor.random.uniform(1, 30) * HOUR
        if number in unknown:
            monitor.settle(unknown[number])
        elif number in (2, 6, 19):
            unknown[number + 9] = monitor.trade(State.UNKNOWN)
        else:
            monitor.trade()
        books = await monitor.books()

    assert books.count == 37 and len(books.trades) < 10


async def test_a_trade_that_stays_unsettled_keeps_no_others_open(stage):
    monitor = Bookkeeper(stage)
    stuck = monitor.trade(State.UNKNOWN)
    for _ in range(20):
        monitor.clock.time += DAY
        monitor.trade()
    books = await monitor.books()
    assert len(books.trades) == 6 and [each.action.id for each in books.unsettled()] == [stuck.id]

    monitor.settle(stuck)
    assert (await monitor.books()).count == 21


async def test_a_clock_that_is_set_back_hides_no_trade(stage):
    monitor = Bookkeeper(stage)
    true_time = monitor.clock.time
    for day in range(100, 110):
        monitor.clock.time = true_time + day * DAY
        monitor.trade()
    assert len((await monitor.books()).trades) == 5
    monitor.clock.time = true_time
    monitor.trade()

    assert (await monitor.books()).count == 11


async def test_a_trader_closes_its_books_as_it_goes(stage):
    monitor = Bookkeeper(stage)
    for _ in range(8):
        monitor.trade()
        monitor.clock.time += DAY
    await monitor.theatre.play(0.1)

    books = await Books.read(monitor.desk, PAPER, monitor.clock.now())
    assert (books.count, len(books.trades)) == (8, 5)


async def test_a_clock_that_is_set_back_a_little_counts_no_trade_twice(stage):
    monitor = Bookkeeper(stage)
    for _ in range(16):
        monitor.clock.time += 6 * HOUR
        monitor.trade()
    await monitor.books()
    monitor.clock.time -= 20 * HOUR

    assert (await monitor.books()).count == 16
