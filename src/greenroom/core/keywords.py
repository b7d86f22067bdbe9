"""Matches topics to texts by their words, whatever the ending."""

import re
from collections.abc import Iterable
from functools import lru_cache

from greenroom.core.text import words

_PLURALS = "ies|es|(?<!s)s|e|y"
_NUMBER = re.compile(rf"(?<=\w{{3}})(?:{_PLURALS})$")
_ENDING = re.compile(rf"(?<=\w{{3}})(?:ings?|eds?|{_PLURALS})$")
_COMMON = frozenset(
    """a about after all also an and any are as at be because been but by can could did do does each even for from had
    has have here how i if in into is it its just like me more most my no not of on one only or other our out over s
    should so some t than that the their them then there these they this those to us very was we were what when where
    which while who why will with would you your""".split()
)
_TITLE_POINTS = 4
# Scripts that are written without spaces, so that a topic has to be sought inside a run of letters.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def without_number(word: str) -> str:
    """The same for a noun's singular and its plural."""
    return _NUMBER.sub("", word)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)


@lru_cache(maxsize=2000)  # a feed is ranked again in each session, and by each character
def stems(text: str) -> tuple[str, ...]:
    """The words that carry meaning, in order."""
    return tuple(_stem(word) for word in words(text) if word not in _COMMON)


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
