"""Judges the calls that programs made in a simulation. Balances show what was lost, and these what the key allowed.

The wallet's signature reaches only a call that names the wallet. The chain's own programs, whose calls the node
spells out, may do what is listed here. Any other program is given the wallet only to swap with it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from greenroom.core.errors import Refused
from greenroom.integrations.solana.answers import Call, CallInfo
from greenroom.integrations.solana.effects import Accounts, token_accounts
from greenroom.integrations.solana.instructions import ASSOCIATED_TOKEN, SYSTEM, TOKEN_PROGRAMS, Swap
from greenroom.integrations.solana.trades import Terms
from greenroom.integrations.solana.units import SOL, WHOLE_BPS

_MEMO = "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr"
_TRANSFERS = ("transfer", "transferChecked", "transferCheckedWithFee")
_MINTING, _BURNING = ("mintTo", "mintToChecked"), ("burn", "burnChecked")
_OPENING = ("initializeAccount", "initializeAccount2", "initializeAccount3")
_HARMLESS = (*_OPENING, "initializeImmutableOwner", "getAccountDataSize", "syncNative")
_MOST_POOL_FEE_BPS = 500
"""What a pool that holds the wallet's signature may pay to others, as a share of what it swaps."""


@dataclass(frozen=True)
class Move:
    """Tokens that change hands. Minted ones have no source, and burnt ones no destination."""

    source: str | None
    destination: str | None
    amount: int


def _moves(calls: Iterable[Call]) -> list[Move]:
    moves = []
    for call in (each for each in calls if each.program_id in TOKEN_PROGRAMS):
        info = call.info
        if call.kind in _TRANSFERS:
            moves.append(Move(info.source, info.destination, info.units))
        elif call.kind in _MINTING:
            moves.append(Move(None, info.account, info.units))
        elif call.kind in _BURNING:
            moves.append(Move(info.account, None, info.units))
    return moves


def _openings(calls: Iterable[Call]) -> list[CallInfo]:
    return [call.info for call in calls if call.program_id in TOKEN_PROGRAMS and call.kind in _OPENING]


def _misuse(what: str) -> Refused:
    return Refused(f"in simulation the route {what}")


class Trace:
    """The calls under a transaction's instructions, in order, read against the approved terms."""

    def __init__(self, terms: Terms, calls: Sequence[Call], before: Accounts, after: Accounts) -> None:
        self._terms, self._calls = terms, calls
        # An account for wrapped SOL lives only inside the transaction, so nothing but its opening shows it.
        opened = _openings(calls)
        known = [(info.account, info.mint, info.owner) for info in opened]
        for accounts in (before, after):
            known += [(address, each.mint, each.control.owner) for address, each in token_accounts(accounts).items()]
        self._mints = {address: mint for address, mint, _ in known}
        self._own = {address for address, _, owner in known if owner == terms.book}
        self.opened = {info.account for info in opened} & self._own
        """The wallet's token accounts that the transaction opens."""

    def check(self, swap: Swap) -> None:
        for index, call in enumerate(self._calls):
            later = self._calls[index + 1 :]
            if not call.parsed:
                if call.names(self._terms.book):
                    self._check_pool(call, later)
            elif not self._is_allowed(call, later):
                raise _misuse("makes a call that a swap does not need")
        self._check_spending(swap)

    def _is_allowed(self, call: Call, later: Sequence[Call]) -> bool:
        wallet, info = self._terms.book, call.info
        if call.program_id == SYSTEM:
            if call.kind in ("transfer", "createAccount"):
                needing_rent = {each.account for each in _openings(later)} & self._own
                return info.source != wallet or (info.destination or info.new_account) in needing_rent
            return call.kind in ("allocate", "assign") and info.account != wallet
        if call.program_id in TOKEN_PROGRAMS:
            if call.kind in _TRANSFERS:
                return info.source in self._own or not call.names(wallet)
            if call.kind in _MINTING + _BURNING:
                return not call.names(wallet) and (call.kind in _MINTING or info.account not in self._own)
            if call.kind == "closeAccount":
                return info.account in self._own and (self._mints[info.account], info.destination) == (SOL, wallet)
            return call.kind in _HARMLESS
        if call.program_id == ASSOCIATED_TOKEN:
            return call.kind in ("create", "createIdempotent")
        return call.program_id == _MEMO

    def _check_pool(self, call: Call, later: Sequence[Call]) -> None:
        """Refuses a pool that does more than take one token from the wallet, pay another and collect its fees."""
        taken, paid, aside = Counter[str | None](), Counter[str | None](), Counter[str | None]()
        for move in _moves(takewhile(lambda each: each.stack_height > call.stack_height, later)):
            tally = taken if move.source in self._own else paid if move.destination in self._own else aside
            tally[self._mints.get(move.source or move.destination)] += move.amount
        if not (len(+taken) == len(+paid) == 1) or taken & paid:
            raise _misuse("hands the wallet's signature to a program that does not swap with it")
        if any(amount * WHOLE_BPS > (taken + paid)[mint] * _MOST_POOL_FEE_BPS for mint, amount in aside.items()):
            raise _misuse("hands the wallet's signature to a program that pays somebody else")

    def _check_spending(self, swap: Swap) -> None:
        """Checks each payment by the wallet, since a net balance would hide a theft within the slippage."""
        moves = _moves(self._calls)
        for account in self._own:
            sent = [move for move in moves if move.source == account and move.amount]
            received = sum(move.amount for move in moves if move.destination == account)
            if account == swap.source:
                most = self._terms.amount
            elif self._mints[account] != self._terms.gets:
                most = received  # a token on the way
            elif all(move.destination in swap.fee_accounts for move in sent):
                most = -(-received * swap.fee_bps // WHOLE_BPS) + max(received - swap.quoted, 0)
            else:
                most = 0
            if sum(move.amount for move in sent) > most:
                raise _misuse("takes more from the wallet than the swap and its fee")
            if account in self.opened and self._mints[account] != SOL and not received:
                raise _misuse("has the wallet pay for an account that the swap does not use")
