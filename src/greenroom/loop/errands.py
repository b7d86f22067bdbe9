"""Lets `think` go on while a service keeps it waiting.

Each piece of its work is an errand, and they run one after another. One that waits too long for a service is left to
finish by itself, under the same lease, and meanwhile only the work that needs what it holds is put off.
"""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from greenroom.core.saved import T

PATIENCE = 2.0
"""How many real seconds one call to a service may hold up the rest of a character's work."""
Work = Callable[[], Coroutine[Any, Any, T]]


@dataclass
class _Errand:
    patience: float
    holds: set[str] = field(default_factory=set)
    gave_way: asyncio.Event = field(default_factory=asyncio.Event)
    """It has ended, or is stuck."""

    def give_way(self, *services: str) -> None:
        self.holds.update(services)
        self.gave_way.set()


_CURRENT: ContextVar[_Errand | None] = ContextVar("errand", default=None)


@contextmanager
def waiting_for(*services: str) -> Iterator[None]:
    """Marks a call that may hang. If it does, other work keeps away from these services until its errand ends."""
    errand = _CURRENT.get()
    timer = errand and asyncio.get_running_loop().call_later(errand.patience, errand.give_way, *services)
    try:
        yield
    finally:
        if timer:
            timer.cancel()


class Errands:
    """Those of one run of `think`. Without `patience` none is left behind, which keeps simulated time repeatable."""

    def __init__(self, patience: float | None) -> None:
        self._patience = patience
        self._unfinished: dict[asyncio.Task[Any], _Errand] = {}
        self.any_left_behind = False

    def __bool__(self) -> bool:
        """Whether any has yet to be collected."""
        return bool(self._unfinished)

    def _others(self) -> dict[asyncio.Task[Any], _Errand]:
        own = _CURRENT.get()
        return {task: each for task, each in self._unfinished.items() if each is not own and not task.done()}

    @property
    def taken(self) -> frozenset[str]:
        """What the other errands hold."""
        return frozenset(name for each in self._others().values() for name in each.holds)

    def take(self, name: str) -> bool:
        """Holds something for the errand that calls. False if another has it."""
        if name in self.taken:
            return False
        if errand := _CURRENT.get():
            errand.holds.add(name)
        return True

    async def run(self, work: Work[T], needs: str | None = None) -> T | None:
        """None if it is left behind, as it is at once when it must queue for what it `needs`."""
        if self._patience is None:
            return await work()
        errand = _Errand(self._patience, {needs} if needs else set())
        ahead = [task for task, each in self._others().items() if needs in each.holds]

        async def carry_out() -> T:
            _CURRENT.set(errand)
            if ahead:
                errand.give_way()
                await asyncio.wait(ahead)
            return await work()

        task = asyncio.create_task(carry_out())
        task.add_done_callback(lambda _: errand.give_way())
        self._unfinished[task] = errand
        await errand.gave_way.wait()
        if not task.done():
            self.any_left_behind = True
            return None
        del self._unfinished[task]
        return task.result()

    async def collect(self, *, wait: bool) -> None:
        """Raises what any that was left behind has raised. With `wait`, first gives them a moment to end."""
        if wait:
            await asyncio.wait(self._unfinished, timeout=self._patience, return_when=asyncio.FIRST_COMPLETED)
        for task in [task for task in self._unfinished if task.done()]:
            del self._unfinished[task]
            task.result()

    async def abandon(self) -> None:
        for task in self._unfinished:
            task.cancel()
        await asyncio.gather(*self._unfinished, return_exceptions=True)
