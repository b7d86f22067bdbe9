"""What a search scans, held in memory at about 170 bytes a memory: its words, and one bit for each dimension.

It only proposes ids. Texts and labels always come from the database, so a stale index cannot leak or resurrect.
"""

import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from sqlalchemy import Row, bindparam, select

from greenroom.core.labels import Trust
from greenroom.features.memory.search.postings import Postings, pairs_of
from greenroom.features.memory.tables import memories, memory_vectors
from greenroom.models.embeddings import DIMENSIONS
from greenroom.store.database import Tx

CACHE_BYTES = 64_000_000
SIGN_WORDS = DIMENSIONS // 64
_LOOSE_POSTINGS = 20_000
_COLUMNS = {
    "id": np.int64,
    "length": np.float32,
    "importance": np.float32,
    "created_at": np.float64,
    "asks": np.bool_,
    "speaker": np.uint32,
    "audience": np.uint32,
    "person": np.uint32,
    "episode": np.uint32,
    "role": np.uint8,
    "is_owners": np.bool_,
    "tells_when": np.bool_,
    "firsthand": np.float16,
}
_M, _V = memories.c, memory_vectors.c
_NEW_ROWS = (
    select(_M.id, _M.terms, _M.importance, _M.created_at, _M.asks, _M.speaker, _M.audience, _M.person, _M.episode)
    .add_columns(_M.role, _M.trust == Trust.OWNER, _M.tells_when, _M.firsthand)
    .where(_M.character == bindparam("character"), _M.id > bindparam("after"))
    .order_by(_M.id)
)
_NEW_SIGNS = (
    select(_V.memory_id, _V.signs)
    .where(_V.character == bindparam("character"), _V.memory_id > bindparam("after"))
    .order_by(_V.memory_id)
)


def code(name: str | None) -> int:
    return zlib.crc32(name.encode()) if name else 0


