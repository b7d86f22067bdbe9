"""Public reads, made once for all the characters of a process."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from greenroom.core.clock import HOUR, NEVER, Clock
from greenroom.networks.moltbook.failures import NoRoute, Rejected

T = TypeVar("T")
_MOST_ENTRIES = 500
_REFUSAL_SECONDS = HOUR


@dataclass
class _Entry:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    at: float = -NEVER
    value: Any = None
    refusal: NoRoute | Rejected | None = None


class Commons:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._entries: dict[str, _Entry] = {}

    async def read(self, key: str, fetch: Callable[[], Awaitable[T]], *, newer_than: float) -> T:
        """A route that the server lacks is not asked for again within the hour."""
        entry = self._entries[key] = self._entries.pop(key, _Entry())
        if len(self._entries) > _MOST_ENTRIES:
            del self._entries[next(iter(self._entries))]
        async with entry.lock:
            now = self._clock.now()
            if entry.refusal and now < entry.at + _REFUSAL_SECONDS:
                raise entry.refusal.with_traceback(None)
            if entry.refusal or entry.at <= newer_than:
                try:
                    entry.value = await fetch()
                except (NoRoute, Rejected) as refusal:
                    # Other refusals may concern this one key, and must not silence the rest of the cast.
                    if refusal.status == 404:
                        entry.at, entry.refusal = now, refusal
                    raise
                entry.at, entry.refusal = now, None
            value: T = entry.value
            return value
