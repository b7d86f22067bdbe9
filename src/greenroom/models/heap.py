"""Keeps glibc's heap from holding on to what the longest texts took to embed."""

import os
import platform
from typing import Any

# The numbers are mallopt's. Each name is that of the variable by which an owner can choose otherwise.
_OPTIONS = (
    ("MALLOC_TRIM_THRESHOLD_", -1, 8 * 2**20),
    ("MALLOC_MMAP_THRESHOLD_", -3, 4 * 2**20),
    ("MALLOC_ARENA_MAX", -8, 1),
)


class _Heap:
    """Does nothing until a model is used, or with another C library."""

    _is_limited = False
    _glibc: Any = None

    def limit(self) -> None:
        """Left alone, it gives each thread a heap, and raises its limits to fit the largest block yet."""
        if not self._is_limited and platform.libc_ver()[0] == "glibc":
            from ctypes import CDLL

            self._glibc = CDLL(None)
            for variable, option, value in _OPTIONS:
                if variable not in os.environ:
                    self._glibc.mallopt(option, value)
        self._is_limited = True

    def give_back(self) -> None:
        """Returns the free pages that lie between used ones, which it would keep."""
        if self._glibc:
            self._glibc.malloc_trim(0)


HEAP = _Heap()
