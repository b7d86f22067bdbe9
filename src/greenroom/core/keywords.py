"""Matches topics to texts by their words, whatever the ending."""

import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise

from greenroom.core.patterns import lazy_pattern
from greenroom.core.scripts import JOINING, letters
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
# Japanese writes its grammar in hiragana, so a change of script is where most of its words end.
_ONE_SCRIPT = lazy_pattern("[\u3041-\u309f]+|[\u30a1-\u30ff]+|[^\u3041-\u30ff]+")
_COMMON_JOINED = lazy_pattern(
    "[为為]?什[么麼]|怎[么麼][样樣办辦]?|怎[样樣]|如何|哪[里裡儿个些]|多少|[请請][问問]|可以|是否|[吗嗎呢吧]"
    "|ですか?|ますか?|ください|อย่างไร|อะไร|ครับ|어떻게|무엇"
)
_PARTICLE = lazy_pattern("[\u3041-\u309f]{1,2}")


@lru_cache(maxsize=30_000)
def stem(word: str) -> str:
    """The same for all of a word's inflections. Memories are stored under these."""
    from snowballstemmer.english_stemmer import EnglishStemmer  # type: ignore[import-untyped]

    return str(EnglishStemmer().stemWord(word))  # a new one each time, since threads cannot share one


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
            phrase = phrase if JOINING.search(phrase) else f" {phrase} "
            if phrase in head:
                total += _TITLE_POINTS
            elif count := body.count(phrase):
                total += min(count, 2)
            elif all(f" {term} " in head or f" {term} " in body for term in terms):
                total += 0.5
        return total


def _parts(word: str) -> Iterator[str]:
    """Where a script joins its words, each two neighbouring letters stand for one."""
    if not JOINING.match(word):
        yield stem(word[:40])
        return
    for run in (runs := [run for part in _COMMON_JOINED.split(word) for run in _ONE_SCRIPT.findall(part)]):
        if len(runs) == 1 or not _PARTICLE.fullmatch(run):
            yield from [*map("".join, pairwise(letters(run)))] or [run]


def terms(text: str) -> list[int]:
    """A number for each word that says something, the same for all its inflections."""
    found = telling_words(text)
    parts = (stem(word[:40]) for word in found) if text.isascii() else chain.from_iterable(map(_parts, found))
    return [zlib.crc32(part.encode()) for part in parts]
