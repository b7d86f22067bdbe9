"""Gives memories their embeddings, after the transactions that stored them and in the order of their ids."""

from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import bindparam, func, insert, select

from greenroom.models.embeddings import Embedder
from greenroom.store.database import Database, Tx
from greenroom.store.tables.mind import memories, memory_vectors

if TYPE_CHECKING:
    from greenroom.models.embeddings import Vectors

BATCH = 64
EMBEDDED_CHARACTERS = 1000
_THROUGH = select(func.coalesce(func.max(memory_vectors.c.memory_id), 0)).where(
    memory_vectors.c.character == bindparam("character")
)
_PENDING = (
    select(memories.c.id, memories.c.text)
    .where(memories.c.character == bindparam("character"), memories.c.id > _THROUGH.scalar_subquery())
    .order_by(memories.c.id)
    .limit(BATCH)
)


def signs_of(vector: "Vectors") -> bytes:
    return np.packbits(vector > 0).tobytes()


def compact(vector: "Vectors") -> bytes:
    """A byte for each dimension. Only the direction matters, so the scale need not be kept."""
    return bytes(np.rint(vector * (127 / max(float(np.abs(vector).max()), 1e-9))).astype(np.int8).tobytes())


def cosines(compacted: list[bytes], query: "Vectors") -> "Vectors":
    rows = np.frombuffer(b"".join(compacted), np.int8).reshape(-1, len(query)).astype(np.float32)
    # Not `@`, whose threads cost more to wake than so small a product takes.
    found: Vectors = np.einsum("ij,j->i", rows, query) / np.sqrt(np.maximum(np.einsum("ij,ij->i", rows, rows), 1))
    return found


async def embed_pending(database: Database, embedder: Embedder, character_id: str) -> bool:
    """Does one batch. Returns whether more may be waiting."""
    mine = {"character": character_id}
    rows = await database.read(lambda tx: tx.execute(_PENDING, mine).all())
    if not rows or (vectors := await embedder.embed([row.text[:EMBEDDED_CHARACTERS] for row in rows])) is None:
        return False

    def store(tx: Tx) -> None:
        # Meanwhile another process may have embedded or forgotten some.
        wanted = set(tx.scalars(_PENDING, mine))
        if values := [
            {**mine, "memory_id": row.id, "signs": signs_of(vector), "vector": compact(vector)}
            for row, vector in zip(rows, vectors, strict=True)
            if row.id in wanted
        ]:
            tx.execute(insert(memory_vectors), values)

    await database.write(store)
    return len(rows) == BATCH
