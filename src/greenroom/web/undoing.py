"""Carries out the page's decisions once they can no longer be undone, whether or not the characters are running."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from greenroom.core.action import QUEUED, Action, Decision
from greenroom.loop.runtime import Runtime
from greenroom.outbox.approval import UNDO_SECONDS
from greenroom.store.actions import find_actions
from greenroom.store.database import StorageError, Tx, one_of
from greenroom.store.tables.outbox import actions


@dataclass(frozen=True)
class UndoTimers:
    runtime: Runtime
    _timers: dict[int, asyncio.Task[None]] = field(default_factory=dict)

    async def decide(self, defer: Callable[[Tx], Action]) -> Action:
        action = await self.runtime.database.write(defer)
        self._start(action)
        return action

    def _start(self, action: Action) -> None:
        if earlier := self._timers.pop(action.id, None):
            earlier.cancel()
        if action.decision:
            self._timers[action.id] = asyncio.create_task(self._settle(action.id, action.decision))

    async def _settle(self, action_id: int, decision: Decision) -> None:
        await asyncio.sleep(UNDO_SECONDS)
        with suppress(StorageError):  # the decision is stored, and the account's next delivery settles it
            await self.runtime.database.write(lambda tx: self.runtime.approvals.settle(tx, action_id, decision))
        del self._timers[action_id]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Takes up the decisions that an earlier process left."""
        deferred = one_of(actions.c.state, QUEUED), actions.c.decision.is_not(None)
        for action in await self.runtime.database.read(lambda tx: find_actions(tx, *deferred)):
            self._start(action)
        try:
            yield
        finally:
            for timer in self._timers.values():
                timer.cancel()
