"""Runs one unit of work under its lease."""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from greenroom.character.actor import Actor
from greenroom.character.validation import from_environment
from greenroom.core.clock import MINUTE, span
from greenroom.core.errors import GreenroomError
from greenroom.core.observation import Kind
from greenroom.core.settings import Env, Settings
from greenroom.drivers.heartbeat import Heartbeat
from greenroom.drivers.timekeeper import Timekeeper
from greenroom.loop.inbox import Inbox
from greenroom.loop.noticing import watches
from greenroom.loop.posting import slots
from greenroom.loop.runtime import Runtime
from greenroom.loop.sessions import reschedule
from greenroom.loop.think import Thinking
from greenroom.outbox.accounts import change_account, get_account
from greenroom.outbox.bugs import bugs_as_errors
from greenroom.outbox.claiming import Claims
from greenroom.outbox.delivery import Delivery
from greenroom.outbox.outcomes import Outcomes
from greenroom.store import activity
from greenroom.store.actions import accounts_with_open_actions
from greenroom.store.database import StorageError, Tx
from greenroom.store.leases import Lease, LeaseLost, Wake, deliver_unit, think_unit, wake

logger = logging.getLogger(__name__)


class DriverSettings(Settings):
    lease_seconds: Annotated[float, Env("GREENROOM_LEASE_SECONDS")] = Field(default=15, ge=1)
    """How long a dead process keeps its work from the others."""


class Units:
    """The units of work that this process can run: `think` for each character, `deliver` for each account."""

    def __init__(self, runtime: Runtime, lease_seconds: float) -> None:
        self.runtime = runtime
        self.lease_seconds = lease_seconds
        self.timekeeper = Timekeeper(runtime)
        self._heartbeat = Heartbeat(runtime.database, runtime.clock, lease_seconds)

    @classmethod
    def of(cls, runtime: Runtime) -> "Units":
        settings = from_environment(DriverSettings, runtime.surroundings.environment)
        return cls(runtime, settings.lease_seconds)

    def is_ours(self, unit: str) -> bool:
        kind, _, name = unit.partition("/")
        if kind == "think":
            return name in self.runtime.cast and name not in self.runtime.withheld
        return name in self.runtime.accounts and not self.runtime.dry_run

    def start(self, tx: Tx, actors: Iterable[Actor], *, session_now: bool = False) -> None:
        """Makes characters due, and retries whatever the owner may have mended since they last ran."""
        self.timekeeper.note(tx)
        now, busy = self.runtime.clock.now(), accounts_with_open_actions(tx)
        for actor in actors:
            reschedule(tx, actor.id, rest_until=0, **({"next_session_at": 0} if session_now else {}))
            wake(tx, think_unit(actor.id), now)
            if not self.runtime.dry_run:
                Inbox(self.runtime.journal, actor).reopen_tried(tx)
            for channel in actor.channels.values():
                if channel.external and get_account(tx, channel.account).problem:
                    change_account(tx, channel.account, check_at=0)
                if channel.account in busy:
                    self.runtime.approvals.reopen_windows(
                        tx, channel.account, actor.character.settings.approval_seconds
                    )
                    wake(tx, deliver_unit(channel.account), now)
            for slot in slots(self.runtime, tx, actor):
                slot.retime()
            for watch in watches(tx, actor):
                if watch.source.kind is Kind.REPLY:  # its pace may have been slowed, and the owner may have set another
                    watch.bring_forward(tx, now if session_now else now + (watch.source.every or 0))

    async def run(self, unit: str) -> Wake | None:
        """None when the unit is not due, or is in other hands."""
        lease = await self.acquire(unit)
        return await self.carry(lease) if lease else None

    async def acquire(self, unit: str) -> Lease | None:
        def take(tx: Tx) -> Lease | None:
            self.timekeeper.note(tx)
            return Lease.acquire(tx, self.runtime.database, unit, self.runtime.clock.now(), self.lease_seconds)

        lease = await self.runtime.database.write(take, scope=[unit])
        return lease and lease.within(*self._touched_by(unit))

    def _touched_by(self, unit: str) -> Iterable[str]:
        """Whose rows it usually changes. Not a mailbox or a blog, which a whole cast may share and seldom uses."""
        kind, _, name = unit.partition("/")
        if kind == "deliver":
            return self.runtime.users.get(name, ())
        channels = actor.channels.values() if (actor := self.runtime.cast.get(name)) else ()
        return [channel.account for channel in channels if channel.network]

    async def carry(self, lease: Lease) -> Wake | None:
        """Does the unit's work and gives the lease back. None if it was taken over meanwhile."""
        database, clock = self.runtime.database, self.runtime.clock
        began = clock.now()
        try:
            with self._heartbeat.keeping(lease):
                outcome = await self._work(lease)
                await lease.write(self._release, lease, outcome, began)
        except LeaseLost:
            return None
        except asyncio.CancelledError:
            stopped = Wake(clock.now(), "stopped")
            await asyncio.shield(database.write(lambda tx: lease.release(tx, stopped), lease.scope))
            raise
        return outcome

    async def _work(self, lease: Lease) -> Wake:
        """One unit's failure must not stop the rest."""
        if not self.is_ours(lease.unit):  # dismissed while the lease was being taken
            return Wake(self.runtime.clock.now())
        try:
            with bugs_as_errors(passing=()):
                return await self._think_or_deliver(lease)
        except StorageError:
            raise
        except GreenroomError as error:
            return Wake(self.runtime.clock.now() + MINUTE, str(error), str(error))

    async def _think_or_deliver(self, lease: Lease) -> Wake:
        runtime = self.runtime
        kind, _, name = lease.unit.partition("/")
        if kind == "think":
            return await Thinking(runtime, runtime.cast[name], lease).run()
        claims, outcomes = Claims(runtime.approvals, runtime), Outcomes(runtime.journal, runtime.monitor)
        channel = runtime.accounts[name]
        await runtime.inheritance.ask(channel, lease)
        return await Delivery(claims, outcomes, channel, lease, runtime.inheritance).run()

    def _release(self, tx: Tx, lease: Lease, outcome: Wake, began: float) -> None:
        journal = self.runtime.journal
        if self.timekeeper.after_work(tx, began):
            outcome = replace(outcome, at=journal.clock.now())
        logger.debug("%s: %s; next in %s", lease.unit, outcome.why or "idle", span(outcome.at - journal.clock.now()))
        lease.release(tx, replace(outcome, why=journal.clean(outcome.why), problem=journal.clean(outcome.problem)))
        kind, _, name = lease.unit.partition("/")
        if not outcome.problem or journal.clean(outcome.problem) == lease.known_problem:
            return
        if kind == "think":
            journal.tell(tx, name, outcome.problem, activity.PROBLEM)
            return
        # Account trouble is told once, by the characters that it stops.
        for user in self.runtime.users.get(name, ()):
            if get_account(tx, name).trouble:
                wake(tx, think_unit(user), journal.clock.now())
            else:
                journal.tell(tx, user, outcome.problem, activity.PROBLEM)
