"""Judges what a simulation did to the wallet. This sees inside the route, where reading instructions cannot."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from greenroom.core import base58
from greenroom.core.errors import Refused
from greenroom.integrations.solana.instructions import SYSTEM, TOKEN_PROGRAMS
from greenroom.integrations.solana.rpc import Account
from greenroom.integrations.solana.trades import Terms
from greenroom.integrations.solana.units import SOL

Accounts = Mapping[str, Account | None]
_TOKEN_ACCOUNT_BYTES = 165
_IS_TOKEN_ACCOUNT = b"\x02"
"""Token-2022 marks a longer account's type in the byte after the usual ones."""


@dataclass(frozen=True)
class Control:
    """Who can move or close a token account."""

    owner: str
    delegate: bytes | None = None
    delegated: int = 0
    close_authority: bytes | None = None
    frozen: bool = False


@dataclass(frozen=True)
class TokenAccount:
    mint: str
    amount: int
    lamports: int
    control: Control


def _optional(field: bytes) -> bytes | None:
    return field[4:] if field[0] else None


def _token_account(account: Account | None) -> TokenAccount | None:
    if not account or account.owner not in TOKEN_PROGRAMS or len(data := account.content) < _TOKEN_ACCOUNT_BYTES:
        return None
    if data[_TOKEN_ACCOUNT_BYTES : _TOKEN_ACCOUNT_BYTES + 1] not in (b"", _IS_TOKEN_ACCOUNT):
        return None
    control = Control(
        owner=base58.encode(data[32:64]),
        delegate=_optional(data[72:108]),
        delegated=int.from_bytes(data[121:129], "little"),
        close_authority=_optional(data[129:165]),
        frozen=data[108] != 1,
    )
    return TokenAccount(base58.encode(data[:32]), int.from_bytes(data[64:72], "little"), account.lamports, control)


def _owned(wallet: str, accounts: Accounts) -> dict[str, TokenAccount]:
    read = {address: _token_account(account) for address, account in accounts.items()}
    return {address: each for address, each in read.items() if each and each.control.owner == wallet}


def watched(wallet: str, before: Accounts) -> list[str]:
    """Whatever is the wallet's or could become so: its token accounts, and addresses that hold no data yet."""
    empty = [address for address, each in before.items() if not each or (each.owner == SYSTEM and not each.content)]
    return [*dict.fromkeys([wallet, *_owned(wallet, before), *empty])]


@dataclass(frozen=True)
class Allowance:
    fee: int
    rent: int
    reserve: int


def check_effects(terms: Terms, before: Accounts, after: Accounts, allowance: Allowance) -> None:
    wallet = terms.book
    was, now = before[wallet], after[wallet]
    if not (was and now) or (now.owner, now.content) != (SYSTEM, b""):
        raise Refused("the order would empty the wallet or hand it to a program")
    old, new = _owned(wallet, before), _owned(wallet, after)
    for address in old.keys() - new.keys():
        if after[address] or old[address].mint != SOL:
            raise Refused("the order would give away or close one of the wallet's token accounts")
    for address, account in new.items():
        if account.control != (old[address].control if address in old else Control(wallet)):
            raise Refused("the order would change who controls one of the wallet's token accounts")

    change = Counter({SOL: now.lamports - was.lamports})
    for sign, accounts in ((-1, old), (1, new)):
        for account in accounts.values():
            # Wrapped SOL is SOL, and so is the rent that comes back when it is unwrapped.
            change[account.mint] += sign * (account.lamports if account.mint == SOL else account.amount)
    rent = sum(account.lamports for address, account in new.items() if address not in old and account.mint != SOL)
    if rent > allowance.rent:
        raise Refused("the order would spend too much on rent")
    change[SOL] += rent + allowance.fee
    if change.pop(terms.gets, 0) < terms.minimum:
        raise Refused("in simulation the wallet receives less than the minimum")
    if -change.pop(terms.gives, 0) > terms.amount or any(amount < 0 for amount in change.values()):
        raise Refused("in simulation the wallet loses more than the approved amount")
    if now.lamports < (allowance.reserve if terms.buying else min(allowance.reserve, was.lamports)):
        raise Refused("it would leave less than min_wallet_balance_sol after fees and rent")
