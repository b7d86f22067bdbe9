"""Small measures of text that several layers share."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

_WORD = re.compile(r"\w+")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"


def one_line(text: str, length: int) -> str:
    return clip(" ".join(text.split()), length)


def printable(text: str) -> str:
    """Drops what could steer a terminal, reorder what an owner reads, or fail to encode."""
    return _CONTROL.sub("", text)


def estimate_tokens(text: str) -> int:
    """Errs high for English, as budgets need."""
    return len(text.encode(errors="replace")) * 2 // 7 + 1


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """Changes every string in a JSON value."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Mapping):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(item, change) for item in value]
    return value
