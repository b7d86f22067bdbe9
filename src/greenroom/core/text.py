"""Small measures of text that several layers share."""

import unicodedata
from collections.abc import Callable, Mapping
from typing import Any, Literal

from greenroom.core.patterns import lazy_pattern

# The letters of the scripts that join their words, as ranges for a pattern.
HAN = "\u3005\u3400-\u9fff\U00020000-\U0003134f"
KANA = "\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff"
HANGUL = "\uac00-\ud7a3"
SOUTH_EAST_ASIAN = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"
"""Thai, Lao, Burmese and Khmer."""
_JOINED = HAN + KANA + HANGUL + SOUTH_EAST_ASIAN
_VOWEL_MARKS = "\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0df3"  # Hebrew, Arabic and Indian: no part of \w
_WORD = lazy_pattern(rf"[{_JOINED}]+|(?:[^\W{_JOINED}]|[{_VOWEL_MARKS}])++")
_ASCII_WORD = lazy_pattern(r"\w+")
_ACCENTED = lazy_pattern(r"[\x00-\x7f]?[^\x00-\x7f]{1,200}")
_CONTROL = lazy_pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Unicode normalisation, a stretch at a time, since Python sorts a run of accents in quadratic time."""
    return text if text.isascii() else _ACCENTED.sub(lambda stretch: unicodedata.normalize(form, stretch[0]), text)


def words(text: str) -> list[str]:
    """In lower case. Where a script shows no words, a whole run of its letters is one: see `core.scripts`."""
    return (_ASCII_WORD if text.isascii() else _WORD).findall(normalized("NFKC", text).casefold())


def runs_of(tokens: list[str], length: int) -> list[tuple[str, ...]]:
    """Each so many words in a row."""
    return [*zip(*(tokens[start:] for start in range(length)), strict=False)]


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"


def ends(text: str, length: int) -> str:
    """A long text's start and end, where its point and its question are."""
    return text if len(text) <= length else f"{text[: length * 3 // 4]} […] {text[-length // 4 :]}"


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