class Index:
    """One character's memories, oldest first."""

    def __init__(self) -> None:
        self.columns: dict[str, NDArray[Any]] = {name: np.empty(0, kind) for name, kind in _COLUMNS.items()}
        self.signs = np.empty((SIGN_WORDS, 0), np.uint64)
        self.embedded = np.empty(0, np.bool_)
        self._embedded_through = 0
        # New terms gather in the second, so that adding stays cheap.
        self._postings = [Postings(), Postings()]

    @classmethod
    def of_texts(
        cls, terms: NDArray[np.uint32], lengths: NDArray[Any], episodes: NDArray[Any], vectors: NDArray[np.int8] | None
    ) -> "Index":
        """Indexes texts that are not memories, from all their terms in a row and their compact vectors."""
        index, count = cls(), len(lengths)
        index.columns = {name: np.zeros(count, kind) for name, kind in _COLUMNS.items()}
        index.columns["length"][:], index.columns["episode"][:] = lengths, episodes
        index._postings[0] = Postings(pairs_of(terms, lengths))
        index.signs, index.embedded = np.zeros((SIGN_WORDS, count), np.uint64), np.full(count, vectors is not None)
        if vectors is not None:
            index.signs[:] = np.packbits(vectors > 0, axis=1).view(np.uint64).T
        return index

    def __len__(self) -> int:
        return len(self.embedded)

    @property
    def size(self) -> int:
        arrays = (*self.columns.values(), self.signs, self.embedded)
        return sum(array.nbytes for array in arrays) + sum(postings.nbytes for postings in self._postings)

    def catch_up(self, tx: Tx, character_id: str) -> None:
        last = int(self.columns["id"][-1]) if len(self) else 0
        if rows := tx.execute(_NEW_ROWS, {"character": character_id, "after": last}).all():
            self._add(rows)
        if signed := tx.execute(_NEW_SIGNS, {"character": character_id, "after": self._embedded_through}).all():
            self._add_signs(signed)

    def _add(self, rows: Sequence[Sequence[Any]]) -> None:
        ids, terms, importance, created_at, asks, speaker, audience, person, episode, *rest = zip(*rows, strict=True)
        lengths = [len(each) // 4 for each in terms]
        settled, loose = self._postings
        loose = Postings(loose.pairs, pairs_of(np.frombuffer(b"".join(terms), "<u4"), lengths, len(self)))
        is_full = len(loose) > _LOOSE_POSTINGS
        self._postings = [Postings(settled.pairs, loose.pairs), Postings()] if is_full else [settled, loose]
        coded = ([code(name) for name in names] for names in (audience, person, episode))
        values = (ids, lengths, importance, created_at, asks, speaker, *coded, *rest)
        for (name, kind), added in zip(_COLUMNS.items(), values, strict=True):
            self.columns[name] = np.concatenate([self.columns[name], np.array(added, kind)])
        self.signs = np.concatenate([self.signs, np.zeros((SIGN_WORDS, len(rows)), np.uint64)], axis=1)
        self.embedded = np.concatenate([self.embedded, np.zeros(len(rows), np.bool_)])

    def _add_signs(self, rows: Sequence[Row[int, bytes]]) -> None:
        # On PostgreSQL a memory and its vector may both have been committed between the two reads.
        last = self.columns["id"][-1] if len(self) else 0
        if not (rows := [row for row in rows if row.memory_id <= last]):
            return
        ids, signs = zip(*rows, strict=True)
        positions = np.searchsorted(self.columns["id"], ids)
        self.signs[:, positions] = np.frombuffer(b"".join(signs), np.uint64).reshape(-1, SIGN_WORDS).T
        self.embedded[positions] = True
        self._embedded_through = ids[-1]

    def _spans(self, terms: Sequence[int]) -> list[tuple[NDArray[Any], NDArray[np.int32], NDArray[np.int32]]]:
        wanted = np.array(terms, np.uint32)
        return [(postings.positions, *postings.spans(wanted)) for postings in self._postings]

    def rarity(self, terms: Sequence[int]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """Each term's inverse frequency, and how often it occurs."""
        counts = np.sum([ends - starts for _, starts, ends in self._spans(terms)], axis=0)
        return np.log(1 + (np.maximum(len(self) - counts, 0) + 0.5) / (counts + 0.5)), counts

    def occurrences(self, terms: Sequence[int]) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
        """For each term in turn and each memory that has it: which term, the memory's position, and how often."""
        spans = self._spans(terms)
        runs = [places[starts[at] : ends[at]] for at in range(len(terms)) for places, starts, ends in spans]
        which = np.repeat(np.arange(len(terms)), sum(ends - starts for _, starts, ends in spans))
        positions = np.concatenate([np.empty(0, np.intp), *runs])
        firsts = np.flatnonzero(np.diff(positions, prepend=-1) | np.diff(which, prepend=-1))
        return which[firsts], positions[firsts], np.diff(firsts, append=len(positions))

    def likeness(self, signs: bytes) -> NDArray[np.float32]:
        """Estimates each cosine from the share of differing signs, which is the angle over pi."""
        differing = np.zeros(len(self), np.uint16)
        for row, word in zip(self.signs, np.frombuffer(signs, np.uint64), strict=True):
            differing += np.bitwise_count(row ^ word)
        cosines: NDArray[np.float32] = np.cos(differing.astype(np.float32) * np.float32(np.pi / DIMENSIONS))
        return cosines * self.embedded


class Indexes:
    """Keeps the most recently used, up to a fixed size however many characters there are."""

    def __init__(self, most_bytes: int = CACHE_BYTES) -> None:
        self._kept: LRUCache[str, Index] = LRUCache(most_bytes, getsizeof=lambda index: min(index.size, most_bytes))
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        return sum(index.size for index in self._kept.values())

    @contextmanager
    def using(self, tx: Tx, character_id: str) -> Iterator[Index]:
        """Lends a character's index, up to date. No two threads share one, and one that fails is dropped."""
        with self._lock:
            index = self._kept.pop(character_id, None) or Index()
        index.catch_up(tx, character_id)
        yield index
        with self._lock:
            self._kept[character_id] = index
