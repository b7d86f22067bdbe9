"""Cuts an owner's notes into passages, and finds those that bear on a subject."""

import heapq
import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from greenroom.core.keywords import stems
from greenroom.core.sentences import sentences
from greenroom.core.text import one_line
from greenroom.models.likeness import Likeness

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


def passages_of(notes: str) -> Iterator[Passage]:
    """Whole sentences where they fit. A passage stays within its paragraph."""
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


class Index:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, passage in enumerate(passages):
            for stem in set(stems(f"{passage.heading} {passage.text}")):
                self._holders[stem].append(number)

    async def search(self, query: str, likeness: Likeness, most: int) -> list[Passage]:
        """The best first. Rare words count for most, and a passage that is only faintly related is left out."""
        terms = dict.fromkeys(stems(query))
        weights: dict[int, float] = defaultdict(float)
        shared = Counter[int]()
        for holders in (self._holders[stem] for stem in terms if stem in self._holders):
            rarity = math.log(1 + len(self.passages) / len(holders))
            shared.update(holders)
            for number in holders:
                weights[number] += rarity
        numbers = [*range(len(self.passages))]
        if len(numbers) > _MOST_EMBEDDED:
            numbers = heapq.nlargest(_CANDIDATES, weights, key=weights.__getitem__)
        texts = [f"{self.passages[number].heading}: {self.passages[number].text}" for number in numbers]
        rows = await likeness.between(texts, [query[:400]])
        heaviest = max(weights.values(), default=1.0)
        scores = {}
        for position, number in enumerate(numbers):
            cosine = rows[position][0] if rows else 0.0
            # Chance alone gives a long post two words in common with any passage, so meaning has a say.
            has_words = shared[number] >= min(_LEAST_SHARED_WORDS, max(len(terms) - 1, 1))
            if cosine >= _LEAST_COSINE or (has_words and (not rows or cosine >= _LEAST_COSINE / 2)):
                scores[number] = cosine + 0.3 * weights.get(number, 0) / heaviest
        return [self.passages[number] for number in heapq.nlargest(most, scores, key=scores.__getitem__)]
