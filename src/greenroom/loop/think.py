"""`think(character)`: reads what is due, takes at most one step, and says when it is next due.

A session lives in the database between calls, so a reply can overtake it, a pause takes effect at once,
and another process can carry it on.
"""

from dataclasses import dataclass, replace

from sqlalchemy import bindparam, delete

from greenroom.character.actor import Actor
from greenroom.core.clock import DAY, MINUTE, NEVER
from greenroom.loop.agenda import URGENT_KINDS, Agenda, first_usable
from greenroom.loop.feature import Engine
from greenroom.loop.inbox import Inbox
from greenroom.loop.noticing import Noticing, Watch, watches
from greenroom.loop.sessions import (
    Schedule,
    Session,
    close_session,
    get_schedule,
    latest_session,
    reschedule,
    start_session,
)
from greenroom.loop.step import Step
from greenroom.models.backend import ModelDown
from greenroom.outbox.accounts import Account, get_account
from greenroom.outbox.clearance import hold_unreviewed
from greenroom.store.database import Tx
from greenroom.store.leases import Lease, Wake
from greenroom.store.tables.models import traces

PAUSED = "paused; `greenroom resume` continues"
_PRUNE_TRACES = delete(traces).where(traces.c.character == bindparam("character"), traces.c.at < bindparam("before"))


def _accounts(tx: Tx, actor: Actor) -> dict[str, Account]:
    return {name: get_account(tx, channel.account) for name, channel in actor.channels.items() if channel.external}


@dataclass(frozen=True)
class Situation:
    """What a run of `think` needs to know before it does anything."""

    schedule: Schedule
    session: Session | None
    accounts: dict[str, Account]
    """The external ones, by channel name."""
    outlets: list[str]
    watches: list[Watch]

    @classmethod
    def read(cls, tx: Tx, actor: Actor) -> "Situation":
        accounts = _accounts(tx, actor)
        outlets = [name for name, channel in actor.channels.items() if channel.is_outlet]
        return cls(get_schedule(tx, actor.id), latest_session(tx, actor.id), accounts, outlets, watches(tx, actor))

    def after_polling(self, tx: Tx, actor: Actor) -> "Situation":
        """Only this unit opens and closes sessions. The owner may have paused it, which the next run sees."""
        return replace(self, accounts=_accounts(tx, actor), watches=watches(tx, actor))

    @property
    def open_session(self) -> Session | None:
        return self.session if self.session and self.session.ended_at is None else None

    @property
    def troubles(self) -> list[Wake]:
        return [account.trouble for account in self.accounts.values() if account.trouble]

    @property
    def is_stranded(self) -> bool:
        return bool(self.outlets) and all(self.accounts[name].trouble for name in self.outlets)

    @property
    def usable_watches(self) -> list[Watch]:
        troubled = {name for name, account in self.accounts.items() if account.trouble}
        return [watch for watch in self.watches if watch.channel.name not in troubled]

    @property
    def polled_watches(self) -> list[Watch]:
        is_idle = self.schedule.paused or self.is_stranded
        return [watch for watch in self.usable_watches if watch.is_polled and (watch.source.always or not is_idle)]

    @property
    def monitored(self) -> dict[str, Account]:
        """The accounts that are checked. In a pause, only those whose problem holds up a source that is always read."""
        needed = {watch.channel.name for watch in self.watches if watch.source.always}
        return {
            name: account
            for name, account in self.accounts.items()
            if not account.frozen and (not self.schedule.paused or (account.problem and name in needed))
        }

    @property
    def next_look_at(self) -> float:
        checks = [account.check_at for account in self.monitored.values() if account.problem]
        return min([NEVER, *checks, *(watch.due_at for watch in self.polled_watches)])

    def wake(self, at: float, why: str, problem: str | None = None, *, busy: bool = False) -> Wake:
        """No later than the next poll or account check, and with whatever the owner should hear of."""
        problems = [problem, *(trouble.problem for trouble in self.troubles)]
        problems += [watch.problem for watch in self.usable_watches]
        return Wake(min(at, self.next_look_at), why, next(filter(None, problems), None), busy)


