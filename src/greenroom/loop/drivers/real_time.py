"""Runs units as they fall due on the wall clock."""

import asyncio
import contextlib
from collections.abc import Callable

from greenroom.core.clock import MINUTE
from greenroom.loop.drivers.units import Units
from greenroom.store.actions import accounts_with_open_actions
from greenroom.store.database import Tx
from greenroom.store.leases import Wake, deliver_unit, due_units, next_due, think_unit, wake

POLL_SECONDS = 0.5
ONCE_PATIENCE = 5 * MINUTE


class RealTime:
    def __init__(self, units: Units) -> None:
        self._units = units
        self._database = units.runtime.database
        self._clock = units.runtime.clock
        self._running: dict[str, asyncio.Task[Wake | None]] = {}
        self._stopping = asyncio.Event()
        self.outcomes: dict[str, Wake] = {}
        """The last outcome of each unit."""

    def stop(self) -> None:
        self._stopping.set()

    async def forever(self) -> None:
        await self._database.write(lambda tx: self._units.start(tx, self._units.runtime.cast.values()))
        try:
            while not self._stopping.is_set():
                await self._turn(lambda unit: True)
        finally:
            await self._wind_down()

    async def once(self) -> None:
        """One session for each character, then whatever can be delivered within five minutes."""
        cast = self._units.runtime.cast
        await self._database.write(lambda tx: self._units.start(tx, cast.values(), session_now=True))
        thinkers = {think_unit(name) for name in cast}
        try:
            while not self._stopping.is_set() and (left := thinkers - self._finished()):
                await self._turn(lambda unit: unit in left or unit not in thinkers)
                # Another process may have had the session; asking the unit again is how to find out.
                await self._database.write(lambda tx: self._wake_idle(tx, thinkers))
            deadline = self._clock.now() + ONCE_PATIENCE
            self.outcomes = {unit: outcome for unit, outcome in self.outcomes.items() if unit in thinkers}
            await self._database.write(self._wake_deliveries)
            while not self._stopping.is_set() and await self._has_deliveries(deadline):
                await self._turn(lambda unit: unit not in thinkers)
        finally:
            await self._wind_down()

    def _finished(self) -> set[str]:
        return {unit for unit, outcome in self.outcomes.items() if not outcome.busy}

    def _wake_idle(self, tx: Tx, thinkers: set[str]) -> None:
        for unit in thinkers - self._finished() - self._running.keys():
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

    async def _turn(self, wanted: Callable[[str], bool]) -> None:
        """Starts what is due, then waits until something ends or it is time to look again."""
        now = self._clock.now()
        for unit in await self._database.read(lambda tx: due_units(tx, now)):
            if unit not in self._running and self._units.is_ours(unit) and wanted(unit):
                self._running[unit] = asyncio.create_task(self._units.run(unit))
        if self._running:
            await asyncio.wait(self._running.values(), timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        else:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), POLL_SECONDS)
        for unit in [unit for unit, task in self._running.items() if task.done()]:
            if outcome := self._running.pop(unit).result():
                self.outcomes[unit] = outcome

    async def _wind_down(self) -> None:
        """A thought can be had again, but a write in flight is seen through to its challenge."""
        for unit, task in self._running.items():
            if unit.startswith("think/"):
                task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)
        self._running.clear()
