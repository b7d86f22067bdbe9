"""Reduces a text to the stems by which it is found and compared."""

import hashlib
import re
import struct
import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from greenroom.core.text import one_line, words

_FILLER = frozenset("a an the really very just quite so also too actually truly please".split())
_NEGATIONS = frozenset("no not never nor none nobody nothing neither cannot without t hardly unless".split())
_COMMON = _FILLER | frozenset(
    """
    about after again all am and any are as at be because been before being both but by can could d did do does
    doing don during each for from had has have having he her here hers herself him himself his how i if in into
    is it its itself ll m me more most my myself no not now of on only or other our ours out over own re s same
    she should some such t than that their theirs them themselves then there these they this those through to
    up us ve was we were what when where which while who whom whose why will with would you your yours yourself
    """.split()
)
_NEAR = 0.8
_SPEAKER = re.compile(r"(?:.{0,60}?[\s\])])??@?([^\W\d][\w.@-]{0,60})(?: \([^)]{0,60}\))?(?::| said,) ")
_UNSPACED = re.compile("[\u3041-\u30ff\u3400-\u9fff]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


@cache
def _stemmer() -> Any:
    from py_rust_stemmers import SnowballStemmer  # type: ignore[import-untyped]

    return SnowballStemmer("english")


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return str(_stemmer().stem_word(word))


def _in_pairs(run: re.Match[str]) -> str:
    """Chinese and Japanese mark no words, so each two neighbours stand for one."""
    return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "


def terms(text: str) -> list[int]:
    """A number for each word that says something, the same for all its inflections."""
    spaced = _UNSPACED.sub(_in_pairs, text)
    return [zlib.crc32(_stem(word[:40]).encode()) for word in words(spaced) if word not in _COMMON]


def packed(numbers: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def unpacked(stored: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(stored) // 4}I", stored)


def gist(text: str) -> list[str]:
    """What is left without case, punctuation and filler. Order counts: who did what to whom."""
    return [word for word in words(text) if word not in _FILLER] or [text]


def fingerprint(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(" ".join(gist(text)).encode(), digest_size=8).digest(), signed=True)


def covers(fuller: str, shorter: str) -> bool:
    """Whether one text says all that another does and little more, so that it can stand for both."""
    long, short = gist(fuller), gist(shorter)
    if len(short) < _NEAR * len(long) or sum(w in _NEGATIONS for w in long) != sum(w in _NEGATIONS for w in short):
        return False
    rest = iter(long)
    return all(word in rest for word in short)


def speaker(text: str) -> str:
    """The name in a turn such as `Ada: hello`, which a date may precede."""
    found = _SPEAKER.match(text)
    return found[1] if found else ""


def excerpt(text: str, about: str, length: int) -> str:
    """One line of a long text, from the sentence that has most to do with another text."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    wanted, sentences = set(terms(about)), _SENTENCE_END.split(text)
    start = max(range(len(sentences)), key=lambda at: len(wanted.intersection(terms(sentences[at]))))
    return one_line(" ".join(sentences[start:]), length)
