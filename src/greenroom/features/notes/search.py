"""Searches documents with memory's index and scoring. A section's pieces are to it what turns are to an episode.

The weights were fitted on the manuals that `benchmarks/manuals.py` lists for tuning.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from greenroom.features.memory.search import scoring
from greenroom.features.memory.search.index import Index
from greenroom.features.memory.search.scoring import Positions, Scores
from greenroom.features.memory.search.vectors import cosines, signs_of
from greenroom.features.notes.documents import terms_of
from greenroom.features.notes.files import File
from greenroom.features.notes.indexing import Indexed
from greenroom.features.notes.passages import Passage, Shape

_SHORTLIST, _MOST_HITS, _WITH_SYNOPSIS, _PIECES_FOR_WORDS = 200, 24, 5, 3
_NEIGHBOURS = np.c_[-1:2]
# In points of cosine.
_WORDS, _SURE_OVERLAP = 0.22, 0.3
_PASSAGE, _SECTION, _LED_UP_TO, _NAMES, _OPENING = 0.5, 0.4, 0.6, 0.07, 0.06
_SHAPES = np.array([0, 0.08, 0.25, 0.2, 0.05], np.float32)
"""By `Shape`. The middle of a long example seldom answers anything."""
_SPREAD = 0.7
"""A piece that is this far behind the best has a score of 1/e."""
_SYNOPSIS = 0.9
Section = tuple[str, ...]


@dataclass(frozen=True)
class Hit:
    file: File
    number: int
    """The passage's, within its file."""
    passage: Passage
    pieces: Mapping[int, float]
    """Those that matched, best first, each with its share of the score."""
    score: float
    cosine: float | None
    """That of its closest piece. None without an embedding model."""
    shared: int
    """The most of the query's words that one of its best pieces has."""
    overlap: float
    """Their share of the query, by weight."""

    @property
    def section(self) -> Section:
        return (self.file.name, self.passage.anchor, *self.passage.headings)


def _best_among(groups: Positions, scores: Scores) -> Scores:
    """For each score, the best of its group. A group's members stand together."""
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))
    return np.repeat(np.maximum.reduceat(scores, firsts), np.diff(firsts, append=len(groups)))


class Corpus:
    """Some documents under one index."""

    def __init__(self, indexed: Sequence[Indexed]) -> None:
        self._indexed = [each for each in indexed if len(each.document.table)]
        tables = [each.document.table for each in self._indexed]
        self._documents = {each.file: each.document for each in self._indexed}
        self.is_embedded = not any(len(each.unembedded) for each in indexed)
        self.passages = sum(int(table["passage"][-1]) + 1 for table in tables)
        if not tables:
            return
        self._firsts = np.cumsum([0, *map(len, tables[:-1])])
        self._terms = np.frombuffer(b"".join(each.document.terms for each in self._indexed), "<u4")
        lengths = np.concatenate([table["length"] for table in tables])
        self._starts = np.r_[0, lengths.cumsum(dtype=np.int64)]
        self._passage, self._section = (
            np.concatenate([table[name] + first for table, first in zip(tables, self._firsts, strict=True)])
            for name in ("passage", "section")
        )
        self._names, self._shape = (np.concatenate([table[name] for table in tables]) for name in ("names", "shape"))
        self._vectors = np.concatenate([each.vectors for each in self._indexed])
        self._index = Index.of_texts(self._terms, lengths, self._section, self._vectors if self.is_embedded else None)

    def search(self, text: str, vector: Scores | None) -> list[Hit]:
        """The passages that match, best first."""
        if not self.passages:
            return []
        index, wanted = self._index, [*dict.fromkeys(terms_of(text))]
        weights = dict(zip(wanted, index.rarity(wanted)[0].tolist(), strict=True))
        words = scoring.by_words(index, wanted)
        found = scoring.best_of(words.with_neighbours, _SHORTLIST)
        if vector is not None:
            found = np.union1d(found, scoring.best_of(index.likeness(signs_of(vector)) + 2, _SHORTLIST))
        if not len(found):
            return []
        found = np.unique((found + _NEIGHBOURS).clip(0, len(index) - 1))
        match, likeness = _WORDS * words.with_neighbours[found], None
        if vector is not None:
            # Scores are relative to the best. Where that has only a common word of the question, words count less.
            known = min(self._overlap(int(words.own.argmax()), weights)[1] / _SURE_OVERLAP, 1)
            likeness = cosines([self._vectors[found].tobytes()], vector)
            match = known * match + likeness
        promise = self._promise(found, match)
        scores = np.exp((promise - promise.max()) / _SPREAD)
        by_passage: dict[int, list[int]] = {}
        for at in np.argsort(-scores, kind="stable").tolist():
            by_passage.setdefault(int(self._passage[found[at]]), []).append(at)
        hits = []
        for matches in [*by_passage.values()][:_MOST_HITS]:
            cosine = None if likeness is None else float(likeness[matches].max())
            pieces = dict(zip(found[matches].tolist(), scores[matches].tolist(), strict=True))
            hits.append(self._hit(pieces, cosine, weights))
        return sorted((*hits, *self._synopses(hits[:_WITH_SYNOPSIS])), key=lambda hit: -hit.score)

    def _promise(self, positions: Positions, match: Scores) -> Scores:
        """How likely each piece is to hold the answer.

        A question is like the words that describe its answer. The answer itself, a command or a setting, stands
        beside them and is like no question.
        """
        section, shape = self._section[positions], self._shape[positions]
        follows = (np.diff(positions, prepend=-2) == 1) & (section == np.roll(section, 1))
        is_led_up_to = follows & np.isin(shape, (Shape.WHOLE_CODE, Shape.START_OF_CODE))
        opens = (positions == 0) | (section != self._section[positions - 1])
        promise: Scores = (
            match
            + _PASSAGE * _best_among(self._passage[positions], match)
            + _SECTION * _best_among(section, match)
            + _LED_UP_TO * is_led_up_to * np.maximum(np.roll(match, 1) - match, 0)
            + _SHAPES[shape]
            + _NAMES * np.log1p(self._names[positions], dtype=np.float32)
            + _OPENING * opens
        )
        return promise

    def _synopses(self, hits: Sequence[Hit]) -> Iterator[Hit]:
        """A command's description often never gives the command."""
        for hit in hits:
            if (number := (document := self._documents[hit.file]).synopsis) is not None:
                yield replace(
                    hit, number=number, passage=document.passage(number), pieces={0: 1}, score=_SYNOPSIS * hit.score
                )

    def _overlap(self, position: int, weights: Mapping[int, float]) -> tuple[int, float]:
        own = self._terms[self._starts[position] : self._starts[position + 1]].tolist()
        shared = [weights[term] for term in weights.keys() & own]
        return len(shared), sum(shared) / max(sum(weights.values()), 1e-9)

    def _hit(self, scores: Mapping[int, float], cosine: float | None, weights: Mapping[int, float]) -> Hit:
        """From the scores of one passage's pieces, by position and best first."""
        place = int(self._firsts.searchsorted(best := next(iter(scores)), side="right")) - 1
        indexed, first = self._indexed[place], int(self._passage.searchsorted(self._passage[best]))
        passage = indexed.document.passage(number := int(self._passage[best] - self._firsts[place]))
        shared, overlap = max(self._overlap(position, weights) for position in islice(scores, _PIECES_FOR_WORDS))
        pieces = {position - first: score / scores[best] for position, score in scores.items()}
        return Hit(indexed.file, number, passage, pieces, scores[best], cosine, shared, overlap)
