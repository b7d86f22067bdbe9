"""Renews all of a process's leases together, so that a thousand waiting units cost one transaction."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from greenroom.core.clock import Clock
from greenroom.store.database import Database, StorageError, Tx
from greenroom.store.leases import Lease

_RENEWALS = "lease renewals"
"""A scope that is no character's."""
logger = logging.getLogger(__name__)


class Heartbeat:
    def __init__(self, database: Database, clock: Clock, lease_seconds: float) -> None:
        self._database = database
        self._clock = clock
        self._lease_seconds = lease_seconds
        self._held: set[Lease] = set()
        self._beating: asyncio.Task[None] | None = None

    @contextmanager
    def keeping(self, lease: Lease) -> Iterator[None]:
        self._held.add(lease)
        beating = self._beating = self._beating or asyncio.create_task(self._beat())
        try:
            yield
        finally:
            self._held.remove(lease)
            if not self._held:
                beating.cancel()
                self._beating = None

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(self._lease_seconds / 3)
            try:
                await self._database.write(partial(self._renew, [*self._held]), scope=[_RENEWALS])
            except StorageError as error:
                logger.warning("leases could not be renewed: %s", error)

    def _renew(self, leases: list[Lease], tx: Tx) -> None:
        Lease.renew(tx, leases, self._clock.now() + self._lease_seconds)
