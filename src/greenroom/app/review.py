"""Lists drafts and carries out the owner's decisions."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from greenroom.app.directing.week import zone_of
from greenroom.app.waiting import find_waiting
from greenroom.core.action import Action, State
from greenroom.core.times import read_time
from greenroom.features.learning.corrections import check_advice
from greenroom.loop.runtime import Runtime
from greenroom.outbox.approval import EDITOR_SECONDS, RESENDABLE, NotPossibleNow
from greenroom.outbox.deletion import means_of_deleting, propose_deletion
from greenroom.store.actions import get_action
from greenroom.store.database import Tx


@dataclass(frozen=True)
class Review:
    runtime: Runtime

    async def waiting(
        self, character_id: str | None = None, limit: int | None = None, *, or_just_decided: bool = False
    ) -> list[Action]:
        """The drafts that wait, oldest first."""
        now = self.runtime.clock.now()
        return await self.runtime.database.read(
            lambda tx: find_waiting(tx, now, character_id, limit, or_just_decided=or_just_decided)
        )

    async def get(self, action_id: int) -> Action:
        return await self.runtime.database.read(lambda tx: get_action(tx, action_id))

    async def _all_or_none(self, ids: Sequence[int], decide: Callable[[Tx, int], Action]) -> list[Action]:
        # Newest first, so that a companion is decided before the draft that would take it along.
        ordered = sorted(set(ids), reverse=True)
        return (await self.runtime.database.write(lambda tx: [decide(tx, each) for each in ordered]))[::-1]

    async def approve(self, revisions: Mapping[int, int | None]) -> list[Action]:
        """Approves drafts, given each id with the revision that the owner saw if that is known."""
        approve = self.runtime.approvals.approve
        return await self._all_or_none([*revisions], lambda tx, each: approve(tx, each, revisions[each]))

    async def schedule(self, revisions: Mapping[int, int | None], when: str) -> list[Action]:
        """Approves drafts for a time, or moves approved ones to it."""
        schedule = self.runtime.approvals.schedule
        return await self._all_or_none(
            [*revisions], lambda tx, each: schedule(tx, each, self.time_for(tx, each, when), revisions[each])
        )

    def time_for(self, tx: Tx, action_id: int, when: str) -> float:
        return read_time(when, self.runtime.clock.now(), zone_of(self.runtime, get_action(tx, action_id).character))

    async def withdraw(self, ids: Sequence[int]) -> list[Action]:
        return await self._all_or_none(ids, self.runtime.approvals.withdraw)

    async def reject(self, ids: Sequence[int], reason: str = "", *, advises: bool = False) -> list[Action]:
        """With `advises`, the reason becomes standing advice."""

        def reject(tx: Tx, action_id: int) -> Action:
            if advises:
                self.check_advice(tx, action_id, reason)
            return self.runtime.approvals.reject(tx, action_id, reason, advises=advises)

        return await self._all_or_none(ids, reject)

    def check_advice(self, tx: Tx, action_id: int, reason: str) -> None:
        action = get_action(tx, action_id)
        check_advice(tx, self.runtime.approvals.actor_of(action).character, reason)

    async def delete(self, ids: Sequence[int]) -> list[Action]:
        """Queues the deletion of published texts, and returns the deletions."""
        return await self._all_or_none(ids, self.queue_deletion)

    def queue_deletion(self, tx: Tx, action_id: int, *, undoable: bool = False) -> Action:
        approvals, deletion = self.runtime.approvals, propose_deletion(tx, self.runtime.journal, action_id)
        if deletion.state is not State.WAITING:
            return deletion
        return approvals.approve_soon(tx, deletion.id, None) if undoable else approvals.approve(tx, deletion.id)

    def may_delete(self, action: Action) -> bool:
        with suppress(NotPossibleNow):
            return bool(means_of_deleting(self.runtime.journal, action))
        return False

    async def hold(self, action_id: int) -> Action:
        return await self.runtime.database.write(lambda tx: self.runtime.approvals.hold(tx, action_id))

    async def mark_editor(self, action_id: int, *, is_open: bool) -> None:
        await self.runtime.database.write(lambda tx: self.runtime.approvals.mark_editor(tx, action_id, is_open=is_open))

    @asynccontextmanager
    async def editing(self, action_id: int) -> AsyncIterator[Action]:
        """Keeps a draft from leaving while the owner types."""

        async def renew() -> None:
            while True:
                await asyncio.sleep(EDITOR_SECONDS / 4)
                await self.mark_editor(action_id, is_open=True)

        await self.mark_editor(action_id, is_open=True)
        renewing = asyncio.create_task(renew())
        try:
            yield await self.hold(action_id)
        finally:
            renewing.cancel()
            await self.mark_editor(action_id, is_open=False)

    def may_resend(self, action: Action) -> bool:
        return action.state in RESENDABLE and not self.runtime.approvals.bar_to_resending(action)

    async def resend(self, ids: Sequence[int]) -> list[Action]:
        return await self._all_or_none(ids, self.runtime.approvals.resend)

    async def edit(
        self, action_id: int, changes: Mapping[str, str], revision: int | None = None, *, approve: bool = False
    ) -> Action:
        def work(tx: Tx) -> Action:
            edited = self.runtime.approvals.edit(tx, action_id, changes, revision)
            return self.runtime.approvals.approve(tx, action_id) if approve else edited

        return await self.runtime.database.write(work)
