"""What the gate's linear classifiers share. Their weights hold no text: a word is known only by its hash."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

if TYPE_CHECKING:
    from greenroom.models.embeddings import Vectors


def hashed(grams: Iterable[str], bucket_count: int) -> dict[int, float]:
    """The strength of each bucket that a gram falls in, such that long and short passages weigh the same."""
    buckets = {crc32(gram.encode()) % bucket_count for gram in grams}
    return dict.fromkeys(buckets, max(len(buckets), 1) ** -0.5)


@cache
def stored_weights(file: Path) -> dict[str, "Vectors"]:
    import numpy as np

    with np.load(file) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}
