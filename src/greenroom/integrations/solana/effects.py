"""Judges the accounts that a transaction can write, as they are before and after its simulation."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from greenroom.core import base58
from greenroom.core.errors import Refused
from greenroom.integrations.solana.answers import Account
from greenroom.integrations.solana.instructions import JITO_TIPS, SYSTEM, TOKEN_PROGRAMS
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


def token_accounts(accounts: Accounts) -> dict[str, TokenAccount]:
    return {address: read for address, account in accounts.items() if (read := _token_account(account))}


def _owned(wallet: str, accounts: Accounts) -> dict[str, TokenAccount]:
    return {address: each for address, each in token_accounts(accounts).items() if each.control.owner == wallet}


def check_reach(wallet: str, accounts: Accounts) -> None:
    """Refuses to write an account that may obey the wallet: one that holds its address, in whatever program.

    Being writable is enough, since a program can behave well in a simulation and badly on the chain.
    """
    key, owned = base58.decode(wallet), _owned(wallet, accounts)
    if any(each and key in each.content and address not in owned for address, each in accounts.items()):
        raise Refused("the order can write to an account that the wallet controls, and that is no part of a swap")


def check_others(wallet: str, before: Accounts, after: Accounts, opened: Collection[str | None]) -> None:
    """Refuses changes to others' accounts, beyond pools moving tokens and changing their own data."""
    # Jito empties its tip accounts at any moment.
    exempt = {wallet, *_owned(wallet, before), *opened, *JITO_TIPS}
    old, new = token_accounts(before), token_accounts(after)
    for address, was in before.items():
        if not was or address in exempt:
            continue
        now = after[address]
        if address in old:
            is_whole = address in new and new[address].control == old[address].control
        else:
            is_whole = now is not None and now.owner == was.owner and now.lamports >= was.lamports
        if not is_whole:
            raise Refused("the order would take SOL from another account, or change who controls it")


@dataclass(frozen=True)
class Allowance:
    fee: int
    rent: int
    reserve: int


def _check_token_accounts(
    wallet: str, old: dict[str, TokenAccount], new: dict[str, TokenAccount], after: Accounts
) -> None:
    for address in old.keys() - new.keys():
        if after[address] or old[address].mint != SOL:
            raise Refused("the order would give away or close one of the wallet's token accounts")
    for address, account in new.items():
        if account.control != (old[address].control if address in old else Control(wallet)):
            raise Refused("the order would change who controls one of the wallet's token accounts")


def check_wallet(terms: Terms, before: Accounts, after: Accounts, allowance: Allowance) -> None:
    wallet = terms.book
    was, now = before[wallet], after[wallet]
    if not (was and now) or (now.owner, now.content) != (SYSTEM, b""):
        raise Refused("the order would empty the wallet or hand it to a program")
    old, new = _owned(wallet, before), _owned(wallet, after)
    _check_token_accounts(wallet, old, new, after)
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
