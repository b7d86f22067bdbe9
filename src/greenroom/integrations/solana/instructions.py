"""What a swap may be made of. Anything that is not listed here is refused."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field

from solders.pubkey import Pubkey
from solders.token.associated import get_associated_token_address

from greenroom.core.errors import Refused
from greenroom.integrations.solana.limits import MOST_SERVICE_FEE_BPS
from greenroom.integrations.solana.trades import Terms
from greenroom.integrations.solana.units import SIGNATURE_FEE, SOL, less_slippage

SYSTEM = "11111111111111111111111111111111"
COMPUTE_BUDGET = "ComputeBudget111111111111111111111111111111"
ASSOCIATED_TOKEN = "ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL"  # noqa: S105
TOKEN_PROGRAMS = ("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA", "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
JUPITER = "JUP6LkbZbjS1jKKwapdHNy74zcZ3tLUZoi5QNyVTaV4"
JITO_TIPS = (
    "96gYZGLnJYVFmbjzopPSU6QiEV5fGqZNyN9nmNhvrZU5",
    "HFqU5x63VTqvQss8hp11i4wVV8bD44PvwucfZ2bU7gRe",
    "Cw8CFyM9FkoMi7K7Crf6HNQqf4uEMzpKw6QNghXLvLkY",
    "ADaUMid9yfUytqMBgopwjb2DTLSokTSzL1zt6iGPaS49",
    "DfXygSm4jCyNCybVYYK6DwvWqjKee8pbDmJGcLWNDXjh",
    "ADuUkR4vqLUMWXxW9gh6D6L8pMSawimctcNZ5pGwDcEt",
    "DttWaMuVvTiduZRnguLF7jNxTgiMBZ1hyAumKUiL2KRL",
    "3AVi9Tg9Uo68tJfuvoKvqKNWKkC5wPdSSdeBnizKZ6jT",
)
_MOST_COMPUTE_UNITS = 1_400_000
_TRANSFER = struct.pack("<I", 2)
_CLOSE_ACCOUNT, _SYNC_NATIVE = b"\x09", b"\x11"
_TOKEN_OFFENCES = {3: "an extra transfer", 12: "an extra transfer", 6: "an authority change"}
_TOKEN_OFFENCES |= {4: "a delegate approval", 13: "a delegate approval"}


@dataclass(frozen=True)
class Instruction:
    program: str
    accounts: Sequence[str]
    data: bytes


@dataclass(frozen=True)
class Route:
    """Where a route instruction keeps its amounts, and the places of its accounts."""

    amounts_at: int
    authority: int
    source: int
    destination: int
    mints: int
    other_destination: int | None = None
    fee_accounts: tuple[int, ...] = ()


@dataclass(frozen=True)
class Swap:
    """What the route instruction says that it will do."""

    source: str
    quoted: int
    fee_bps: int
    fee_accounts: Sequence[str]
    """Where Jupiter's share goes, if it is taken from what the wallet receives."""


# The first eight bytes of each instruction in the Jupiter program's interface.
_ROUTE_V2, _SHARED_ACCOUNTS_ROUTE_V2 = bytes.fromhex("bb64facc31c4af14"), bytes.fromhex("d19853937cfed8e9")
_OPEN_ACCOUNT, _UNWRAP = bytes.fromhex("5368c096b4479cc6"), bytes.fromhex("cb816785c57d6b56")
_OPEN_TEMPORARY = bytes.fromhex("93f17b64f484ae76")
_ROUTES = {
    _ROUTE_V2: Route(8, authority=0, source=1, destination=2, mints=3, other_destination=7, fee_accounts=(10, 11)),
    _SHARED_ACCOUNTS_ROUTE_V2: Route(9, authority=1, source=2, destination=5, mints=6),
}


def _offence(what: str) -> Refused:
    return Refused(f"the order holds {what}")


