"""Asks the chain whether a trade was made without this database's knowledge: by a copy, or before data was lost."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.core.clock import MINUTE
from greenroom.core.errors import RateLimited, Refused
from greenroom.core.observation import Record
from greenroom.core.saved import Saved
from greenroom.integrations.solana.answers import Listed, Meta
from greenroom.integrations.solana.funds import Funds
from greenroom.integrations.solana.trades import Terms, Trade
from greenroom.integrations.solana.units import lamports

_MOST_TRANSACTIONS = 200
_CLOCKS_DIFFER = 5 * MINUTE


class _InFlight(Record):
    action: int = 0
    until: int = 0


_IN_FLIGHT = Saved("in_flight", _InFlight, _InFlight())


@dataclass(frozen=True)
class UnrecordedTrades:
    funds: Funds

    async def find(self, trade: Trade) -> tuple[str, Meta] | None:
        """The transaction that made the trade. Raises `Refused` if there may be one that cannot be told apart."""
        terms, rpc = trade.terms, self.funds.rpc
        recent = self._since_drafting(trade, await rpc.history(terms.book, _MOST_TRANSACTIONS))
        known = {each.signature for each in (await self.funds.books(without=trade.action.id)).trades}
        is_in_doubt = len(recent) == _MOST_TRANSACTIONS
        for signature in (each for each in reversed(recent) if each not in known):
            landed = await rpc.landed(signature)
            # Anybody can send the wallet something, but only its key can pay for a transaction.
            if landed.payer != terms.book or not landed.meta.involves(terms.mint):
                continue
            if landed.meta.err is not None or await self._fits(terms, landed.meta):
                return signature, landed.meta
            change = landed.meta.token_change(terms.book, terms.mint)
            is_in_doubt |= change > 0 if terms.buying else change < 0
        if is_in_doubt:
            raise Refused("since it was drafted, the wallet has made transactions elsewhere that may include it")
        return None

    def _since_drafting(self, trade: Trade, listed: Sequence[Listed]) -> list[str]:
        """The transactions since the draft, by the chain's order where possible: this clock may have been wrong."""
        signatures = [each.signature for each in listed]
        if trade.terms.after in signatures:
            return signatures[: signatures.index(trade.terms.after)]
        since = min(trade.action.created_at, self.funds.context.clock.now()) - _CLOCKS_DIFFER
        return [each.signature for each in listed if each.block_time is None or each.block_time >= since]

    async def _fits(self, terms: Terms, meta: Meta) -> bool:
        tokens = meta.token_change(terms.book, terms.mint)
        if not terms.buying:
            return tokens == -terms.amount
        overhead = lamports(self.funds.context.settings.max_fee_sol) + await self.funds.rent_allowance()
        return tokens >= terms.minimum and 0 <= -meta.sol_change(terms.book) - terms.amount <= overhead

    async def expect_stragglers(self, trade: Trade) -> None:
        """Notes the last block in which what an earlier process signed can land. Until then it is on no list."""
        engine = self.funds.context.engine
        if (await _IN_FLIGHT.fetch(engine)).action != trade.action.id:
            await _IN_FLIGHT.store(
                engine, _InFlight(action=trade.action.id, until=await self.funds.rpc.last_valid_height())
            )

    async def outwait_stragglers(self, trade: Trade) -> None:
        noted = await _IN_FLIGHT.fetch(self.funds.context.engine)
        if noted.action == trade.action.id and await self.funds.rpc.height() <= noted.until:
            raise RateLimited("whatever an earlier process signed for it must first land or expire", 15)
