"""Finds memories by words, meaning, person, importance and recency."""

import re
import sys
from collections.abc import Collection
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, select

from greenroom.core.keywords import terms
from greenroom.core.labels import OWNER_ONLY, PUBLIC
from greenroom.features.memory import wording
from greenroom.features.memory.memories import to_memory
from greenroom.features.memory.recall import Match, Query
from greenroom.features.memory.search import scoring
from greenroom.features.memory.search.index import Index, Indexes, code
from greenroom.features.memory.search.scoring import Positions, Scores
from greenroom.features.memory.search.vectors import (
    EMBEDDED_CHARACTERS,
    cosines,
    embed,
    expanded,
    is_embedded_by,
    signs_of,
    unembedded,
)
from greenroom.features.memory.tables import memories, memory_vectors
from greenroom.models.embeddings import Embedder, can_read
from greenroom.store.database import Database, Tx

_QUERY_CHARACTERS = 4000
_SHORTLIST = 60
_OF_THE_PERSON = 20
_NAMELESS_MEANING, _NAMED = 1.75, 0.3
_NAME = re.compile(r"(?<![\w@])(?:@|(?=[A-ZÀ-ÞА-Я]))\w++(?:['’]s\b)?")
_IDS = bindparam("ids", expanding=True, type_=memories.c.id.type)
_VECTORS = select(memory_vectors.c.memory_id, memory_vectors.c.vector).where(memory_vectors.c.memory_id.in_(_IDS))
_ROWS = select(memories).where(memories.c.id.in_(_IDS), memories.c.merged_into.is_(None)).order_by(memories.c.id.desc())


class Searcher:
    def __init__(self, database: Database, embedder: Embedder, indexes: Indexes | None = None) -> None:
        self._database, self._embedder = database, embedder
        self._indexes = indexes or Indexes()

    async def embed_all(self, character_id: str, most_batches: int = sys.maxsize) -> None:
        for _ in range(most_batches):
            pending = await self._database.glance(lambda tx: unembedded(tx, character_id, self._embedder))
            if not await embed(self._database, self._embedder, character_id, pending):
                return

    async def search(self, character_id: str, query: Query, now: float) -> list[Match]:
        """The matches, best first. Embeds just one batch of new memories, so that a backlog holds up no step."""
        if not query.text.strip():
            return []
        await self.embed_all(character_id, 1)
        opening = query.text[:EMBEDDED_CHARACTERS]

        def wordings(tx: Tx) -> list[str]:
            """None where there is nothing to find, which saves embedding them."""
            with self._indexes.using(tx, character_id) as index:
                has_any = _allowed(index, query).any()
                return [*dict.fromkeys((opening, _without_speakers(index, opening)))] if has_any else []

        if not (texts := await self._database.read(wordings)):
            return []
        vectors = await self._embedded(texts, query.vector) if can_read(self._embedder, opening) else None

        def find(tx: Tx) -> list[Match]:
            # Another process may run with another model.
            usable = vectors if is_embedded_by(tx, character_id, self._embedder) else None
            with self._indexes.using(tx, character_id) as index:
                return _Search(tx, index, query, usable, now).run()

        return await self._database.read(find)

    async def _embedded(self, texts: list[str], first: bytes | None) -> Scores | None:
        """A row for each text. `first` is the stored embedding of the first, if it has one."""
        known = [expanded(first)] if first else []
        rest = await self._embedder.embed(texts[len(known) :]) if len(texts) > len(known) else ()
        return None if rest is None else np.array([*known, *rest], np.float32)


def _without_speakers(index: Index, text: str) -> str:
    """A name outweighs all else in an embedding, and makes whatever its bearer said seem to the point."""
    names, speakers = {name: terms(name)[:1] for name in _NAME.findall(text)}, index.columns["speaker"]
    known = set(speakers[np.isin(speakers, [*chain(*names.values())], kind="sort")].tolist())
    rest = _NAME.sub(lambda name: "" if known.intersection(names[name[0]]) else name[0], text)
    return " ".join(rest.split()) if rest != text and terms(rest) else text


def _allowed(index: Index, query: Query) -> NDArray[np.bool_]:
    columns = index.columns
    allowed = np.isin(columns["role"], [*query.roles], kind="sort")
    if query.audience != OWNER_ONLY:
        allowed &= (columns["audience"] == code(PUBLIC)) | (columns["audience"] == code(query.audience))
    if query.owners_only:
        allowed &= columns["is_owners"]
    if memory := query.after:
        since = columns["created_at"] - memory.seen_at
        allowed &= (since > 0) | ((since == 0) & (columns["id"] > memory.id))
    return allowed


