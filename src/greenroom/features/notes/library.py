"""One character's documents, kept up to date, and what they have on a subject."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from greenroom.core.errors import GreenroomError
from greenroom.features.notes.asking import Query
from greenroom.features.notes.files import File, Finder
from greenroom.models.embeddings import Embedder, can_read

if TYPE_CHECKING:
    from greenroom.features.notes.indexing import Indexed, Progress
    from greenroom.features.notes.search import Corpus, Hit

_LEAST_COSINE, _WITH_WORDS, _LEAST_OVERLAP = 0.3, 0.15, 0.5
_WHEN_ASKED = 0.2
_LEAST_SHARE = 0.5
"""Of the best passage's score."""
_SURE_COSINE = 0.55
_RESTS, _QUICK_LOOK = 200, 0.005
"""Looking for changes takes at most one part in so many of the time, unless it is this quick."""


def _bears(hit: "Hit", query: Query) -> bool:
    """Chance alone gives a long post two words in common with any passage, so meaning has a say."""
    has_words = hit.shared >= 2 or hit.overlap >= _LEAST_OVERLAP
    least = _WITH_WORDS if has_words else _WHEN_ASKED if query.is_addressed else _LEAST_COSINE
    return has_words if hit.cosine is None else hit.cosine >= least


def _weighted(hits: Sequence["Hit"], query: Query) -> list["Hit"]:
    """Scores are relative to a query's best, so those of a query that found nothing close are scaled down."""
    bearing = {hit.section for hit in hits if _bears(hit, query)}
    if not (hits := [hit for hit in hits if hit.section in bearing]):
        return []
    closeness = max(hit.overlap if hit.cosine is None else hit.cosine for hit in hits)
    factor = query.weight * min(closeness / _SURE_COSINE, 1) ** 0.5 / max(hits[0].score, 1e-9)
    return [replace(hit, score=hit.score * factor) for hit in hits]


class Library:
    def __init__(self, finder: Finder, names: Sequence[str], embedder: Embedder) -> None:
        self._finder, self._names, self._embedder = finder, names, embedder
        self.files: Sequence[File] = finder.find(names, must_exist=True)
        self.named = (finder, tuple(names))
        self.problems: list[str] = []
        """What could not be read."""
        self._indexed: Sequence[Indexed] = ()
        self._corpus: Corpus | None = None
        self._look_at = 0.0
        self._updating = asyncio.Lock()

    def _look(self) -> tuple[Sequence[File], list[str]]:
        started = time.thread_time()
        try:
            found = self._finder.find(self._names), list[str]()
        except GreenroomError as error:
            found = [*self.files], [f"the notes are kept as they were, since {error}"]
        spent = time.thread_time() - started
        self._look_at = time.monotonic() + (_RESTS * spent if spent > _QUICK_LOOK else 0)
        return found

    async def corpus(self, progress: "Progress | None" = None) -> "Corpus":
        """Indexes what has changed. The first call loads NumPy, which commands that search nothing are spared."""
        from greenroom.features.notes.indexing import Indexer
        from greenroom.features.notes.search import Corpus

        async with self._updating:
            if self._corpus and time.monotonic() < self._look_at:
                return self._corpus
            files, problems = await asyncio.to_thread(self._look)
            if not (self._corpus and files == self.files and (self._corpus.is_embedded or await self._has_no_model())):
                indexer = Indexer(self._finder.home, self._embedder, progress)
                self.files, self._indexed = files, await indexer.update(files, self._indexed) if files else ()
                self._corpus = await asyncio.to_thread(Corpus, self._indexed)
            self.problems = [*problems, *(each.problem for each in self._indexed if each.problem)]
            return self._corpus

    async def _has_no_model(self) -> bool:
        return await self._embedder.embed(["?"]) is None

    async def search(self, queries: Sequence[Query]) -> list["Hit"]:
        """The passages that bear on any of the queries, best first. One that is only faintly related is left out."""
        from greenroom.features.notes.documents import spelt_out

        if not (corpus := await self.corpus()).passages or not queries:
            return []
        by_meaning = corpus.is_embedded and any(can_read(self._embedder, each.text) for each in queries)
        vectors = await self._embedder.embed([spelt_out(each.text) for each in queries]) if by_meaning else None

        def find() -> list["Hit"]:
            return [
                hit
                for at, query in enumerate(queries)
                for hit in _weighted(corpus.search(query.text, None if vectors is None else vectors[at]), query)
            ]

        hits = sorted(await asyncio.to_thread(find), key=lambda hit: -hit.score)
        return [hit for hit in hits if hit.score >= _LEAST_SHARE * hits[0].score]
