"""The owner's own node, which is the only witness that is believed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from greenroom.core.errors import NotSent
from greenroom.core.http import Http
from greenroom.integrations.solana.answers import (
    Account,
    Blockhash,
    Envelope,
    Holding,
    Landed,
    Listed,
    Simulation,
    Status,
    Valued,
)
from greenroom.integrations.solana.replies import fetch, parsed

T = TypeVar("T")
_SERVICE = "the Solana node"
_CONFIRMED = {"commitment": "confirmed"}
_BASE64 = {**_CONFIRMED, "encoding": "base64"}


@dataclass(frozen=True, repr=False)
class Rpc:
    http: Http
    url: str

    async def _call(self, shape: type[T], method: str, *params: object) -> T:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        answer = await fetch(self.http, _SERVICE, "POST", self.url, fix="SOLANA_RPC_URL", json=request)
        envelope = parsed(Envelope, answer, _SERVICE)
        if envelope.error:
            raise NotSent(f"{_SERVICE} answered {method} with error {envelope.error.code}")
        return parsed(shape, envelope.result, _SERVICE)

    async def balance(self, address: str) -> int:
        return (await self._call(Valued[int], "getBalance", address, _CONFIRMED)).value

    async def token_balance(self, owner: str, mint: str) -> int:
        options = {**_CONFIRMED, "encoding": "jsonParsed"}
        found = await self._call(Valued[list[Holding]], "getTokenAccountsByOwner", owner, {"mint": mint}, options)
        return sum(each.amount for each in found.value)

    async def rent(self, size: int) -> int:
        return await self._call(int, "getMinimumBalanceForRentExemption", size)

    async def accounts(self, addresses: Sequence[str]) -> dict[str, Account | None]:
        found = await self._call(Valued[list[Account | None]], "getMultipleAccounts", addresses, _BASE64)
        return by_address(addresses, found.value)

    async def simulate(self, transaction: str, addresses: Sequence[str]) -> Simulation:
        """Simulates with the transaction's own blockhash, which shows that to be no newer than the node's."""
        options = {**_BASE64, "sigVerify": False, "accounts": {"encoding": "base64", "addresses": addresses}}
        options |= {"innerInstructions": True}
        return (await self._call(Valued[Simulation], "simulateTransaction", transaction, options)).value

    async def last_valid_height(self) -> int:
        return (await self._call(Valued[Blockhash], "getLatestBlockhash", _CONFIRMED)).value.last_valid_block_height

    async def height(self) -> int:
        return await self._call(int, "getBlockHeight", {"commitment": "finalized"})

    async def broadcast(self, signed: str) -> None:
        await self._call(str, "sendTransaction", signed, {"encoding": "base64", "preflightCommitment": "confirmed"})

    async def status(self, signature: str) -> Status | None:
        options = {"searchTransactionHistory": True}
        found = await self._call(Valued[tuple[Status | None]], "getSignatureStatuses", [signature], options)
        return found.value[0]

    async def history(self, address: str, most: int) -> list[Listed]:
        """The wallet's transactions, newest first."""
        return await self._call(list[Listed], "getSignaturesForAddress", address, {**_CONFIRMED, "limit": most})

    async def landed(self, signature: str) -> Landed:
        options = {**_CONFIRMED, "encoding": "json", "maxSupportedTransactionVersion": 1}
        return await self._call(Landed, "getTransaction", signature, options)


def by_address(addresses: Sequence[str], accounts: Sequence[Account | None] | None) -> dict[str, Account | None]:
    """The accounts by address. A closed one may be reported as one without lamports."""
    if accounts is None or len(accounts) != len(addresses):
        raise NotSent(f"{_SERVICE} did not report every account that was asked for")
    return {name: each if each and each.lamports else None for name, each in zip(addresses, accounts, strict=True)}
