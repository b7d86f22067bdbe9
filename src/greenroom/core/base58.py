"""Base58, and the two ways in which a wallet's key is written. Both the redactor and an integration need them."""

from pydantic_core import from_json

_DIGITS = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_LONGEST = 1000
_KEYPAIR_BYTES = 64


def encode(raw: bytes) -> str:
    number, digits = int.from_bytes(raw), ""
    while number:
        number, digit = divmod(number, 58)
        digits = _DIGITS[digit] + digits
    return "1" * (len(raw) - len(raw.lstrip(b"\0"))) + digits


def decode(text: str) -> bytes:
    """Empty for anything that is not base58."""
    if len(text) > _LONGEST or not set(text) <= set(_DIGITS):
        return b""
    number = 0
    for digit in text:
        number = number * 58 + _DIGITS.index(digit)
    return bytes(len(text) - len(text.lstrip("1"))) + number.to_bytes((number.bit_length() + 7) // 8)


def keypair_bytes(text: str) -> bytes | None:
    """From base58 or a JSON list of numbers: 32 secret bytes, then the 32 of the address."""
    text = text.strip()
    try:
        raw = bytes(from_json(text)) if text.startswith("[") else decode(text)
    except (ValueError, TypeError):
        return None
    return raw if len(raw) == _KEYPAIR_BYTES else None
