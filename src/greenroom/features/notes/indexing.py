"""Brings documents up to date: reads those that have changed, and embeds the pieces that are new."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import file_digest
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from greenroom.character.home import Home
from greenroom.features.memory.search.vectors import compact
from greenroom.features.notes.cache import FILE_NAME, Cache, opened
from greenroom.features.notes.documents import Document
from greenroom.features.notes.files import File
from greenroom.models.embeddings import DIMENSIONS, Embedder

Progress = Callable[[str, int, int], None]
"""Hears what is being done, how much of it is done, and of how much."""
_BATCH = 128
_EDITION = 2
"""Raise it when a document would be stored differently."""


@dataclass
class Indexed:
    file: File
    document: Document
    vectors: NDArray[np.int8]
    unembedded: NDArray[np.intp]
    problem: str = ""


@cache
def _release() -> str:
    """Another release may cut passages or count terms in another way."""
    return f"{version('greenroom')} {_EDITION}"


@dataclass
class Indexer:
    home: Path
    embedder: Embedder
    progress: Progress | None = None

    def _tell(self, task: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(task, done, total)

    async def update(self, files: Sequence[File], earlier: Sequence[Indexed]) -> list[Indexed]:
        place = Home(self.home).data / FILE_NAME
        try:
            return await self._update(place, files, earlier)
        except sqlite3.DatabaseError:
            place.unlink(missing_ok=True)  # it is damaged
            return await self._update(place, files, earlier)

    async def _update(self, place: Path, files: Sequence[File], earlier: Sequence[Indexed]) -> list[Indexed]:
        with opened(self.home, place) as kept:
            indexed = await asyncio.to_thread(self._read_all, kept, files, {each.file: each for each in earlier})
            done, total = 0, sum(len(each.unembedded) for each in indexed)
            for each in (each for each in indexed if len(each.unembedded)):
                texts = await asyncio.to_thread(each.document.texts)
                while len(each.unembedded):
                    self._tell("Indexing", done, total)
                    if not (count := await self._embed_batch(kept, each, texts)):
                        return indexed
                    self._tell("Indexing", done := done + count, total)
        return indexed

    def _read_all(self, kept: Cache, files: Sequence[File], earlier: dict[File, Indexed]) -> list[Indexed]:
        kept.drop_deleted()
        indexed: list[Indexed] = []
        for done, file in enumerate(files):
            try:
                indexed.append(earlier.get(file) or self._with_vectors(kept, file, self._read(kept, file, done, files)))
            except sqlite3.Error:
                raise
            except Exception as error:  # noqa: BLE001 (parsers raise errors of many kinds, and one file costs only itself)
                cause = (getattr(error, "strerror", None) or str(error)).removeprefix(f"{file.path}: ").rstrip(".")
                indexed.append(self._with_vectors(kept, file, Document("", b"", b"", b"")))
                indexed[-1].problem = f"{file.name} is left out of the notes: {cause}."
        return indexed

    def _read(self, kept: Cache, file: File, done: int, files: Sequence[File]) -> Document:
        with (path := Path(file.path)).open("rb") as content:
            digest = f"{_release()} {file_digest(content, 'sha256').hexdigest()}"
        if not (document := kept.document(file.path, digest)):
            self._tell("Reading", done, len(files))
            kept.keep(file.path, digest, document := Document.read(path))
        return document

    def _with_vectors(self, kept: Cache, file: File, document: Document) -> Indexed:
        """A piece that an edit left as it was keeps its vector."""
        wanted, (keys, vectors) = document.table["key"], kept.vectors(file.path, self.embedder.name)
        known, rows = np.frombuffer(keys, "<u8"), np.frombuffer(vectors, np.int8).reshape(-1, DIMENSIONS)
        if np.array_equal(known, wanted):
            return Indexed(file, document, rows, np.empty(0, np.intp))
        found, has = np.zeros((len(wanted), DIMENSIONS), np.int8), np.isin(wanted, known)
        order = np.argsort(known)
        found[has] = rows[order[known.searchsorted(wanted[has], sorter=order)]]
        return Indexed(file, document, found, np.flatnonzero(~has))

    async def _embed_batch(self, kept: Cache, each: Indexed, texts: Sequence[str]) -> int:
        """Returns how many were embedded, which is none without a model."""
        batch = each.unembedded[:_BATCH]
        if (vectors := await self.embedder.embed([texts[at] for at in batch])) is None:
            return 0
        each.vectors[batch] = [np.frombuffer(compact(vector), np.int8) for vector in vectors]
        each.unembedded = each.unembedded[_BATCH:]
        is_all = not len(each.unembedded)
        stored = slice(None) if is_all else batch
        keys, rows = each.document.table["key"][stored].tobytes(), each.vectors[stored].tobytes()
        await asyncio.to_thread(kept.keep_vectors, each.file.path, self.embedder.name, keys, rows, is_all=is_all)
        return len(batch)
