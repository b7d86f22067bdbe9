"""Runs units on a simulated clock, which moves only when nothing is due."""

import asyncio
from collections.abc import Awaitable, Callable

from greenroom.core.clock import SimulatedClock
from greenroom.drivers.units import Units
from greenroom.store.leases import next_due


async def simulate(
    units: Units, clock: SimulatedClock, until: float, after_each: Callable[[], Awaitable[None]] | None = None
) -> None:
    """Units run one at a time and in a fixed order, so that a seed gives the same run."""
    await units.timekeeper.look()
    while True:
        upcoming = [(unit, at) for unit, at in await units.runtime.database.read(next_due) if units.is_ours(unit)]
        if not upcoming or upcoming[0][1] > until:
            clock.time = max(clock.time, until)
            return
        clock.time = max(clock.time, upcoming[0][1])
        for unit in [unit for unit, at in upcoming if at <= clock.time]:
            await units.run(unit)
            await asyncio.sleep(0)  # lets the page, and Ctrl-C, in
            if after_each:
                await after_each()
