"""Makes an approved trade, and settles it. An action is signed once, ever."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from greenroom.core.action import Action, Receipt, State
from greenroom.core.errors import NotSent, Refused, ServiceError, Uncertain
from greenroom.core.integration import SaveProgress
from greenroom.integrations.solana import limits
from greenroom.integrations.solana.answers import Meta
from greenroom.integrations.solana.funds import Funds, refuse
from greenroom.integrations.solana.jupiter import Order
from greenroom.integrations.solana.trades import PAPER, Fill, Progress, Signed, Terms, Trade
from greenroom.integrations.solana.units import SIGNATURE_FEE, WHOLE_BPS, in_sol, less_slippage, rounded
from greenroom.integrations.solana.unrecorded import UnrecordedTrades

if TYPE_CHECKING:
    from greenroom.integrations.solana.signing import Signer

_ORDER_ATTEMPTS = 3
_LAGGING_BLOCKS = 150
"""One address can hide several nodes, of which some are behind."""


def deed(terms: Terms, fill: Fill) -> str:
    tokens = f"{rounded(abs(fill.tokens), terms.decimals)} {terms.name}"
    return f"{'bought' if terms.buying else 'sold'} {tokens} for {in_sol(abs(fill.lamports))}"


@dataclass(frozen=True)
class Trader:
    funds: Funds
    signer: "Signer | None"
    """None on paper."""

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        trade, settings = Trade.of(action), self.funds.context.settings
        terms = trade.terms
        if trade.progress.signed:  # the owner's `resend`
            return await self._settle_or_wait(terms, trade.progress.signed)
        if terms.book != self.funds.book:
            raise Refused("it was drafted before the change of wallet, or between paper and live trading")
        if self.signer:
            await UnrecordedTrades(self.funds).outwait_stragglers(trade)
            if receipt := await self._made_elsewhere(trade):
                return receipt
        if terms.unattended and not settings.autonomous:
            raise Refused("it was drafted while solana.autonomous was on")
        await self.funds.vet(terms, await self.funds.books(without=action.id))
        order = await self._order(terms)
        if not self.signer:
            return self._on_paper(terms, order)
        signed = await self.signer.sign_if_safe(self.funds, terms, order)
        await save(Progress(signed=signed).model_dump())
        with suppress(ServiceError):
            await self.funds.jupiter.execute(signed.transaction, order.request_id)
        return await self._settle_or_wait(terms, signed)

    async def _order(self, terms: Terms) -> Order:
        """Gets an order. If the price has slipped since the approval, it has only the slippage that is left."""
        settings, taker = self.funds.context.settings, terms.book if self.signer else None
        bps = settings.slippage_bps
        for _ in range(_ORDER_ATTEMPTS):
            order = await self.funds.jupiter.order(terms.gives, terms.gets, terms.amount, bps, taker)
            refuse(limits.bad_order(settings, terms, order))
            if not self.signer or less_slippage(order.out_amount, bps) >= terms.minimum:
                return order
            bps = (order.out_amount - terms.minimum) * WHOLE_BPS // order.out_amount
        raise NotSent("the price is falling too fast to guarantee the approved minimum")

    def _on_paper(self, terms: Terms, order: Order) -> Receipt:
        given, got = -terms.amount, order.out_amount
        lamports, tokens = (given, got) if terms.buying else (got, given)
        fill = Fill(at=self.funds.context.clock.now(), lamports=lamports - SIGNATURE_FEE, tokens=tokens)
        return Receipt(progress=Progress(fill=fill).model_dump(), note=f"on paper: {deed(terms, fill)}")

    async def look_up(self, action: Action) -> Receipt | None:
        trade = Trade.of(action)
        if trade.progress.signed:
            return await self._settle_or_wait(trade.terms, trade.progress.signed)
        if trade.terms.book == self.funds.book != PAPER:
            await UnrecordedTrades(self.funds).expect_stragglers(trade)
            if receipt := await self._made_elsewhere(trade):
                return receipt
        if action.state is State.SENDING:
            raise Refused("it was interrupted before anything was sent")
        return None

    async def _made_elsewhere(self, trade: Trade) -> Receipt | None:
        found = await UnrecordedTrades(self.funds).find(trade)
        return self._receipt(trade.terms, *found) if found else None

    async def _settle_or_wait(self, terms: Terms, signed: Signed) -> Receipt:
        """Asks the chain for the outcome. Once bytes are signed, no failure may promise that they did nothing."""
        try:
            return await self._settle(terms, signed)
        except NotSent as error:
            raise Uncertain(f"transaction {signed.signature} is not settled: {error}") from None

    async def _settle(self, terms: Terms, signed: Signed) -> Receipt:
        rpc = self.funds.rpc
        # The height is read first: the other way round, it could land between the two reads.
        has_expired = await rpc.height() > signed.last_valid_height + _LAGGING_BLOCKS
        status = await rpc.status(signed.signature)
        if not status and has_expired:
            raise Refused(f"transaction {signed.signature} expired without landing")
        if not status:
            with suppress(NotSent):
                await rpc.broadcast(signed.transaction)
        if not status or status.confirmation_status not in ("confirmed", "finalized"):
            raise NotSent("it is not confirmed yet")
        return self._receipt(terms, signed.signature, (await rpc.landed(signed.signature)).meta, signed)

    def _receipt(self, terms: Terms, signature: str, meta: Meta, signed: Signed | None = None) -> Receipt:
        lamports = meta.sol_change(terms.book)
        fill = Fill(
            at=self.funds.context.clock.now(), lamports=lamports, tokens=meta.token_change(terms.book, terms.mint)
        )
        failed = meta.err is not None
        return Receipt(
            remote_id=signature,
            url=f"https://explorer.solana.com/tx/{signature}",
            removed=failed,
            progress=Progress(signed=signed, fill=fill).model_dump(),
            note=f"it failed on the chain, which cost {in_sol(-lamports)}" if failed else deed(terms, fill),
        )
