"""Positions, profit and usage, replayed from the journal. Old trades are summed up once, in a closing."""

from collections.abc import Iterable, Mapping, Sequence

from greenroom.core.clock import DAY
from greenroom.core.integration import EngineServices
from greenroom.core.observation import Record
from greenroom.core.saved import Saved
from greenroom.integrations.solana.tools import BUY, SELL
from greenroom.integrations.solana.trades import Fill, MarketRefs, Terms, Trade

LATEST = 5
"""So many trades stay out of the closing, however old, to be shown."""
_CLOSED_AFTER = 2 * DAY
"""The limits look back one day."""
_EVERY_TRADE = 10**9


class Position(Record):
    name: str
    decimals: int
    amount: int = 0
    cost: int = 0
    bought_at: float = 0.0


class Closing(Record):
    """The sum of the final trades drafted before `until`. They cannot change, so it cannot part from the journal."""

    until: float = 0.0
    left_open: tuple[int, ...] = ()
    """The ids of those that are not in the sum, since they could still change. Newest first."""
    positions: Mapping[str, Position] = {}
    cash_flow: int = 0
    profit: int = 0
    count: int = 0
    last_trade_at: float | None = None


def _saved_closing(book: str) -> Saved[Closing]:
    return Saved(f"closing:{book}", Closing, Closing())


def _fills(trades: Iterable[Trade]) -> list[tuple[Terms, Fill]]:
    """The trades' fills, in the order in which they happened."""
    drafted = sorted(trades, key=lambda trade: trade.action.id)
    filled = [(trade.terms, trade.progress.fill) for trade in drafted if trade.progress.fill]
    return sorted(filled, key=lambda pair: pair[1].at)


class Books:
    """One book of one account. Sales are matched against the average cost."""

    def __init__(self, closing: Closing, trades: Sequence[Trade]) -> None:
        self._closing = closing
        self.trades = trades
        """Those that are not in the closing, newest first."""
        self.positions = dict(closing.positions)
        self.cash_flow, self.profit = closing.cash_flow, closing.profit
        self._results: list[tuple[float, int]] = []
        """When each profit or loss was realised, and its lamports."""
        for terms, fill in _fills(trades):
            self._enter(terms, fill)
        self._times = sorted(at for trade in trades if (at := trade.counted_at) is not None)
        self.count = closing.count + len(self._times)
        self.last_trade_at = self._times[-1] if self._times else closing.last_trade_at

    @classmethod
    async def read(cls, engine: EngineServices, book: str, now: float, *, without: int | None = None) -> "Books":
        closing = await _saved_closing(book).fetch(engine)
        if closing.until > now - DAY:  # the clock was set back, so it would hide trades that count
            closing = Closing()
        actions = await engine.history(tools=[BUY.name, SELL.name], since=closing.until, limit=_EVERY_TRADE)
        earlier = [await engine.action(action_id) for action_id in closing.left_open]
        ours = (each for each in (*actions, *earlier) if MarketRefs.of(each).book == book and each.id != without)
        return cls(closing, [*map(Trade.of, ours)])

    @classmethod
    async def close(cls, engine: EngineServices, book: str, now: float) -> None:
        """Takes what is old and final into the closing."""
        books, old = await cls.read(engine, book, now), now - _CLOSED_AFTER
        until = max(min([old, *(trade.action.created_at for trade in books.trades[:LATEST])]), books._closing.until)
        earlier = [trade for trade in books.trades if trade.action.created_at < until]
        left_open = tuple(t.action.id for t in earlier if t.may_change or t.action.updated_at > old)
        closed = [trade for trade in earlier if trade.action.id not in left_open]
        # A trade that was settled late has its place after younger ones, and waits to be closed with them.
        fills = _fills(closed)
        if fills == _fills(books.trades)[: len(fills)]:
            await _saved_closing(book).store(engine, cls(books._closing, closed)._summed(until, left_open))

    def _summed(self, until: float, left_open: tuple[int, ...]) -> Closing:
        return Closing(
            until=until,
            left_open=left_open,
            positions=self.positions,
            cash_flow=self.cash_flow,
            profit=self.profit,
            count=self.count,
            last_trade_at=self.last_trade_at,
        )

    def _enter(self, terms: Terms, fill: Fill) -> None:
        self.cash_flow += fill.lamports
        held = self.positions.pop(terms.mint, Position(name=terms.name, decimals=terms.decimals))
        if fill.tokens > 0:
            cost, bought_at = held.cost - fill.lamports, fill.at
        else:
            released = held.cost * min(-fill.tokens, held.amount) // max(held.amount, 1)
            self.profit += (result := fill.lamports - released)
            self._results.append((fill.at, result))
            cost, bought_at = held.cost - released, held.bought_at
        if (amount := held.amount + fill.tokens) > 0:
            self.positions[terms.mint] = held.but(name=terms.name, amount=amount, cost=cost, bought_at=bought_at)

    @property
    def amounts(self) -> dict[str, int]:
        return {mint: position.amount for mint, position in self.positions.items()}

    @property
    def open_trade(self) -> Trade | None:
        return next((trade for trade in self.trades if trade.is_open), None)

    def in_last_day(self, now: float) -> int:
        return sum(at > now - DAY for at in self._times)

    def unsettled(self, since: float = 0.0) -> Iterable[Trade]:
        return (trade for trade in self.trades if trade.is_unsettled and trade.action.updated_at > since)

    def loss(self, since: float, worth: Mapping[str, int]) -> int:
        """The loss since a time, with the fall of what was bought since. A purchase of unknown outcome is lost."""
        fresh = {mint: each for mint, each in self.positions.items() if each.bought_at > since}
        fallen = sum(max(each.cost - worth[mint], 0) for mint, each in fresh.items())
        missing = sum(trade.terms.amount for trade in self.unsettled(since) if trade.terms.buying)
        realised = sum(result for at, result in self._results if at > since)
        return max(fallen + missing - realised, 0)
