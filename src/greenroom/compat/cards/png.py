"""The Character Card within a PNG. The picture itself is never decoded."""

import base64
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from greenroom.character.unvalidated import MAX_NESTING
from greenroom.compat.history.reading import MAX_JSON_BYTES, loose_json
from greenroom.core.errors import GreenroomError

MAX_PNG_BYTES = 50_000_000
MAX_CHUNKS = 100_000
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_KEYWORDS = (b"ccv3", b"chara")
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")


def _text_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = len(_SIGNATURE)
    for _ in range(MAX_CHUNKS):
        if at + 12 > len(data):
            return
        length, kind = struct.unpack_from(">I4s", data, at)
        if (end := at + 8 + length) + 4 > len(data):
            raise ValueError("it is cut short")
        if kind == b"IEND":
            return
        if kind in _TEXT_CHUNKS:
            if zlib.crc32(data[at + 4 : end]) != int.from_bytes(data[end : end + 4]):
                raise ValueError("a text chunk is damaged")
            yield kind, data[at + 8 : end]
        at = end + 4
    raise ValueError(f"it has more chunks than the limit of {MAX_CHUNKS:,}")


def _text(kind: bytes, body: bytes) -> bytes:
    """`body` follows the keyword. iTXt has two flags, a language and a translated keyword before its text."""
    text = {b"tEXt": body, b"zTXt": body[1:]}[kind] if kind != b"iTXt" else body[2:].split(b"\0", 2)[-1]
    if kind == b"zTXt" or (kind == b"iTXt" and body[:1] == b"\1"):
        text = zlib.decompressobj().decompress(text, MAX_JSON_BYTES + 1)
    if len(text) > MAX_JSON_BYTES:
        raise ValueError(f"its card is larger than the limit of {MAX_JSON_BYTES:,} bytes")
    return text


def _nests_deeper(value: Any, levels: int) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return items is not None and (levels == 0 or any(_nests_deeper(item, levels - 1) for item in items))


def _card(data: bytes) -> dict[str, Any]:
    if not data.startswith(_SIGNATURE):
        raise ValueError("it is not a PNG, whatever its name says")
    chunks = {}
    for kind, chunk in _text_chunks(data):
        keyword, _, body = chunk.partition(b"\0")
        chunks[keyword.lower()] = kind, body
    if not (keyword := next((each for each in _KEYWORDS if each in chunks), b"")):
        raise ValueError("it holds no Character Card. Sites that resize a picture strip the card, so get the original")
    card = loose_json(base64.b64decode(_text(*chunks[keyword]) + b"==").decode("utf-8-sig"))
    if not isinstance(card, dict) or _nests_deeper(card, MAX_NESTING):
        raise ValueError(f"its card is not a JSON object, or is nested deeper than the limit of {MAX_NESTING}")
    return card


def card_in_png(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_PNG_BYTES:
            raise ValueError(f"larger than the limit of {MAX_PNG_BYTES:,} bytes")
        return _card(path.read_bytes())
    except OSError as error:
        raise GreenroomError(f"{path}: {error.strerror}") from error
    except (ValueError, zlib.error) as error:
        raise GreenroomError(f"{path}: {error}.") from error