class _Search:
    """A rough score over everything draws up a shortlist, which exact vectors then put in order."""

    def __init__(self, tx: Tx, index: Index, query: Query, vectors: Scores | None, now: float) -> None:
        """`vectors` has a row for the query, and perhaps one without names, with which turns are compared."""
        self.tx, self.index, self.query, self.asked, self.now = tx, index, query, vectors, now
        self.terms = list(dict.fromkeys(terms(query.text[:_QUERY_CHARACTERS])))
        self.exact: dict[int, float] = {}
        self.vectors: dict[int, bytes] = {}

    def run(self) -> list[Match]:
        index, query = self.index, self.query
        if not len(index):
            return []
        allowed, theirs = _allowed(index, query), index.columns["person"] == (code(query.person) or -1)
        words = scoring.by_words(index, self.terms)
        likeness, usual = np.zeros(len(index), np.float32), 0.0
        if self.asked is not None and index.embedded.any():
            likeness = self._by_speaker([index.likeness(signs_of(row)) for row in self.asked], slice(None))
            # Among a handful of memories, the mean would pass for usual what is in fact alike.
            usual = float(likeness.sum()) / (int(index.embedded.sum()) + 20)
        weight = np.float32(_NAMELESS_MEANING if self.asked is not None and len(self.asked) > 1 else 1)
        estimate = scoring.rough(words, weight * scoring.by_meaning(likeness, usual))
        if self.asked is not None:
            estimate += np.float32(1e-6) * index.embedded
        shortlist = scoring.best_of(estimate * allowed, max(_SHORTLIST, 2 * query.limit))
        shortlist = np.union1d(shortlist, np.flatnonzero(theirs & allowed)[-_OF_THE_PERSON:])
        positions = scoring.around(index, shortlist)
        positions = positions[allowed[positions]]
        self._make_exact(likeness, positions)
        meaning = weight * scoring.by_meaning(likeness, usual)
        named = np.isin(index.columns["speaker"], self.terms, kind="sort")
        standing = scoring.standing(index, positions, theirs | named, self.now) * (1 + _NAMED * named[positions])
        standing *= scoring.news(index, positions, wording.asks_when(query.text))
        scores = (scoring.in_context(index, words, meaning, positions) + 0.2 * theirs[positions]) * standing
        # Context decides who is found, but a memory that matches by itself is listed before its neighbours.
        listed = scores + scoring.own_score(words, meaning, positions) * standing
        order = np.lexsort((-positions, -scores))
        return sorted(self._matches(positions[order], listed[order]), key=lambda match: -match.score)

    def _by_speaker(self, likenesses: list[Scores], positions: Positions | slice) -> Scores:
        return np.where(self.index.columns["speaker"][positions] == 0, likenesses[0], likenesses[-1])

    def _make_exact(self, likeness: Scores, positions: Positions) -> None:
        ids = self.index.columns["id"]
        if self.asked is None or not (rows := self.tx.execute(_VECTORS, {"ids": ids[positions].tolist()}).all()):
            return
        found, vectors = zip(*rows, strict=True)
        exact, places = [cosines([*vectors], row) for row in self.asked], ids.searchsorted(found)
        likeness[places] = self._by_speaker(exact, places)
        self.exact = dict(zip(found, exact[0].tolist(), strict=True))
        self.vectors = dict(zip(found, vectors, strict=True))

    def _matches(self, positions: Positions, scores: Scores) -> list[Match]:
        """Reads on past the ids that have since been forgotten or merged."""
        ids, limit = self.index.columns["id"][positions].tolist(), self.query.limit
        score_of = dict(zip(ids, scores.tolist(), strict=True))
        matches: list[Match] = []
        while ids and len(matches) < limit:
            page, ids = ids[: limit - len(matches)], ids[limit - len(matches) :]
            rows = self.tx.execute(_ROWS, {"ids": page}).all()
            term_sets = [set(wording.unpacked(row.terms)) for row in rows]
            weight_of = self._weights({*self.terms}.union(*term_sets))
            whole = sum(map(weight_of.__getitem__, self.terms))
            for row, own in zip(rows, term_sets, strict=True):
                if (memory := to_memory(row)).label.visible_to(self.query.audience):
                    shared = [weight_of[term] for term in own.intersection(self.terms)]
                    overlap = sum(shared) / min(sum(map(weight_of.__getitem__, own)), whole) if shared else 0.0
                    likeness, vector = self.exact.get(row.id), self.vectors.get(row.id)
                    matches.append(Match(memory, score_of[row.id], likeness, len(shared), overlap, vector))
        return matches

    def _weights(self, terms: Collection[int]) -> dict[int, float]:
        # The constant keeps a small store, in which every known word seems common, from discounting them.
        return dict(zip(terms, (self.index.rarity([*terms])[0] + 2).tolist(), strict=True))
