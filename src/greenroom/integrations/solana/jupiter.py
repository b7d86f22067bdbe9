"""Jupiter: token lists, prices, quotes and orders."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pydantic import Field, ValidationError

from greenroom.core.errors import Refused
from greenroom.core.forgiving import Items
from greenroom.core.http import Reply
from greenroom.core.integration import Context
from greenroom.integrations.solana.replies import Shape, fetch, parsed
from greenroom.integrations.solana.settings import JUPITER_KEY, SolanaSettings
from greenroom.integrations.solana.units import SIGNATURE_FEE, SOL, SOL_DECIMALS, Address, lamports, short

_SERVICE = "Jupiter"
_MOST_MINTS = 50
# Their orders run other programs, or have another fee payer, and so could not be checked before signing.
_OTHER_ROUTERS = "jupiterz,dflow,okx"
_NO_ROUTE = ("failed to get quotes", "no route", "any route", "not tradable")


class Audit(Shape):
    is_sus: bool | None = None


class Stats(Shape):
    price_change: float | None = None


class Token(Shape):
    id: Address
    symbol: str | None = None
    decimals: int = Field(ge=0, le=30)
    usd_price: float | None = None
    liquidity: float | None = None
    is_verified: bool | None = None
    audit: Audit | None = None
    stats: Stats | None = Field(default=None, alias="stats24h")

    @property
    def change(self) -> float:
        return (self.stats.price_change if self.stats else None) or 0.0

    @property
    def name(self) -> str:
        """A token's name for display. Anybody can mint a token, so only a verified one's plain symbol is used."""
        symbol = (self.symbol or "").removeprefix("$")
        return symbol if self.is_verified and re.fullmatch("[A-Za-z0-9]{1,10}", symbol) else short(self.id)


class Price(Shape):
    usd_price: Decimal = Field(ge=0, le=10**15, decimal_places=100)
    decimals: int = Field(ge=0, le=30)


class Order(Shape):
    input_mint: str | None = None
    output_mint: str | None = None
    in_amount: int = Field(ge=0)
    out_amount: int = Field(ge=0, lt=2**64)
    price_impact: Decimal
    fee_bps: int | None = None
    transaction: str | None = None
    request_id: str | None = None
    signature_fee_payer: str | None = None
    error_code: int | None = None


def _no_route(reply: Reply) -> None:
    error = reply.json.get("error") if reply.status == 400 and isinstance(reply.json, dict) else None
    if isinstance(error, str) and any(words in error.lower() for words in _NO_ROUTE):
        raise Refused(f"{_SERVICE} finds no route for this swap")


@dataclass(frozen=True)
class Jupiter:
    context: Context[SolanaSettings]

    async def _call(self, method: str, path: str, **options: Any) -> Any:
        key = self.context.secrets(JUPITER_KEY)
        url, headers = self.context.settings.jupiter_url + path, {"x-api-key": key} if key else {}
        return await fetch(self.context.http, _SERVICE, method, url, fix=JUPITER_KEY, headers=headers, **options)

    async def _tokens(self, path: str, **params: object) -> dict[str, Token]:
        answer = await self._call("GET", f"/tokens/v2/{path}", params=params)
        return {token.id: token for token in parsed(Items[Token], answer, _SERVICE)}

    async def trending(self) -> dict[str, Token]:
        return await self._tokens("toptrending/24h", limit=_MOST_MINTS)

    async def most_traded(self) -> dict[str, Token]:
        return await self._tokens("toptraded/24h", limit=_MOST_MINTS)

    async def tokens(self, mints: Collection[str]) -> dict[str, Token]:
        found: dict[str, Token] = {}
        for batch in _batches(mints):
            found |= await self._tokens("search", query=batch)
        return {mint: found[mint] for mint in mints if mint in found}

    async def token(self, mint: str) -> Token:
        if not (token := (await self.tokens([mint])).get(mint)):
            raise Refused(f"{_SERVICE} no longer lists the token")
        return token

    async def worth(self, amounts: Mapping[str, int]) -> dict[str, int]:
        """The holdings' worth in lamports. What has no reliable price is worth nothing."""
        prices: dict[str, Price] = {}
        for batch in _batches([SOL, *amounts] if amounts else []):
            answer = await self._call("GET", "/price/v3", params={"ids": batch})
            for mint, entry in parsed(dict[str, Any], answer, _SERVICE).items():
                with suppress(ValidationError):
                    prices[mint] = Price.model_validate(entry)
        worth = dict.fromkeys(amounts, 0)
        for mint, amount in amounts.items():
            if (price := prices.get(mint)) and (sol := prices.get(SOL)) and sol.usd_price:
                worth[mint] = int((amount * price.usd_price / sol.usd_price).scaleb(SOL_DECIMALS - price.decimals))
        return worth

    async def order(self, gives: str, gets: str, amount: int, slippage_bps: int, taker: str | None = None) -> Order:
        """Asks for an order, which without a taker is only a quote."""
        params = {"inputMint": gives, "outputMint": gets, "amount": amount, "slippageBps": slippage_bps}
        params |= {"excludeRouters": _OTHER_ROUTERS}
        if taker:
            most = max(lamports(self.context.settings.max_fee_sol) - SIGNATURE_FEE, 0)
            params |= {"taker": taker, "priorityFeeLamports": most, "broadcastFeeType": "maxCap"}
        return parsed(Order, await self._call("GET", "/swap/v2/order", params=params, verdict=_no_route), _SERVICE)

    async def execute(self, signed: str, request_id: str | None) -> None:
        """Submits a signed order. The answer is not read: only the chain says what happened."""
        await self._call("POST", "/swap/v2/execute", json={"signedTransaction": signed, "requestId": request_id})


def _batches(mints: Collection[str]) -> list[str]:
    listed = [*mints]
    return [",".join(listed[start : start + _MOST_MINTS]) for start in range(0, len(listed), _MOST_MINTS)]
