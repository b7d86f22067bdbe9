"""Reads the small text files that owners write."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from greenroom.core.errors import GreenroomError
from greenroom.core.patterns import lazy_pattern

MAX_FILE_BYTES = 256_000
_CURLY_QUOTES = lazy_pattern(r"[“„]([^“”]+)[”“]|‘([^‘]+)’")
_BEFORE_ITEM = lazy_pattern(r"\s*+[\[,]\s*+")
_OPENING_FENCE = lazy_pattern(r"\s*+(`{3,}+|~{3,}+)[^`\n]{0,80}\n")


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise GreenroomError(f"{path}: larger than the limit of {max_bytes:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise GreenroomError(f"{path}: not UTF-8 text. Save it again with the UTF-8 encoding.") from error
    except OSError as error:
        raise GreenroomError(f"{path}: {error.strerror}") from error
    if "\0" in text:
        raise GreenroomError(f"{path}: not UTF-8 text. Save it again with the UTF-8 encoding.")
    return text


def uncurled(value: str) -> str:
    """Without the quotes round a value, if a word processor has curled them."""
    return quoted[1] or quoted[2] if (quoted := _CURLY_QUOTES.fullmatch(value)) else value


def unfenced(text: str) -> str:
    """Spaces in place of the Markdown fence round a pasted file, or round its front matter, so that nothing moves."""
    if not (opening := _OPENING_FENCE.match(text)):
        return text
    rest = text[opening.end() :]
    if fences := [*re.finditer(rf"(?m)^[ \t]*{opening[1]}(.*)$", rest)]:
        inside, after = rest[: fences[0].start()].strip(), rest[fences[0].end() :].strip()
        may_be_whole = not rest[fences[-1].end() :].strip() and "ml" not in opening[0]
        if inside.startswith("---") and inside.endswith("\n---") and not may_be_whole:
            fences = fences[:1]
        elif after and not fences[0][1].strip() and not inside.startswith(("---", "{")):
            return text  # it merely begins with a block of code
    if len(fences) % 2:
        rest = rest[: fences[-1].start()] + " " * len(fences[-1][0]) + rest[fences[-1].end() :]
    return re.sub(r"[^\n]", " ", opening[0]) + rest


def numbered_lines(path: Path, max_bytes: int) -> Iterator[tuple[int, str]]:
    """Those that are not blank. Only a line feed ends one, since JSON may hold the other line breaks."""
    lines = enumerate(read_text(path, max_bytes).split("\n"), 1)
    return ((number, line) for number, line in lines if line.strip())


def _items(array: str) -> Iterator[tuple[int, str]]:
    decoder, line, place = json.JSONDecoder(), 1, 0
    while (gap := _BEFORE_ITEM.match(array, place)) and array[gap.end()] != "]":
        item, end = decoder.raw_decode(array, gap.end())
        line += gap[0].count("\n")
        yield line, item if isinstance(item, str) else array[gap.end() : end]
        line, place = line + array.count("\n", gap.end(), end), end


def numbered_records(path: Path, max_bytes: int) -> Iterable[tuple[int, str]]:
    """The records of JSON Lines, or of one JSON array, with the line on which each starts."""
    if (text := unfenced(read_text(path, max_bytes))).lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            json.loads(text)
            return [*_items(text)]
    lines = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    records = ((number, line) for number, line in lines if line and not line.startswith("//"))
    return ((number, line.removesuffix(",") if line[0] == "{" else line) for number, line in records)
