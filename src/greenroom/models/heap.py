"""Keeps glibc's heap from holding on to what the longest texts took to embed."""

import ctypes
import os
import platform
from functools import cache

# The numbers are mallopt's. Each name is that of the variable by which an owner can choose otherwise.
_OPTIONS = (
    ("MALLOC_TRIM_THRESHOLD_", -1, 8 * 2**20),
    ("MALLOC_MMAP_THRESHOLD_", -3, 4 * 2**20),
    ("MALLOC_ARENA_MAX", -8, 1),
)


@cache
def keep_heap_small() -> None:
    """Left alone, it gives each thread a heap, and raises these limits to fit the largest block yet."""
    if platform.libc_ver()[0] == "glibc":
        for variable, option, value in _OPTIONS:
            if variable not in os.environ:
                ctypes.CDLL(None).mallopt(option, value)
