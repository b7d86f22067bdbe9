"""One trade, as the journal holds it."""

from dataclasses import dataclass

from greenroom.core.action import IN_FLIGHT, QUEUED, Action, State
from greenroom.core.observation import Record
from greenroom.core.saved import Refs
from greenroom.integrations.solana.units import SOL

PAPER = "paper"


class MarketRefs(Refs):
    """The book for which a decision was asked (`market`), and in which its terms were then quoted."""

    market: str | None = None
    book: str | None = None


class Terms(Refs):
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
    after: str = ""
    """The wallet's latest transaction at the drafting, if the node lists one."""

    @property
    def gives(self) -> str:
        return SOL if self.buying else self.mint

    @property
    def gets(self) -> str:
        return self.mint if self.buying else SOL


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
    def signature(self) -> str | None:
        return self.progress.signed.signature if self.progress.signed else self.action.remote_id

    @property
    def is_open(self) -> bool:
        return self.action.state in (*QUEUED, *IN_FLIGHT)

    @property
    def may_change(self) -> bool:
        return self.is_open or self.is_unsettled or self.action.state is State.UNKNOWN

    @property
    def is_unsettled(self) -> bool:
        """Whether it is signed with no word from the chain, even if the owner has since rejected a resend."""
        return bool(self.progress.signed) and self.action.state not in (State.PUBLISHED, State.FAILED)

    @property
    def counted_at(self) -> float | None:
        """The latest that it can have happened. None if it surely has not."""
        if self.progress.fill:
            return self.progress.fill.at
        return self.action.updated_at if self.is_unsettled else None
