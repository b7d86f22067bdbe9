"""Where each term occurs among some texts, at two bytes an occurrence for up to 65,536 texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pairs = NDArray[np.uint64]
"""Each is `term << 32 | position`."""
_SHIFT = np.uint64(32)


def pairs_of(terms: NDArray[np.uint32], lengths: "NDArray[Any] | Sequence[int]", first: int = 0) -> Pairs:
    """Sorted, from all the terms of some texts in a row. `first` is the position of the first text."""
    positions = np.repeat(np.arange(first, first + len(lengths), dtype=np.uint64), lengths)
    return np.sort(terms.astype(np.uint64) << _SHIFT | positions)


class Postings:
    def __init__(self, *runs: Pairs) -> None:
        pairs = np.concatenate([np.empty(0, np.uint64), *runs])
        pairs.sort(kind="stable")  # which merges sorted runs
        terms, positions = (pairs >> _SHIFT).astype(np.uint32), pairs.astype(np.uint32)
        firsts = np.flatnonzero(np.concatenate([np.ones(min(len(terms), 1), np.bool_), terms[1:] != terms[:-1]]))
        self._terms, self._starts = terms[firsts], np.append(firsts, len(terms)).astype(np.int32)
        self.positions: NDArray[Any] = positions.astype(np.min_scalar_type(positions.max(initial=0)))

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def nbytes(self) -> int:
        return int(self._terms.nbytes + self._starts.nbytes + self.positions.nbytes)

    @property
    def pairs(self) -> Pairs:
        pairs: Pairs = np.repeat(self._terms.astype(np.uint64) << _SHIFT, np.diff(self._starts)) | self.positions
        return pairs

    def spans(self, terms: NDArray[np.uint32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Where each term's `positions` start, and where they end."""
        return self._starts[self._terms.searchsorted(terms)], self._starts[self._terms.searchsorted(terms, "right")]
