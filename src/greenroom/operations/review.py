"""Lists drafts and carries out the owner's decisions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select

from greenroom.core.action import Action, State
from greenroom.loop.runtime import Runtime
from greenroom.store.actions import find_actions, get_action
from greenroom.store.database import Tx, unindexed
from greenroom.store.tables.outbox import actions


def _is_waiting(now: float, character_id: str | None) -> list[ColumnElement[bool]]:
    whose = [unindexed(actions.c.character) == character_id] if character_id else []
    return [actions.c.state == State.WAITING, actions.c.expires_at > now, *whose]


def count_waiting(tx: Tx, now: float, character_id: str | None = None) -> int:
    return tx.scalar(select(func.count()).where(*_is_waiting(now, character_id))) or 0


@dataclass(frozen=True)
class Review:
    runtime: Runtime

    async def waiting(self, character_id: str | None = None, limit: int | None = None) -> list[Action]:
        """Oldest first."""
        conditions = _is_waiting(self.runtime.clock.now(), character_id)
        return await self.runtime.database.read(
            lambda tx: find_actions(tx, *conditions, limit=limit, oldest_first=True)
        )

    async def get(self, action_id: int) -> Action:
        return await self.runtime.database.read(lambda tx: get_action(tx, action_id))

    async def _all_or_none(self, ids: Sequence[int], decide: Callable[[Tx, int], Action]) -> list[Action]:
        # Newest first, so that a companion is decided before the draft that would take it along.
        ordered = sorted(set(ids), reverse=True)
        return (await self.runtime.database.write(lambda tx: [decide(tx, each) for each in ordered]))[::-1]

    async def approve(self, revisions: Mapping[int, int | None]) -> list[Action]:
        """Takes each action's id, with the revision that the owner saw if that is known."""
        approve = self.runtime.approvals.approve
        return await self._all_or_none([*revisions], lambda tx, each: approve(tx, each, revisions[each]))

    async def reject(self, ids: Sequence[int], reason: str = "") -> list[Action]:
        return await self._all_or_none(ids, lambda tx, each: self.runtime.approvals.reject(tx, each, reason))

    async def hold(self, action_id: int) -> Action:
        return await self.runtime.database.write(lambda tx: self.runtime.approvals.hold(tx, action_id))

    async def resend(self, ids: Sequence[int]) -> list[Action]:
        return await self._all_or_none(ids, self.runtime.approvals.resend)

    async def edit(
        self, action_id: int, changes: Mapping[str, str], revision: int | None = None, *, approve: bool = False
    ) -> Action:
        def work(tx: Tx) -> Action:
            edited = self.runtime.approvals.edit(tx, action_id, changes, revision)
            return self.runtime.approvals.approve(tx, action_id) if approve else edited

        return await self.runtime.database.write(work)
