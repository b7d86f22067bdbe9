"""The owner's limits, as functions of figures. Each returns what is wrong, or None."""

from collections.abc import Collection, Mapping

from greenroom.core.clock import DAY, HOUR, span
from greenroom.integrations.solana.books import Books
from greenroom.integrations.solana.jupiter import Order, Token
from greenroom.integrations.solana.settings import Method, SolanaSettings
from greenroom.integrations.solana.trades import Terms
from greenroom.integrations.solana.units import SOL, SOL_DECIMALS, exact, in_sol, lamports

MOST_SERVICE_FEE_BPS = 50
"""The highest fee that Jupiter documents."""


def too_soon(settings: SolanaSettings, books: Books, now: float) -> str | None:
    last, most = books.last_trade_at, settings.max_daily_trades
    if books.in_last_day(now) >= most:
        return f"max_daily_trades ({most}) is reached"
    if last is not None and (wait := last + settings.min_hours_between_trades * HOUR - now) > 0:
        return f"min_hours_between_trades lasts another {span(wait)}"
    return None


def occupied(books: Books) -> str | None:
    """Objects to a second trade at a time, so that an owner never approves two that fit only alone."""
    return f"action {trade.action.id} is still open" if (trade := books.open_trade) else None


def losing(settings: SolanaSettings, books: Books, worth: Mapping[str, int], now: float) -> str | None:
    loss = books.loss(now - DAY, worth)
    if loss and loss >= lamports(settings.max_daily_loss_sol):
        return f"max_daily_loss_sol is reached, with {in_sol(loss)} lost in 24 hours"
    return None


def blacklisted(settings: SolanaSettings, mint: str) -> str | None:
    return "the token is on the blacklist" if mint in settings.blacklist or SOL in settings.blacklist else None


def unfit(settings: SolanaSettings, token: Token, trending: Collection[str]) -> str | None:
    """Objects to buying a token. One that has fallen out of favour can still be sold."""
    if token.id == SOL:
        return "SOL cannot be bought with itself"
    if token.audit and token.audit.is_sus:
        return "Jupiter flags the token as suspicious"
    if (token.liquidity or 0) < settings.min_liquidity_usd:
        return "the token's liquidity is below min_liquidity_usd"
    if token.id not in settings.always_tradable:
        if not (settings.consider_trending and any(map(settings.allows, (Method.TRENDING, Method.GAINERS)))):
            return "the token is not in always_tradable"
        if settings.require_trending_validation and not (token.id in trending and token.is_verified):
            return "the token fails require_trending_validation"
    return blacklisted(settings, token.id)


def bad_order(settings: SolanaSettings, terms: Terms, order: Order) -> str | None:
    if (order.input_mint or terms.gives, order.output_mint or terms.gets) != (terms.gives, terms.gets):
        return "the order is for another mint"
    if order.in_amount != terms.amount:
        return "the order is for another amount"
    if order.out_amount < terms.minimum or terms.minimum <= 0:
        return "the order gives less than the minimum"
    if (size := terms.amount if terms.buying else order.out_amount) > settings.size_limit:
        return f"{exact(size, SOL_DECIMALS)} SOL is above the size limit of {in_sol(settings.size_limit)}"
    if abs(order.price_impact) > settings.max_price_impact_percent:
        return f"a price impact of {abs(order.price_impact):.3g}% is above max_price_impact_percent"
    if (order.fee_bps or 0) > MOST_SERVICE_FEE_BPS:
        return f"Jupiter's fee is above {MOST_SERVICE_FEE_BPS} basis points"
    return None
