"""Compares texts by meaning, embedding each only once."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cachetools import LRUCache

from greenroom.models.embeddings import Embedder, can_read

if TYPE_CHECKING:
    from greenroom.models.embeddings import Vectors

_MOST_KEPT = 4000


class Likeness:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._kept: LRUCache[str, Vectors] = LRUCache(_MOST_KEPT)
        self._embedding = asyncio.Lock()

    async def between(self, texts: Sequence[str], others: Sequence[str]) -> list[list[float]] | None:
        """For each text, its cosine with each of the others. None without a model that can read any of them."""
        if not (others and any(can_read(self._embedder, text) for text in texts)):
            return None
        # Characters that wake together read the same feed, so each waits for what the one before embeds.
        async with self._embedding:
            vectors = await self._vectors([*dict.fromkeys((*texts, *others))])
        if vectors is None:
            return None
        import numpy as np

        rows, columns = (np.array([vectors[text] for text in group]) for group in (texts, others))
        cosines: list[list[float]] = (rows @ columns.T).tolist()
        return cosines

    async def _vectors(self, texts: Sequence[str]) -> "dict[str, Vectors] | None":
        vectors = {text: self._kept[text] for text in texts if text in self._kept}
        if missing := [text for text in texts if text not in vectors]:
            if (embedded := await self._embedder.embed(missing)) is None:
                return None
            # Copied, since one row that stays in use would keep its whole batch.
            vectors |= {text: row.copy() for text, row in zip(missing, embedded, strict=True)}
            self._kept.update(vectors)
        return vectors
