"""Counts and matches words in any script, also in those that put no space between them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate

from greenroom.core.patterns import lazy_pattern
from greenroom.core.text import HAN, HANGUL, KANA, SOUTH_EAST_ASIAN, runs_of, words

_LETTER = lazy_pattern(".[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b6-\u17d3]*")
_UNSPACED = lazy_pattern(f"[{HAN}{KANA}{SOUTH_EAST_ASIAN}]")
JOINING = lazy_pattern(f"[{HAN}{KANA}{SOUTH_EAST_ASIAN}{HANGUL}]")
"""Korean has spaces, but joins particles and nouns to a word."""
_PREFIXED = lazy_pattern("[\u05d0-\u05ea\u0621-\u064a]")
_PREFIXES = "[والفبكוהבלמשכ]{0,3}"
"""Arabic and Hebrew join "the", "and" and "in" to a word's front."""
_WORD = 12
_SIZES = (
    (lazy_pattern(f"[{HAN}]"), 7),
    (lazy_pattern(f"[{KANA}{SOUTH_EAST_ASIAN}]"), 4),
    (lazy_pattern(f"[{HANGUL}]"), 5),
)
"""How much a letter says, in twelfths of a word. An English letter says about two."""


def letters(word: str) -> list[str]:
    """Each with the vowel and tone marks that sit on it."""
    return _LETTER.findall(word)


def pieces(text: str) -> list[str]:
    """The words of a text or, where its script shows none, the letters."""
    if not _UNSPACED.search(text):
        return words(text)
    return [piece for word in words(text) for piece in (letters(word) if _UNSPACED.match(word) else [word])]


def _size(piece: str) -> int:
    return next(size for script, size in _SIZES if script.match(piece)) if _UNSPACED.match(piece) else _WORD


def word_count(found: Iterable[str]) -> float:
    """About how many words some `pieces` make."""
    return sum(map(_size, found)) / _WORD


def word_runs(found: list[str], length: int) -> list[tuple[str, ...]]:
    """From each of the `pieces` in turn, as many as make so many words."""
    if not _UNSPACED.search("".join(found)):
        return runs_of(found, length)
    sums = [0, *accumulate(map(_size, found))]
    ends = (bisect_left(sums, before + length * _WORD) for before in sums)
    return [tuple(found[start:end]) for start, end in enumerate(ends) if end < len(sums)]


def spelt_length(text: str) -> int:
    """About how many characters the text would take in an alphabet."""
    return len(text) + sum(len(script.findall(text)) * (size - 2) for script, size in _SIZES) // 2


def has_phrase(said: Sequence[str], phrase: Sequence[str]) -> bool:
    """Whether some words hold others in a row. Where a script joins its words, they are sought inside a run too."""
    if not phrase:
        return False
    text, first, last = f" {' '.join(said)} ", phrase[0], phrase[-1]
    if "".join(phrase).isascii():
        return f" {' '.join(phrase)} " in text
    middle = "".join(re.escape(word) + (" ?" if JOINING.match(word) else " ") for word in phrase[:-1])
    # One Korean syllable is inside a great many words.
    is_open = _UNSPACED.match(first) or (JOINING.match(first) and len(first) > 1)
    start = "" if is_open else f" {_PREFIXES}" if _PREFIXED.match(first) and len(first) > 2 else " "
    return bool(re.search(start + middle + re.escape(last) + ("" if JOINING.match(last) else " "), text))
