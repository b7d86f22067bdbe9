"""The scheduled decision. Its prompt is built from numbers and these words alone: tokens appear as letters."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from string import ascii_uppercase

from greenroom.core.clock import HOUR
from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Cursor, Findings, Kind, Observation
from greenroom.core.saved import Saved
from greenroom.integrations.solana import limits
from greenroom.integrations.solana.books import Books
from greenroom.integrations.solana.funds import Funds, Valuation
from greenroom.integrations.solana.jupiter import Token
from greenroom.integrations.solana.settings import Method, SolanaSettings
from greenroom.integrations.solana.tools import BUY, PERCENT_BY_SIZE, SELL
from greenroom.integrations.solana.trades import MarketRefs
from greenroom.integrations.solana.units import SIGNATURE_FEE, in_sol

HINDRANCE = Saved[str | None]("hindrance", str, None)
"""Why the last look found nothing to buy."""
_MOST_CANDIDATES = 5
_MOST_POSITIONS = 5
_SMALLEST_TRADE = 100 * SIGNATURE_FEE
"""Below this, the fee alone would take over a hundredth."""


@dataclass(frozen=True)
class Candidate:
    token: Token
    why: str


def gainers(*lists: Mapping[str, Token]) -> list[Token]:
    """The tokens that rose most, for which Jupiter has no list of its own."""
    tokens = {mint: token for each in lists for mint, token in each.items() if token.change > 0}
    return sorted(tokens.values(), key=lambda token: -token.change)


def _figures(settings: SolanaSettings, token: Token | None) -> list[str]:
    figures = []
    if token and settings.allows(Method.PRICES):
        figures.append(f"{token.change:+.3g}% in a day" if abs(token.change) < 999 else "over +999% in a day")
    if token and settings.allows(Method.TOKEN_INFO):
        figures.append(f"liquidity ${min(token.liquidity or 0, 1e12) / 1e6:,.2f}M")
    return figures


@dataclass(frozen=True)
class Decider:
    funds: Funds

    async def read(self, cursor: Cursor) -> Findings:
        context = self.funds.context
        settings, now = context.settings, context.clock.now()
        is_overdue = now >= cursor.get("decided_at", 0) + settings.max_hours_between_trades * HOUR
        if not (is_overdue or context.random.random() < settings.random_probability):
            return Findings()
        await Books.close(context.engine, self.funds.book, now)
        books = await self.funds.books()
        if limits.occupied(books) or limits.too_soon(settings, books, now):
            return Findings()
        decision = await self._decision(books, await self.funds.mark(books))
        return Findings([decision], {"decided_at": now}) if decision else Findings()

    async def _candidates(self) -> dict[str, Candidate]:
        """Picks tokens that would pass the limits, from each factor in turn."""
        jupiter, settings = self.funds.jupiter, self.funds.context.settings
        factors, random = settings.trade_decision_factors, self.funds.context.random
        sees_trending = settings.consider_trending and settings.allows(Method.TRENDING)
        sees_gainers = settings.consider_trending and settings.allows(Method.GAINERS) and "top_gainers" in factors
        trending = await jupiter.trending() if sees_trending or sees_gainers else {}
        lists = {
            "trending": [*trending.values()] if sees_trending and "trending_tokens" in factors else [],
            "top gainer": gainers(trending, await jupiter.most_traded()) if sees_gainers else [],
            "on your list": [*(await jupiter.tokens(settings.always_tradable)).values()],
        }
        if "random_selection" in factors:
            pool = [*(trending.values() if sees_trending else ()), *lists["on your list"]]
            lists["random pick"] = random.sample(pool, len(pool))
        fit = [
            [Candidate(token, why) for token in tokens if not limits.unfit(settings, token, trending)]
            for why, tokens in lists.items()
        ]
        chosen: dict[str, Candidate] = {}
        for candidate in (each for row in zip_longest(*fit) for each in row if each):
            if len(chosen) < _MOST_CANDIDATES:
                chosen.setdefault(candidate.token.id, candidate)
        return chosen

    async def _decision(self, books: Books, marks: Valuation) -> Observation | None:
        settings, now = self.funds.context.settings, marks.at
        budget = min(settings.size_limit, await self.funds.spendable(books, marks))
        may_buy = budget >= _SMALLEST_TRADE and not limits.losing(settings, books, marks.worth, now)
        candidates = await self._candidates() if may_buy else {}
        hindrance = "no token passed the limits" if may_buy and not candidates else None
        if budget < _SMALLEST_TRADE:
            hindrance = "the size limit, or the balance above min_wallet_balance_sol, was too small for a purchase"
        await HINDRANCE.store(self.funds.context.engine, hindrance)
        by_worth = sorted(books.positions, key=lambda mint: -marks.worth[mint])
        held = [mint for mint in by_worth if settings.size_limit and marks.worth[mint] >= _SMALLEST_TRADE]
        held = [mint for mint in held if not limits.blacklisted(settings, mint)][:_MOST_POSITIONS]
        if not (candidates or held):
            return None
        tokens = await self.funds.jupiter.tokens(held) | {mint: each.token for mint, each in candidates.items()}
        labels = dict(zip(dict.fromkeys([*held, *candidates]), ascii_uppercase, strict=False))
        sees_funds = settings.allows(Method.BALANCES)
        lines = [f"You have {in_sol(marks.balance)}."] if sees_funds else []
        lines += [f"A full purchase is {in_sol(budget)}."] if candidates else []
        for mint, label in labels.items():
            facts = [candidates[mint].why] if mint in candidates else []
            facts += _figures(settings, tokens.get(mint))
            if mint in held and sees_funds:
                facts.append(f"yours is worth {in_sol(marks.worth[mint])}, cost {in_sol(books.positions[mint].cost)}")
            elif mint in held:
                facts.append("you hold it")
            lines.append(f"Token {label}: {', '.join(facts)}.")
        choices = {BUY.name: [*candidates], SELL.name: held}
        swayed = "your mood and the figures" if "mood" in settings.trade_decision_factors else "the figures alone"
        return Observation(
            key=f"solana:decision:{now:.0f}",
            kind=Kind.TASK,
            tools=tuple(tool for tool, mints in choices.items() if mints),
            heading="The market now:",
            text="\n".join(lines),
            request=f"Decide as {{name}} would, by {swayed}. To hold, pass.",
            label=FROM_OWNER,
            refs={label: mint for mint, label in labels.items()} | MarketRefs(market=self.funds.book).refs,
            choices={f"{tool}.token": tuple(labels[mint] for mint in mints) for tool, mints in choices.items()}
            | {"size": tuple(PERCENT_BY_SIZE)},
            expires_at=now + HOUR,
        )
