"""Amounts are integers in a token's base units. They become decimals only to be shown."""

from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator

from greenroom.core import base58

SOL = "So11111111111111111111111111111111111111112"
USDC = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v"
SOL_DECIMALS = 9
WHOLE_BPS = 10_000
SIGNATURE_FEE = 5_000


def _address(text: str) -> str:
    if len(base58.decode(text)) != 32:
        raise ValueError("expected an address of 32 to 44 base58 characters. A token goes by its mint, not its symbol")
    return text


Address = Annotated[str, AfterValidator(_address)]


def lamports(sol: Decimal) -> int:
    return int(sol.scaleb(SOL_DECIMALS))


def less_slippage(amount: int, bps: int) -> int:
    return amount * (WHOLE_BPS - bps) // WHOLE_BPS


def exact(amount: int, decimals: int) -> str:
    return f"{Decimal(amount).scaleb(-decimals).normalize():,f}"


def rounded(amount: int, decimals: int) -> str:
    """A number to four significant digits, but with every digit of its whole part."""
    return exact(round(amount, -min(max(len(str(abs(amount))) - 4, 0), decimals)), decimals)


def in_sol(amount: int, *, signed: bool = False) -> str:
    return f"{'+' if signed and amount > 0 else ''}{rounded(amount, SOL_DECIMALS)} SOL"


def short(address: str) -> str:
    return f"{address[:4]}…{address[-4:]}"