@dataclass(frozen=True)
class Thinking:
    """One run of `think` for one character."""

    engine: Engine
    actor: Actor
    lease: Lease

    async def _situation(self) -> Situation:
        return await self.engine.database.glance(lambda tx: Situation.read(tx, self.actor))

    async def run(self) -> Wake:
        situation = await self._look_around(await self._situation())
        if situation.schedule.paused:
            return Wake(situation.next_look_at, PAUSED)
        now, schedule = self.engine.clock.now(), situation.schedule
        if situation.is_stranded:
            return situation.wake(NEVER, situation.troubles[0].why)
        if now < schedule.rest_until:
            return situation.wake(schedule.rest_until, schedule.rest_reason or "", schedule.rest_reason)
        session = situation.open_session or await self._begin(situation)
        if isinstance(session, Wake):
            return session
        try:
            return await self._carry_on(session, situation)
        except ModelDown as outage:
            until, reason = self.engine.clock.now() + outage.retry_after, str(outage)
            await self.lease.write(reschedule, self.actor.id, rest_until=until, rest_reason=reason)
            return situation.wake(until, reason, reason)

    async def _look_around(self, situation: Situation) -> Situation:
        now = self.engine.clock.now()
        unchecked = {name: account for name, account in situation.monitored.items() if account.check_at <= now}
        for name, account in unchecked.items():
            await self.engine.monitor.checked(self.actor.channels[name], account)
        if unchecked:
            situation = await self._situation()
        due = [watch for watch in situation.polled_watches if watch.due_at <= now]
        if not due:
            return situation
        for watch in due:
            await Noticing(self.engine, self.actor, self.lease).poll(watch)
        return await self.engine.database.glance(lambda tx: situation.after_polling(tx, self.actor))

    async def _begin(self, situation: Situation) -> Session | Wake:
        engine, actor = self.engine, self.actor
        now, settings, last = engine.clock.now(), actor.character.settings.sessions, situation.session
        scheduled = now >= situation.schedule.next_session_at
        if scheduled:
            due = [watch for watch in situation.usable_watches if not watch.is_polled and watch.due_at <= now]
            await Noticing(engine, actor, self.lease).seek(due)
        elif not await engine.database.glance(lambda tx: first_usable(engine, actor, tx, URGENT_KINDS)):
            return situation.wake(situation.schedule.next_session_at, "between sessions")
        elif last and last.steps >= settings.steps and now < (rested_at := (last.ended_at or 0) + MINUTE):
            return situation.wake(rested_at, "resting after a full session")

        def start(tx: Tx) -> Session:
            Inbox(engine.journal, actor).expire(tx)
            if scheduled:
                reschedule(tx, actor.id, next_session_at=now + settings.minutes * MINUTE)
            return start_session(tx, actor.id, now, scheduled=scheduled)

        return await self.lease.write(start)

    async def _carry_on(self, session: Session, situation: Situation) -> Wake:
        engine, actor = self.engine, self.actor
        settings = actor.character.settings
        # After a long outage its finds are stale, so the session makes way for a new one.
        is_stale = engine.clock.now() - session.started_at > 4 * max(settings.sessions.minutes, 30) * MINUTE
        if not is_stale and (item := await Agenda(engine, actor, session).next_item()):
            await Step(engine, actor, self.lease, session, item).take()
            return situation.wake(engine.clock.now(), "in a session", busy=True)
        await engine.features.end_session(actor, session)
        now = engine.clock.now()

        def close(tx: Tx) -> Situation:
            close_session(tx, session, now)
            hold_unreviewed(tx, engine.journal, actor)
            Inbox(engine.journal, actor).drop_unused(tx)
            tx.execute(_PRUNE_TRACES, {"character": actor.id, "before": now - settings.trace_days * DAY})
            return Situation.read(tx, actor)

        situation = await self.lease.write(close)
        more_to_do = session.steps >= settings.sessions.steps
        next_at = min(situation.schedule.next_session_at, now + MINUTE if more_to_do else NEVER)
        return situation.wake(next_at, "between sessions", busy=is_stale)
