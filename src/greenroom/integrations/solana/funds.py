"""One character's view of its funds, on paper or on the chain, and the checks that need fresh figures."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from greenroom.core.clock import DAY
from greenroom.core.errors import Refused
from greenroom.core.integration import Context
from greenroom.core.observation import Record
from greenroom.core.saved import Saved
from greenroom.integrations.solana import limits
from greenroom.integrations.solana.books import Books
from greenroom.integrations.solana.jupiter import Jupiter
from greenroom.integrations.solana.rpc import Rpc
from greenroom.integrations.solana.settings import SolanaSettings
from greenroom.integrations.solana.trades import PAPER, Terms
from greenroom.integrations.solana.units import SIGNATURE_FEE, lamports

# A route may open accounts for the token, for wrapped SOL and for a token in between.
_MOST_NEW_ACCOUNTS = 3
_TOKEN_ACCOUNT_BYTES = 200


class Valuation(Record):
    """The last valuation, for `status`. No limit relies on it."""

    at: float
    balance: int
    amounts: Mapping[str, int]
    worth: Mapping[str, int]


def refuse(*objections: str | None) -> None:
    if objection := next(filter(None, objections), None):
        raise Refused(objection)


@dataclass(frozen=True)
class Funds:
    context: Context[SolanaSettings]
    book: str

    @cached_property
    def jupiter(self) -> Jupiter:
        return Jupiter(self.context)

    @cached_property
    def rpc(self) -> Rpc:
        return Rpc(self.context.http, self.context.settings.rpc_url)

    @property
    def on_paper(self) -> bool:
        return self.book == PAPER

    async def books(self, *, without: int | None = None) -> Books:
        return await Books.read(self.context.engine, self.book, self.context.clock.now(), without=without)

    def paper_balance(self, books: Books) -> int:
        return lamports(self.context.settings.paper_balance_sol) + books.cash_flow

    async def mark(self, books: Books) -> Valuation:
        balance = self.paper_balance(books) if self.on_paper else await self.rpc.balance(self.book)
        worth = await self.jupiter.worth(books.amounts)
        marks = Valuation(at=self.context.clock.now(), balance=balance, amounts=books.amounts, worth=worth)
        await self._valuation.store(self.context.engine, marks)
        return marks

    async def last_marks(self) -> Valuation | None:
        return await self._valuation.fetch(self.context.engine)

    @property
    def _valuation(self) -> Saved[Valuation | None]:
        return Saved(f"marks:{self.book}", Valuation, None)

    async def rent_allowance(self) -> int:
        return _MOST_NEW_ACCOUNTS * await self.rpc.rent(_TOKEN_ACCOUNT_BYTES)

    async def spendable(self, books: Books, marks: Valuation) -> int:
        """The largest purchase that leaves the reserve, whatever fees and rent come to."""
        settings = self.context.settings
        overhead = SIGNATURE_FEE if self.on_paper else lamports(settings.max_fee_sol) + await self.rent_allowance()
        pending = sum(each.terms.amount for each in books.unsettled(marks.at - DAY) if each.terms.buying)
        return max(marks.balance - lamports(settings.min_wallet_balance_sol) - overhead - pending, 0)

    async def sellable(self, books: Books, mint: str) -> int:
        """How much may be sold: what the character bought, not the owner's own tokens or an airdrop."""
        pending = [each.terms for each in books.unsettled() if not each.terms.buying and each.terms.mint == mint]
        bought = max(books.amounts.get(mint, 0) - sum(terms.amount for terms in pending), 0)
        return bought if self.on_paper else min(bought, await self.rpc.token_balance(self.book, mint))

    async def vet(self, terms: Terms, books: Books) -> None:
        """Checks every limit that does not depend on the order. Raises `Refused`."""
        settings, now = self.context.settings, self.context.clock.now()
        refuse(limits.too_soon(settings, books, now), limits.blacklisted(settings, terms.mint))
        if not terms.buying:
            if terms.amount > await self.sellable(books, terms.mint):
                raise Refused("the character no longer holds that much of the token")
            return
        marks = await self.mark(books)
        refuse(limits.losing(settings, books, marks.worth, now))
        if terms.amount > await self.spendable(books, marks):
            raise Refused("it could leave less than min_wallet_balance_sol after fees and rent")
        token = await self.jupiter.token(terms.mint)
        must_trend = settings.require_trending_validation and terms.mint not in settings.always_tradable
        refuse(limits.unfit(settings, token, await self.jupiter.trending() if must_trend else ()))
