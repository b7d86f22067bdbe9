"""Turns the model's choice into exact terms for the owner to approve."""

from greenroom.core.action import Draft
from greenroom.core.errors import Refused
from greenroom.integrations.solana import limits
from greenroom.integrations.solana.funds import Funds, refuse
from greenroom.integrations.solana.tools import BUY, PERCENT_BY_SIZE
from greenroom.integrations.solana.trades import MarketRefs, Terms
from greenroom.integrations.solana.units import SOL, SOL_DECIMALS, exact, less_slippage

_HEADROOM_PERCENT = 95
"""A sale that is cut down to the size limit leaves room for the price to rise before it is sent."""


def summary(terms: Terms, *, on_paper: bool) -> str:
    def spelt(amount: int, mint: str) -> str:
        return f"{exact(amount, SOL_DECIMALS)} SOL" if mint == SOL else f"{exact(amount, terms.decimals)} {terms.name}"

    swap = f"swap {spelt(terms.amount, terms.gives)} for at least {spelt(terms.minimum, terms.gets)}"
    return f"{'Paper trade' if on_paper else f'LIVE trade from wallet {terms.book}'}: {swap} (mint {terms.mint})"


async def quoted(funds: Funds, draft: Draft) -> Draft:
    settings, jupiter, books = funds.context.settings, funds.jupiter, await funds.books()
    if MarketRefs.of(draft).market != funds.book:
        raise Refused("the decision was made before the change of wallet, or between paper and live trading")
    refuse(limits.occupied(books))
    mint, percent = draft.refs[draft.arguments["token"]], PERCENT_BY_SIZE[draft.arguments["size"]]
    if buying := draft.tool == BUY.name:
        token = await jupiter.token(mint)
        name, decimals = token.name, token.decimals
        most = min(settings.size_limit, await funds.spendable(books, await funds.mark(books)))
    else:
        if not (position := books.positions.get(mint)):
            raise Refused("the character no longer holds the token")
        name, decimals, most = position.name, position.decimals, await funds.sellable(books, mint)
    terms = Terms(
        book=funds.book,
        buying=buying,
        mint=mint,
        name=name,
        decimals=decimals,
        amount=most * percent // 100,
        minimum=0,
        unattended=settings.live and settings.autonomous,
        tell=funds.context.random.random() < settings.trade_tweet_probability,
    )
    if not terms.amount:
        raise Refused("there is nothing left to trade with")
    quote = await jupiter.order(terms.gives, terms.gets, terms.amount, settings.slippage_bps)
    if not buying and quote.out_amount > settings.size_limit:
        terms = terms.but(amount=terms.amount * settings.size_limit * _HEADROOM_PERCENT // (100 * quote.out_amount))
        quote = await jupiter.order(terms.gives, terms.gets, terms.amount, settings.slippage_bps)
    terms = terms.but(minimum=less_slippage(quote.out_amount, settings.slippage_bps))
    refuse(limits.bad_order(settings, terms, quote))
    await funds.vet(terms, books)
    if not funds.on_paper and (latest := await funds.rpc.history(funds.book, 1)):
        terms = terms.but(after=latest[0].signature)
    return draft.but(refs=terms.refs, summary=summary(terms, on_paper=funds.on_paper))
