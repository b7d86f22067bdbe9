"""The Character Card within a PNG. The picture itself is never decoded."""

import base64
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from PIL.PngImagePlugin import ChunkStream

from greenroom.character.unvalidated import MAX_NESTING
from greenroom.compat.commented_json import too_deep_at
from greenroom.compat.history.reading import MAX_JSON_BYTES, loose_json
from greenroom.core.errors import GreenroomError

MAX_PNG_BYTES = 50_000_000
MAX_CHUNKS = 100_000
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_KEYWORDS = (b"ccv3", b"chara")
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")


def _text_chunks(file: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each text chunk's kind and body. Pillow's own `text` would decode the picture to reach those that follow it."""
    stream, size = ChunkStream(file), os.fstat(file.fileno()).st_size
    for _ in range(MAX_CHUNKS):
        if file.tell() + 12 > size or (header := stream.read())[0] == b"IEND":
            return
        kind, start, length = header
        if (end := start + length + 4) > size:
            raise ValueError("it is cut short")
        if kind in _TEXT_CHUNKS:
            stream.crc(kind, body := file.read(length))
            yield kind, body
        file.seek(end)
    raise ValueError(f"it has more chunks than the limit of {MAX_CHUNKS:,}")


def _text(kind: bytes, body: bytes) -> bytes:
    """A chunk's text, from what follows its keyword. In iTXt two flags and two more fields come first."""
    text = {b"tEXt": body, b"zTXt": body[1:]}[kind] if kind != b"iTXt" else body[2:].split(b"\0", 2)[-1]
    if kind == b"zTXt" or (kind == b"iTXt" and body[:1] == b"\1"):
        text = zlib.decompressobj().decompress(text, MAX_JSON_BYTES + 1)
    if len(text) > MAX_JSON_BYTES:
        raise ValueError(f"its card is larger than the limit of {MAX_JSON_BYTES:,} bytes")
    return text


def _card(file: IO[bytes]) -> dict[str, Any]:
    if file.read(len(_SIGNATURE)) != _SIGNATURE:
        raise ValueError("it is not a PNG, whatever its name says")
    chunks = {}
    for kind, chunk in _text_chunks(file):
        keyword, _, body = chunk.partition(b"\0")
        chunks[keyword.lower()] = kind, body
    if not (keyword := next((each for each in _KEYWORDS if each in chunks), b"")):
        raise ValueError("it holds no Character Card. Sites that resize a picture strip the card, so get the original")
    text = base64.b64decode(_text(*chunks[keyword]) + b"==").decode("utf-8-sig")
    if too_deep_at(text) or not isinstance(card := loose_json(text), dict):
        raise ValueError(f"its card is not a JSON object, or is nested deeper than the limit of {MAX_NESTING}")
    return card


def card_in_png(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_PNG_BYTES:
            raise ValueError(f"larger than the limit of {MAX_PNG_BYTES:,} bytes")
        with path.open("rb") as file:
            return _card(file)
    except OSError as error:
        raise GreenroomError(f"{path}: {error.strerror}") from error
    except SyntaxError as error:
        raise GreenroomError(f"{path}: a chunk is damaged.") from error
    except (ValueError, zlib.error) as error:
        raise GreenroomError(f"{path}: {error}.") from error
