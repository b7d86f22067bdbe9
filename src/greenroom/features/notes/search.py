"""Searches documents with memory's index and scoring. A section's pieces are to it what turns are to an episode.

The weights were set on the manuals that `benchmarks/manuals.py` lists for tuning.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from greenroom.features.memory.search import scoring
from greenroom.features.memory.search.index import Index
from greenroom.features.memory.search.scoring import Scores
from greenroom.features.memory.search.vectors import cosines, signs_of
from greenroom.features.notes.documents import terms_of
from greenroom.features.notes.files import File
from greenroom.features.notes.indexing import Indexed
from greenroom.features.notes.passages import Passage

_SHORTLIST, _MOST_HITS, _WITH_SYNOPSIS = 200, 24, 5
_WORDS, _SECOND_PIECE, _WHOLE_PASSAGE = 0.3, 0.15, 0.4
_USUAL_COSINE, _SURE_OVERLAP = 0.15, 0.3


@dataclass(frozen=True)
class Hit:
    file: File
    number: int
    """The passage's, within its file."""
    passage: Passage
    pieces: Sequence[int]
    """Those that matched, best first."""
    score: float
    cosine: float | None
    """That of its closest piece. None without an embedding model."""
    shared: int
    """How many of the query's words its best piece has."""
    overlap: float
    """Their share of the query, by weight."""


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
        self._passage, sections = (
            np.concatenate([table[name] + first for table, first in zip(tables, self._firsts, strict=True)])
            for name in ("passage", "section")
        )
        self._vectors = np.concatenate([each.vectors for each in self._indexed])
        self._index = Index.of_texts(self._terms, lengths, sections, self._vectors if self.is_embedded else None)

    def search(self, text: str, vector: Scores | None) -> list[Hit]:
        """The passages that match, best first."""
        if not self.passages:
            return []
        index, wanted = self._index, [*dict.fromkeys(terms_of(text))]
        words = scoring.by_words(index, wanted)
        shortlist = scoring.best_of(words.with_neighbours, _SHORTLIST)
        if vector is not None:
            shortlist = np.union1d(shortlist, scoring.best_of(index.likeness(signs_of(vector)) + 2, _SHORTLIST))
        if not len(shortlist):
            return []
        weights = dict(zip(wanted, index.rarity(wanted)[0].tolist(), strict=True))
        # Scores are relative to the best. Where that has only a common word of the question, words should count less.
        best_by_words = self._overlap(int(words.own.argmax()), weights)[1]
        known = 1 if vector is None else min(best_by_words / _SURE_OVERLAP, 1)
        scores = _WORDS * known * (words.own[shortlist] + words.with_neighbours[shortlist])
        likeness = np.zeros(len(shortlist), np.float32)
        if vector is not None:
            likeness = cosines([self._vectors[shortlist].tobytes()], vector)
            scores = scores + scoring.by_meaning(likeness, _USUAL_COSINE)
        by_passage: dict[int, list[int]] = {}
        for at in np.argsort(-scores, kind="stable").tolist():
            by_passage.setdefault(int(self._passage[shortlist[at]]), []).append(at)
        spread = max(likeness.max() - _USUAL_COSINE, 0.1)
        hits = []
        for matches in [*by_passage.values()][:_MOST_HITS]:
            positions, score = (
                shortlist[matches].tolist(),
                scores[matches[0]] + _SECOND_PIECE * scores[matches[1:2]].sum(),
            )
            if vector is not None:
                score += _WHOLE_PASSAGE * (self._whole_cosine(positions[0], vector) - likeness[matches[0]]) / spread
            cosine = None if vector is None else float(likeness[matches].max())
            hits.append(self._hit(positions, float(score), cosine, weights))
        hits.sort(key=lambda hit: -hit.score)
        return sorted((*hits, *self._synopses(hits[:_WITH_SYNOPSIS])), key=lambda hit: -hit.score)

    def _synopses(self, hits: Sequence[Hit]) -> Iterator[Hit]:
        """A command's description often never gives the command."""
        for hit in hits:
            if (number := (document := self._documents[hit.file]).synopsis) is not None:
                yield replace(hit, number=number, passage=document.passage(number), pieces=[0], score=0.95 * hit.score)

    def _span(self, position: int) -> slice:
        """The positions of all pieces of the same passage."""
        return slice(*self._passage.searchsorted([self._passage[position], self._passage[position] + 1]).tolist())

    def _whole_cosine(self, position: int, vector: Scores) -> float:
        whole = self._vectors[self._span(position)].sum(axis=0, dtype=np.float32)
        return float(whole @ vector / max(float(np.linalg.norm(whole)), 1))

    def _overlap(self, position: int, weights: Mapping[int, float]) -> tuple[int, float]:
        own = self._terms[self._starts[position] : self._starts[position + 1]].tolist()
        shared = [weights[term] for term in weights.keys() & own]
        return len(shared), sum(shared) / max(sum(weights.values()), 1e-9)

    def _hit(self, positions: Sequence[int], score: float, cosine: float | None, weights: Mapping[int, float]) -> Hit:
        place = int(self._firsts.searchsorted(best := positions[0], side="right")) - 1
        indexed, first = self._indexed[place], self._span(best).start
        passage = indexed.document.passage(number := int(self._passage[best] - self._firsts[place]))
        shared, overlap = self._overlap(best, weights)
        return Hit(indexed.file, number, passage, [each - first for each in positions], score, cosine, shared, overlap)
