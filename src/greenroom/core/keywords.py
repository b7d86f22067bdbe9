"""Matches topics to texts by their words, whatever the ending."""

import re
import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from greenroom.core.text import words

_COMMON = frozenset(
    """a about actually after again all also am an and any are as at be because been before being both but by can could
    d did do does doing don during each for from had has have having he her here hers herself him himself his how i
    if in into is it its itself just ll m me more most my myself no not now of on only or other our ours out over own
    please quite re really s same she should so some such t than that the their theirs them themselves then there these
    they this those through to too truly up us ve very was we were what when where which while who whom whose why will
    with would you your yours yourself""".split()
)
_TITLE_POINTS = 4
_CHINESE_OR_JAPANESE = re.compile("[\u3041-\u30ff\u3400-\u9fff]+")
# Scripts that are written without spaces, so that a topic has to be sought inside a run of letters.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


@cache
def _stemmer() -> Any:
    from py_rust_stemmers import SnowballStemmer  # type: ignore[import-untyped]

    return SnowballStemmer("english")


@lru_cache(maxsize=30_000)
def stem(word: str) -> str:
    """The same for all of a word's inflections. Memories are stored under these."""
    return str(_stemmer().stem_word(word))


def telling_words(text: str) -> list[str]:
    """The words that carry meaning, in order."""
    return [word for word in words(text) if word not in _COMMON]


@lru_cache(maxsize=2000)  # a feed is ranked again in each session, and by each character
def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, telling_words(text)))


class Keywords:
    def __init__(self, topics: Iterable[str]) -> None:
        self._topics = [terms for topic in topics if (terms := stems(topic))]

    def points(self, title: str, text: str = "") -> float:
        """Four for each topic in the title, and up to two for one in the text. Scattered words count half."""
        head, body = (f" {' '.join(stems(part))} " for part in (title, text))
        total = 0.0
        for terms in self._topics:
            phrase = " ".join(terms)
            phrase = phrase if _UNSPACED.search(phrase) else f" {phrase} "
            if phrase in head:
                total += _TITLE_POINTS
            elif count := body.count(phrase):
                total += min(count, 2)
            elif all(f" {term} " in head or f" {term} " in body for term in terms):
                total += 0.5
        return total


def _in_pairs(run: re.Match[str]) -> str:
    """Chinese and Japanese mark no words, so each two neighbours stand for one."""
    return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "


def terms(text: str) -> list[int]:
    """A number for each word that says something, the same for all its inflections."""
    spaced = _CHINESE_OR_JAPANESE.sub(_in_pairs, text)
    return [zlib.crc32(stem(word[:40]).encode()) for word in telling_words(spaced)]
