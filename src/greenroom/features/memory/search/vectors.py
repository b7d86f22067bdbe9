"""Gives memories their embeddings, after the transactions that stored them and in the order of their ids."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Row, bindparam, delete, func, select

from greenroom.core.saved import Saved
from greenroom.features.memory.tables import memories, memory_vectors
from greenroom.models.embeddings import MODEL, Embedder
from greenroom.store.database import Database, Tx, add_rows
from greenroom.store.values import load, save

if TYPE_CHECKING:
    from greenroom.models.embeddings import Vectors

BATCH = 64
EMBEDDED_CHARACTERS = 500
"""The opening tells what a text is about. The rest is found by its words."""
_EMBEDDED_BY = Saved("memory:embedded_by", str, MODEL)
_THROUGH = select(func.coalesce(func.max(memory_vectors.c.memory_id), 0)).where(
    memory_vectors.c.character == bindparam("character")
)
_FIRST = (
    select(memories.c.id, memories.c.text)
    .where(memories.c.character == bindparam("character"))
    .order_by(memories.c.id)
    .limit(BATCH)
)
_PENDING = _FIRST.where(memories.c.id > _THROUGH.scalar_subquery())


def signs_of(vector: "Vectors") -> bytes:
    return np.packbits(vector > 0).tobytes()


def compact(vector: "Vectors") -> bytes:
    """Packs a vector into a byte for each dimension. Only its direction matters."""
    return bytes(np.rint(vector * (127 / max(float(np.abs(vector).max()), 1e-9))).astype(np.int8).tobytes())


def expanded(compacted: bytes) -> "Vectors":
    """The direction that `compact` has kept, at unit length."""
    vector = np.frombuffer(compacted, np.int8).astype(np.float32)
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1.0))


def cosines(compacted: list[bytes], query: "Vectors") -> "Vectors":
    rows = np.frombuffer(b"".join(compacted), np.int8).reshape(-1, len(query)).astype(np.float32)
    # Not `@`, whose threads cost more to wake than so small a product takes.
    found: Vectors = np.einsum("ij,j->i", rows, query) / np.sqrt(np.maximum(np.einsum("ij,ij->i", rows, rows), 1))
    return found


def is_embedded_by(tx: Tx, character_id: str, embedder: Embedder) -> bool:
    return load(tx, character_id, _EMBEDDED_BY) == embedder.name


def unembedded(tx: Tx, character_id: str, embedder: Embedder) -> Sequence[Row[int, str]]:
    """The next batch of memories without an embedding by this model."""
    query = _PENDING if is_embedded_by(tx, character_id, embedder) else _FIRST
    return tx.execute(query, {"character": character_id}).all()


async def embed(database: Database, embedder: Embedder, character_id: str, rows: Sequence[Row[int, str]]) -> bool:
    """Embeds and stores a batch. Returns False when there was nothing to do, or no model to do it."""
    mine = {"character": character_id}
    if not rows or (vectors := await embedder.embed([row.text[:EMBEDDED_CHARACTERS] for row in rows])) is None:
        return False

    def store(tx: Tx) -> None:
        # Only now, so that a model which never loads costs no index.
        if not is_embedded_by(tx, character_id, embedder):
            tx.execute(delete(memory_vectors).where(memory_vectors.c.character == character_id))
            save(tx, character_id, _EMBEDDED_BY, embedder.name)
        # Meanwhile another process may have embedded or forgotten some.
        wanted = set(tx.scalars(_PENDING, mine))
        values = [
            {**mine, "memory_id": row.id, "signs": signs_of(vector), "vector": compact(vector)}
            for row, vector in zip(rows, vectors, strict=True)
            if row.id in wanted
        ]
        add_rows(tx, memory_vectors, *values)

    await database.write(store, scope=[character_id])
    return True
