"""Recognises somebody's words in another text."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from greenroom.core.text import words
from greenroom.features.memory import wording

_RUN = 4


def _runs(found: list[str], length: int) -> Iterable[tuple[str, ...]]:
    return zip(*(found[start:] for start in range(length)), strict=False)


@dataclass(frozen=True)
class Echo:
    runs: frozenset[tuple[str, ...]]
    """Each few words in a row that say something, or the whole of a shorter text."""
    lengths: frozenset[int]
    terms: frozenset[int]

    @classmethod
    def of(cls, texts: Collection[str], common: Collection[int] = (), run: int = _RUN) -> "Echo":
        """Terms that are `common` point to nobody."""
        runs = {each for found in map(words, texts) for each in _runs(found, min(len(found), run))}
        terms = {term for text in texts for term in wording.terms(text)}
        telling = frozenset(each for each in runs if wording.terms(" ".join(each)))
        return cls(telling, frozenset(map(len, telling)), frozenset(terms.difference(common)))

    def is_quoted_in(self, text: str) -> bool:
        found = words(text)
        return any(not self.runs.isdisjoint(_runs(found, length)) for length in self.lengths)

    def is_heard_in(self, text: str) -> bool:
        return not self.terms.isdisjoint(wording.terms(text)) or self.is_quoted_in(text)
