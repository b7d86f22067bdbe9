"""Shares a provider fairly: by priority, then in order of arrival."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import IntEnum


class Priority(IntEnum):
    URGENT = 0
    """Neither waits in the queue nor stops at the budget. For challenges."""
    REPLY = 1
    ROUTINE = 2


class CallQueue:
    def __init__(self, slots: int) -> None:
        self._free = slots
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()

    @asynccontextmanager
    async def turn(self, priority: Priority) -> AsyncIterator[None]:
        if self._free > 0 or priority is Priority.URGENT:
            self._free -= 1
        else:
            admitted = asyncio.get_running_loop().create_future()
            heapq.heappush(self._waiting, (priority, next(self._arrivals), admitted))
            try:
                await admitted
            except asyncio.CancelledError:
                if not admitted.cancelled():
                    self._leave()
                raise
        try:
            yield
        finally:
            self._leave()

    def _leave(self) -> None:
        self._free += 1
        while self._free > 0 and self._waiting:
            admitted = heapq.heappop(self._waiting)[2]
            if not admitted.cancelled():
                self._free -= 1
                admitted.set_result(None)
