"""Positions, profit and usage, replayed from the journal. Nothing is kept beside it, so no crash can split them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from greenroom.core.action import IN_FLIGHT, QUEUED, Action, Draft, State
from greenroom.core.integration import Desk
from greenroom.core.observation import Record
from greenroom.integrations.solana.tools import BUY, SELL
from greenroom.integrations.solana.units import SOL

PAPER = "paper"
_EVERY_TRADE = 10**9


class Terms(Record):
    """What an approval covers. It is a draft's `refs`, which no edit can change."""

    book: str
    """`paper`, or the address of the wallet."""
    buying: bool
    mint: str
    name: str
    decimals: int
    amount: int
    """What is given, in its base units."""
    minimum: int
    """The least that is received, in its base units."""
    unattended: bool = False
    """Drafted to go live without approval."""
    tell: bool = False
    """A post follows if it is confirmed."""

    @property
    def gives(self) -> str:
        return SOL if self.buying else self.mint

    @property
    def gets(self) -> str:
        return self.mint if self.buying else SOL

    @property
    def refs(self) -> dict[str, str]:
        return {name: str(value) for name, value in self}

    @classmethod
    def of(cls, draft: Draft) -> "Terms":
        return cls.model_validate(draft.refs)


class Signed(Record):
    signature: str
    transaction: str
    last_valid_height: int


class Fill(Record):
    """How the wallet changed, with fees and rent included."""

    at: float
    lamports: int
    tokens: int


class Progress(Record):
    signed: Signed | None = None
    fill: Fill | None = None


@dataclass(frozen=True)
class Trade:
    action: Action
    terms: Terms
    progress: Progress

    @classmethod
    def of(cls, action: Action) -> "Trade":
        return cls(action, Terms.of(action), Progress.model_validate(action.progress))

    @property
    def is_unsettled(self) -> bool:
        """Signed, with no word from the chain. That holds even if the owner has since rejected a resend."""
        return bool(self.progress.signed) and self.action.state not in (State.PUBLISHED, State.FAILED)

    @property
    def counted_at(self) -> float | None:
        """The latest that it can have happened. None if it surely has not."""
        if self.progress.fill:
            return self.progress.fill.at
        return self.action.updated_at if self.is_unsettled else None


@dataclass(frozen=True)
class Position:
    name: str
    decimals: int
    amount: int = 0
    cost: int = 0
    bought_at: float = 0.0


@dataclass
class Books:
    """One book of one account. Sales are matched against the average cost."""

    trades: Sequence[Trade]
    """Newest first."""
    positions: dict[str, Position] = field(default_factory=dict)
    results: list[tuple[float, int]] = field(default_factory=list)
    """When each profit or loss was realised, and its lamports."""
    cash_flow: int = 0

    @classmethod
    async def read(cls, desk: Desk, book: str, *, without: int | None = None) -> "Books":
        actions = await desk.history(tools=[BUY.name, SELL.name], limit=_EVERY_TRADE)
        books = cls([Trade.of(each) for each in actions if each.refs.get("book") == book and each.id != without])
        filled = [(trade.terms, trade.progress.fill) for trade in reversed(books.trades) if trade.progress.fill]
        for terms, fill in sorted(filled, key=lambda pair: pair[1].at):
            books._enter(terms, fill)
        return books

    def _enter(self, terms: Terms, fill: Fill) -> None:
        self.cash_flow += fill.lamports
        held = self.positions.pop(terms.mint, Position(terms.name, terms.decimals))
        if fill.tokens > 0:
            cost, bought_at = held.cost - fill.lamports, fill.at
        else:
            released = held.cost * min(-fill.tokens, held.amount) // max(held.amount, 1)
            self.results.append((fill.at, fill.lamports - released))
            cost, bought_at = held.cost - released, held.bought_at
        if (amount := held.amount + fill.tokens) > 0:
            self.positions[terms.mint] = Position(terms.name, terms.decimals, amount, cost, bought_at)

    @property
    def amounts(self) -> dict[str, int]:
        return {mint: position.amount for mint, position in self.positions.items()}

    @property
    def open_trade(self) -> Trade | None:
        return next((trade for trade in self.trades if trade.action.state in (*QUEUED, *IN_FLIGHT)), None)

    @property
    def times(self) -> list[float]:
        return sorted(at for trade in self.trades if (at := trade.counted_at) is not None)

    def realised(self, since: float = 0.0) -> int:
        return sum(result for at, result in self.results if at > since)

    def unsettled(self, since: float = 0.0) -> Iterable[Trade]:
        return (trade for trade in self.trades if trade.is_unsettled and trade.action.updated_at > since)

    def loss(self, since: float, worth: Mapping[str, int]) -> int:
        """Also counts the fall of what was bought since then, and takes a purchase of unknown outcome as lost."""
        fresh = {mint: each for mint, each in self.positions.items() if each.bought_at > since}
        fallen = sum(max(each.cost - worth[mint], 0) for mint, each in fresh.items())
        missing = sum(trade.terms.amount for trade in self.unsettled(since) if trade.terms.buying)
        return max(fallen + missing - self.realised(since), 0)
