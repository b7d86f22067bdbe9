"""Figures for the owner's `status`, and for the character's own time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from greenroom.core.action import Note, Result
from greenroom.core.clock import iso, span
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Kind, Observation
from greenroom.integrations.solana import limits
from greenroom.integrations.solana.books import LATEST, Books
from greenroom.integrations.solana.deciding import HINDRANCE, gainers
from greenroom.integrations.solana.funds import Funds, Valuation
from greenroom.integrations.solana.jupiter import Token
from greenroom.integrations.solana.settings import Method
from greenroom.integrations.solana.tools import CHECK_MARKET
from greenroom.integrations.solana.trades import Trade
from greenroom.integrations.solana.trading import deed
from greenroom.integrations.solana.units import in_sol, rounded

REPORTS = {
    "balances": Method.BALANCES,
    "token info": Method.TOKEN_INFO,
    "prices": Method.PRICES,
    "trending tokens": Method.TRENDING,
    "top gainers": Method.GAINERS,
}
_SHOWN = 5


def _worth(books: Books, marks: Valuation | None) -> dict[str, int]:
    """The book's worth at the last prices seen, or at cost for what has been bought since."""
    worth = {mint: position.cost for mint, position in books.positions.items()}
    for mint, position in books.positions.items():
        if marks and mint in marks.amounts:
            worth[mint] = marks.worth[mint] * position.amount // marks.amounts[mint]
    return worth


def _history(trades: Iterable[Trade]) -> Iterator[str]:
    for trade in trades:
        fill, when = trade.progress.fill, iso(trade.action.updated_at)[:16].replace("T", " ")
        what = deed(trade.terms, fill) if fill and fill.tokens else f"{trade.action.tool} {trade.action.state}"
        yield f"{when} {what} (action {trade.action.id})"


def _moves(tokens: Iterable[Token]) -> list[str]:
    return [f"{token.name} {token.change:+.0f}% in a day" for token in tokens]


@dataclass(frozen=True)
class Reports:
    funds: Funds

    async def status(self) -> dict[str, str]:
        funds, settings, now = self.funds, self.funds.context.settings, self.funds.context.clock.now()
        books, marks = await funds.books(), await funds.last_marks()
        worth = _worth(books, marks)
        approval = "without approval" if settings.autonomous else "each trade approved by the owner"
        lines = {"trading": "on paper" if funds.on_paper else f"LIVE from wallet {funds.book}, {approval}"}
        if funds.on_paper:
            lines["trading balance"] = in_sol(funds.paper_balance(books))
        elif marks:
            since = sum(f.lamports for trade in books.trades if (f := trade.progress.fill) and f.at >= marks.at)
            lines["trading balance"] = f"{in_sol(marks.balance + since)}, checked {span(now - marks.at)} ago"
        lines["positions"] = "; ".join(
            f"{rounded(held.amount, held.decimals)} {held.name}, cost {in_sol(held.cost)}, worth {in_sol(worth[mint])}"
            for mint, held in books.positions.items()
        )
        unrealised = sum(worth.values()) - sum(held.cost for held in books.positions.values())
        priced = f" at the prices of {span(now - marks.at)} ago" if marks and books.positions else ""
        lines["profit and loss"] = (
            f"{in_sol(books.profit, signed=True)} realised, {in_sol(unrealised, signed=True)} unrealised{priced}"
        )
        recent = books.in_last_day(now)
        lines["trades"] = f"{books.count}, with {recent} of {settings.max_daily_trades} in the last 24 hours"
        lines["latest trades"] = "; ".join(_history(books.trades[:LATEST]))
        lines["unsettled trades"] = "; ".join(_history(books.unsettled()))
        lines["next trade"] = await self._outlook(books, worth)
        return {label: line for label, line in lines.items() if line}

    async def _outlook(self, books: Books, worth: dict[str, int]) -> str:
        settings, now = self.funds.context.settings, self.funds.context.clock.now()
        if not settings.allows(Method.SWAP):
            return f"none: methods.allowed lacks {Method.SWAP}"
        if wait := limits.occupied(books) or limits.too_soon(settings, books, now):
            return f"not yet: {wait}"
        if loss := limits.losing(settings, books, worth, now):
            return f"only sales: {loss}"
        if hindrance := await HINDRANCE.fetch(self.funds.context.engine):
            return f"only sales: at the last look, {hindrance}"
        return f"a {settings.random_probability:.0%} chance of a decision every {settings.look_minutes:g} min"

    def screen(self) -> Observation | None:
        methods = self.funds.context.settings.methods
        free = set(methods.allowed) - set(methods.autonomous_only)
        if not (reports := tuple(name for name, method in REPORTS.items() if method in free)):
            return None
        return Observation(key="solana:screen", kind=Kind.FREE, tools=(CHECK_MARKET.name,), choices={"report": reports})

    async def look_up(self, report: str) -> Result:
        kind = "Paper" if report == "balances" and self.funds.on_paper else "Solana"
        when = iso(self.funds.context.clock.now())[:10]
        text = f"{kind} {report} on {when}: {'; '.join((await self._lines(REPORTS[report]))[:_SHOWN]) or 'none'}."
        note = Note(text=text, category="observations", label=FROM_STRANGER, origin=CHECK_MARKET.name)
        return Result(summary=text, notes=(note,), earns=False)

    async def _lines(self, method: Method) -> list[str]:
        jupiter = self.funds.jupiter
        if method is Method.TRENDING:
            return _moves((await jupiter.trending()).values())
        if method is Method.GAINERS:
            return _moves(gainers(await jupiter.trending(), await jupiter.most_traded()))
        books = await self.funds.books()
        if method is Method.BALANCES:
            held = [f"{rounded(each.amount, each.decimals)} {each.name}" for each in books.positions.values()]
            return [in_sol((await self.funds.mark(books)).balance), *held]
        tokens = (await jupiter.tokens([*books.positions, *self.funds.context.settings.always_tradable])).values()
        if method is Method.PRICES:
            return [f"{token.name} ${token.usd_price:.4g}" for token in tokens if token.usd_price]
        standing = {True: "verified", False: "unverified"}
        return [f"{t.name} {standing[bool(t.is_verified)]}, liquidity ${t.liquidity or 0:,.0f}" for t in tokens]
