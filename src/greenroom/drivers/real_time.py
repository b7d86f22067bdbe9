"""Runs units as they fall due on the wall clock."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable

from greenroom.core.clock import MINUTE
from greenroom.drivers.units import Units
from greenroom.store.actions import accounts_with_open_actions
from greenroom.store.database import Tx
from greenroom.store.leases import Lease, Wake, deliver_unit, due_units, next_due, think_unit, wake
from greenroom.store.lock_totals import add_own_waits

POLL_SECONDS = 0.5
ONCE_PATIENCE = 5 * MINUTE
_WAITS_STORED_EVERY = MINUTE


class RealTime:
    def __init__(self, units: Units) -> None:
        self._units = units
        self._database = units.runtime.database
        self._clock = units.runtime.clock
        self._running: dict[str, asyncio.Task[Wake | None]] = {}
        self._backlog: deque[str] = deque()
        self._looked_at = 0.0
        self._waits_due_at = time.monotonic()
        self._thinking: set[str] = set()
        """Under `once`, the units whose session has yet to end."""
        self._ended: list[str] = []
        self._stirred = asyncio.Event()
        self._stopping = asyncio.Event()
        self.outcomes: dict[str, Wake] = {}
        """The last outcome of each unit."""

    def stop(self) -> None:
        self._database.patient = False
        self._stopping.set()
        self._stirred.set()

    async def forever(self) -> None:
        await self._database.write(lambda tx: self._units.start(tx, self._units.runtime.cast.values()))
        try:
            while not self._stopping.is_set():
                await self._turn(lambda unit: True)
        finally:
            await self._wind_down()

    async def once(self, times: int = 1) -> None:
        """One session for each character, then whatever can be delivered within five minutes."""
        for _ in range(times):
            if not self._stopping.is_set():
                self.outcomes = {}
                await self._session()

    async def _session(self) -> None:
        cast = self._units.runtime.cast
        await self._database.write(lambda tx: self._units.start(tx, cast.values(), session_now=True))
        thinkers = {think_unit(name) for name in cast}
        try:
            self._thinking = set(thinkers)
            while not self._stopping.is_set() and self._thinking:
                await self._turn(lambda unit: unit in self._thinking or unit not in thinkers)
                if not self._backlog and self._thinking and self._thinking.isdisjoint(self._running):
                    # Another process may have had the session; asking the unit again is how to find out.
                    await self._database.write(self._wake_thinkers)
            deadline = self._clock.now() + ONCE_PATIENCE
            self.outcomes = {unit: outcome for unit, outcome in self.outcomes.items() if unit in thinkers}
            await self._database.write(self._wake_deliveries)
            while not self._stopping.is_set() and await self._has_deliveries(deadline):
                await self._turn(lambda unit: unit not in thinkers)
        finally:
            await self._wind_down()

    def _wake_thinkers(self, tx: Tx) -> None:
        for unit in self._thinking:
            wake(tx, unit, self._clock.now())

    def _wake_deliveries(self, tx: Tx) -> None:
        for account in accounts_with_open_actions(tx):
            wake(tx, deliver_unit(account), self._clock.now())

    async def _has_deliveries(self, deadline: float) -> bool:
        now = self._clock.now()
        if now > deadline or self._running:
            return now <= deadline
        return any(
            at <= now or unit not in self.outcomes or self.outcomes[unit].busy
            for unit, at in await self._database.read(next_due)
            if at <= deadline and unit.startswith("deliver/") and self._units.is_ours(unit)
        )

    async def _keep_house(self) -> None:
        await self._units.timekeeper.look()
        if time.monotonic() >= self._waits_due_at:
            self._waits_due_at = time.monotonic() + _WAITS_STORED_EVERY
            await add_own_waits(self._database)

    async def _turn(self, wanted: Callable[[str], bool]) -> None:
        """Starts one unit that is due, or else waits until something ends or it is time to look again.

        Taking a lease queues behind the writes of the units under way, so a crowd is let in only as fast as it
        can be served, and units that merely wait for a slow service hold nobody up.
        """
        await self._keep_house()
        now = self._clock.now()
        if not self._backlog or not 0 <= now - self._looked_at < POLL_SECONDS:
            due = await self._database.read(lambda tx: due_units(tx, now))
            ours = [unit for unit in due if unit not in self._running and self._units.is_ours(unit)]
            self._backlog = deque(sorted(filter(wanted, ours), key=lambda unit: not unit.startswith("deliver/")))
            self._looked_at = now
        if self._backlog:
            if wanted(unit := self._backlog.popleft()) and (lease := await self._units.acquire(unit)):
                self._running[unit] = asyncio.create_task(self._carry(lease))
                await asyncio.sleep(0)  # it must have begun, or cancelling it would not give the lease back
        else:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stirred.wait(), POLL_SECONDS)
        self._stirred.clear()
        while self._ended:
            if outcome := self._running.pop(unit := self._ended.pop()).result():
                self.outcomes[unit] = outcome
                if not outcome.busy:
                    self._thinking.discard(unit)

    async def _carry(self, lease: Lease) -> Wake | None:
        try:
            return await self._units.carry(lease)
        finally:
            self._ended.append(lease.unit)
            self._stirred.set()

    async def _wind_down(self) -> None:
        """A thought can be had again, but a write in flight is seen through to its challenge."""
        for unit, task in self._running.items():
            if unit.startswith("think/"):
                task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)
        self._running.clear()
        self._ended.clear()