@dataclass
class Inspection:
    """Reads a transaction's top-level instructions against the approved terms."""

    terms: Terms
    slippage_bps: int
    rent: int
    """The most that may go into Jupiter's temporary account beyond the amount. It comes back at the closing."""
    swaps: list[Swap] = field(default_factory=list)
    _units: int = _MOST_COMPUTE_UNITS
    _unit_price: int = 0
    _tips: int = 0
    _wrapped: int = 0
    _temporary_is_open: bool = False

    def fee(self, instructions: Sequence[Instruction]) -> int:
        """The base fee, priority fee and tips in lamports, if every instruction passes."""
        readers = {COMPUTE_BUDGET: self._budget, SYSTEM: self._system, JUPITER: self._jupiter}
        readers |= {ASSOCIATED_TOKEN: self._associated, **dict.fromkeys(TOKEN_PROGRAMS, self._token)}
        try:
            for instruction in instructions:
                if instruction.program not in readers:
                    raise _offence("a call to a program that is not allowed")
                readers[instruction.program](instruction)
        except (IndexError, struct.error):
            raise _offence("an instruction that is cut short") from None
        if len(self.swaps) != 1:
            raise _offence("more than one swap" if self.swaps else "no swap")
        if self._temporary_is_open:
            raise _offence("a temporary account that is never closed")
        return SIGNATURE_FEE + -(-self._units * self._unit_price // 1_000_000) + self._tips

    @property
    def _temporary(self) -> str:
        """Where Jupiter may keep the wallet's wrapped SOL for the length of one transaction."""
        seeds = [b"token_account", *(bytes(Pubkey.from_string(each)) for each in (self.terms.book, SOL))]
        return str(Pubkey.find_program_address(seeds, Pubkey.from_string(JUPITER))[0])

    def _own(self, mint: str) -> list[str]:
        wallet, token = Pubkey.from_string(self.terms.book), Pubkey.from_string(mint)
        own = [str(get_associated_token_address(wallet, token, Pubkey.from_string(each))) for each in TOKEN_PROGRAMS]
        return [*own, self._temporary] if mint == SOL else own

    def _budget(self, instruction: Instruction) -> None:
        match instruction.data[0]:
            case 2:
                self._units = min(struct.unpack_from("<I", instruction.data, 1)[0], _MOST_COMPUTE_UNITS)
            case 3:
                (self._unit_price,) = struct.unpack_from("<Q", instruction.data, 1)
            case 1 | 4:  # the sizes of the heap and of the loaded data
                pass
            case _:
                raise _offence("an unknown compute budget instruction")

    def _system(self, instruction: Instruction) -> None:
        if not instruction.data.startswith(_TRANSFER):
            raise _offence("a durable nonce, a reassignment or another change to an account")
        (amount,), recipient = struct.unpack_from("<Q", instruction.data, 4), instruction.accounts[1]
        if recipient in JITO_TIPS:
            self._tips += amount
            return
        self._wrapped += amount
        self._temporary_is_open |= (is_temporary := recipient == self._temporary)
        most = (self.terms.amount if self.terms.buying else 0) + (self.rent if is_temporary else 0)
        if recipient not in self._own(SOL) or self._wrapped > most:
            raise _offence("an extra transfer")

    def _associated(self, instruction: Instruction) -> None:
        if instruction.data not in (b"", b"\x00", b"\x01"):
            raise _offence("an unknown token account instruction")
        self._opening(instruction)

    def _opening(self, instruction: Instruction) -> None:
        if instruction.accounts[2] != self.terms.book:
            raise _offence("a token account for somebody else")

    def _closing(self, instruction: Instruction) -> None:
        if instruction.accounts[0] not in self._own(SOL) or instruction.accounts[1] != self.terms.book:
            raise _offence("the closing of an account, other than to unwrap the wallet's SOL")
        self._temporary_is_open &= instruction.accounts[0] != self._temporary

    def _token(self, instruction: Instruction) -> None:
        if instruction.data == _CLOSE_ACCOUNT:
            self._closing(instruction)
        elif instruction.data != _SYNC_NATIVE:
            raise _offence(_TOKEN_OFFENCES.get(instruction.data[0], "a token instruction that a swap does not need"))

    def _jupiter(self, instruction: Instruction) -> None:
        name = instruction.data[:8]
        if name == _OPEN_ACCOUNT:
            self._opening(instruction)
        elif name == _OPEN_TEMPORARY:
            if [*instruction.accounts[:3]] != [self._temporary, self.terms.book, SOL]:
                raise _offence("a temporary account that is not for the wallet's SOL")
            self._temporary_is_open = True
        elif name == _UNWRAP:
            self._closing(instruction)
        elif name in _ROUTES:
            self._route(instruction, _ROUTES[name])
        else:
            raise _offence("a Jupiter instruction that is not known")

    def _route(self, instruction: Instruction, route: Route) -> None:
        """Checks the route's figures, which bind the program on the chain. A simulation shows only one moment."""
        terms, accounts = self.terms, instruction.accounts
        amount, quoted, slippage_bps, fee_bps = struct.unpack_from("<QQHH", instruction.data, route.amounts_at)
        fee_accounts = [accounts[place] for place in route.fee_accounts if place < len(accounts)]
        self.swaps.append(Swap(accounts[route.source], quoted, fee_bps, fee_accounts))
        self._temporary_is_open |= self._temporary in accounts
        if (accounts[route.mints], accounts[route.mints + 1]) != (terms.gives, terms.gets):
            raise _offence("a swap of another mint")
        if accounts[route.authority] != terms.book or accounts[route.source] not in self._own(terms.gives):
            raise _offence("a swap from another account")
        other = accounts[route.other_destination] if route.other_destination else JUPITER
        if accounts[route.destination] not in self._own(terms.gets) or other not in (JUPITER, *self._own(terms.gets)):
            raise _offence("a swap that pays somebody else")
        if amount > terms.amount:
            raise _offence("a swap of more than the approved amount")
        if slippage_bps > self.slippage_bps or less_slippage(quoted, slippage_bps) < terms.minimum:
            raise _offence("a swap that allows too much slippage, or less than the minimum")
        if fee_bps > MOST_SERVICE_FEE_BPS:
            raise _offence(f"a fee above {MOST_SERVICE_FEE_BPS} basis points")
