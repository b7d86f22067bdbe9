"""Base58, and the two ways in which a wallet's key is written. Both the redactor and an integration need them."""

from base58 import b58decode, b58encode
from pydantic_core import from_json

_LONGEST = 1000
_KEYPAIR_BYTES = 64


def encode(raw: bytes) -> str:
    return b58encode(raw).decode()


def decode(text: str) -> bytes:
    """The bytes, or none for anything that is not base58."""
    try:
        return b58decode(text) if len(text) <= _LONGEST and text.isalnum() else b""
    except ValueError:
        return b""


def keypair_bytes(text: str) -> bytes | None:
    """Reads a key from base58 or a JSON list of numbers: 32 secret bytes, then the 32 of the address."""
    text = text.strip()
    try:
        raw = bytes(from_json(text)) if text.startswith("[") else decode(text)
    except (ValueError, TypeError):
        return None
    return raw if len(raw) == _KEYPAIR_BYTES else None
