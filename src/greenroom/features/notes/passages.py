"""Cuts an owner's notes into passages, and finds those that bear on a subject."""

import asyncio
import heapq
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from greenroom.core.keywords import terms
from greenroom.core.sentences import sentences
from greenroom.core.text import one_line
from greenroom.models.likeness import Likeness

if TYPE_CHECKING:
    from greenroom.features.memory.search.index import Index

PASSAGE_CHARACTERS = 240
_MOST_EMBEDDED = 1000
"""Longer notes are narrowed by words first, to `_CANDIDATES` passages."""
_CANDIDATES = 50
_LEAST_COSINE = 0.3
_LEAST_SHARED_WORDS = 2
_LIST_ITEM = re.compile(r"\n[^\S\n]*[-*]\s+")


@dataclass(frozen=True)
class Passage:
    heading: str
    text: str

    def __str__(self) -> str:
        return f"{self.heading}: {self.text}"


def passages_of(notes: str) -> Iterator[Passage]:
    """Cuts notes into passages: whole sentences where they fit, and never across paragraphs."""
    heading = ""
    for block in re.split(r"\n\s*\n|^(#+ .*)$", notes, flags=re.MULTILINE):
        if not block or not (block := block.strip()):
            continue
        if re.match("#+ ", block):
            heading = one_line(block.lstrip("# "), 80)
            continue
        passage = ""
        for sentence in (each for item in _LIST_ITEM.split(block) for each in sentences(" ".join(item.split()))):
            pieces = [sentence] if len(sentence) <= PASSAGE_CHARACTERS else textwrap.wrap(sentence, PASSAGE_CHARACTERS)
            for piece in pieces:
                if passage and len(passage) + len(piece) >= PASSAGE_CHARACTERS:
                    yield Passage(heading, passage)
                    passage = ""
                passage = f"{passage} {piece}".strip()
        if passage:
            yield Passage(heading, passage)


class Library:
    """One character's notes, searched with memory's index and scoring."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts

    @cached_property
    def _passages(self) -> list[Passage]:
        return [passage for text in self.texts for passage in passages_of(text)]

    @cached_property
    def _index(self) -> "Index":
        """Built for the first step, so that commands which take none stay quick."""
        from greenroom.features.memory.search.index import Index

        return Index.of_texts([str(passage) for passage in self._passages])

    async def search(self, query: str, likeness: Likeness, most: int) -> list[Passage]:
        """The passages that bear on a query, best first. One that is only faintly related is left out."""
        from greenroom.features.memory.search import scoring

        if not (passages := await asyncio.to_thread(lambda: self._passages)):
            return []
        index, wanted = await asyncio.to_thread(lambda: self._index), [*dict.fromkeys(terms(query))]
        weights, shared = scoring.by_words(index, wanted).own, Counter(index.occurrences(wanted)[1].tolist())
        few = len(passages) <= _MOST_EMBEDDED
        numbers = range(len(passages)) if few else scoring.best_of(weights, _CANDIDATES).tolist()
        rows = await likeness.between([str(passages[number]) for number in numbers], [query[:400]])
        scores = {}
        for position, number in enumerate(numbers):
            cosine = rows[position][0] if rows else 0.0
            # Chance alone gives a long post two words in common with any passage, so meaning has a say.
            has_words = shared[number] >= min(_LEAST_SHARED_WORDS, max(len(wanted) - 1, 1))
            if cosine >= _LEAST_COSINE or (has_words and (not rows or cosine >= _LEAST_COSINE / 2)):
                scores[number] = cosine + 0.3 * weights[number]
        return [passages[number] for number in heapq.nlargest(most, scores, key=scores.__getitem__)]
