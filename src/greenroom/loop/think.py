"""`think(character)`: reads what is due, takes at most one step, and says when it is next due.

A session lives in the database between calls, so a reply can overtake it, a pause takes effect at once,
and another process can carry it on. A run lasts longer only while a service keeps it waiting: then it goes on with
whatever does not need that service.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from sqlalchemy import bindparam, delete

from greenroom.character.actor import Actor
from greenroom.core.clock import DAY, MINUTE, NEVER
from greenroom.loop.agenda import URGENT_KINDS, Agenda, first_usable, next_try_at
from greenroom.loop.errands import Errands, waiting_for
from greenroom.loop.feature import Engine
from greenroom.loop.inbox import LANE, Inbox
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

    @cached_property
    def _errands(self) -> Errands:
        return Errands(self.engine.patience)

    @property
    def _is_current(self) -> bool:
        """False once the character has been reloaded or dismissed."""
        return self.engine.cast.get(self.actor.id) is self.actor

    async def run(self) -> Wake:
        try:
            wake = await self._turn()
            return await self._see_errands_through(wake) if self._errands.any_left_behind else wake
        finally:
            await self._errands.abandon()

    async def _see_errands_through(self, wake: Wake) -> Wake:
        """Keeps the lease, which their writes need, and so must itself do whatever falls due meanwhile."""
        while self._errands:
            try:
                await self._errands.collect(wait=not (wake.busy and self._is_current))
            except ModelDown as outage:
                await self._rest(outage)
            if self._errands and self._is_current:
                wake = await self._turn()
        return (await self._situation()).wake(self.engine.clock.now(), wake.why, wake.problem, busy=True)

    async def _rest(self, outage: ModelDown) -> float:
        until = self.engine.clock.now() + outage.retry_after
        await self.lease.write(reschedule, self.actor.id, rest_until=until, rest_reason=str(outage))
        return until

    async def _turn(self) -> Wake:
        # What is read of something that is stuck may be out of date at once, so it counts as stuck for the whole turn.
        stuck = self._errands.taken
        situation = await self._look_around(await self._situation(), stuck)
        if situation.schedule.paused:
            return Wake(situation.next_look_at, PAUSED)
        now, schedule = self.engine.clock.now(), situation.schedule
        if situation.is_stranded:
            return situation.wake(NEVER, situation.troubles[0].why)
        if now < schedule.rest_until:
            return situation.wake(schedule.rest_until, schedule.rest_reason or "", schedule.rest_reason)
        if not (session := situation.open_session):
            if isinstance(begun := await self._begin(situation), Wake):
                return begun
            session, situation = begun[0], replace(situation, schedule=begun[1])
        try:
            under_way = sum(name.startswith(LANE) for name in stuck)
            return await self._carry_on(Agenda(self.engine, self.actor, session, self._errands, under_way), situation)
        except ModelDown as outage:
            return situation.wake(await self._rest(outage), str(outage), str(outage))

    async def _check(self, name: str, account: Account) -> None:
        with waiting_for():
            await self.engine.monitor.checked(self.actor.channels[name], account)

    async def _look_around(self, situation: Situation, stuck: frozenset[str]) -> Situation:
        now, errands = self.engine.clock.now(), self._errands
        unchecked = {name: account for name, account in situation.monitored.items() if account.check_at <= now}
        for name, account in unchecked.items():
            if name not in stuck:
                await errands.run(partial(self._check, name, account), name)
        if unchecked:
            stuck |= errands.taken
            situation = await self._situation()
        due = [watch for watch in situation.polled_watches if watch.due_at <= now]
        if not due:
            return situation
        for watch in due:
            if watch.service not in stuck | errands.taken:
                await errands.run(partial(Noticing(self.engine, self.actor, self.lease).poll, watch), watch.service)
        return await self.engine.database.glance(lambda tx: situation.after_polling(tx, self.actor))

    def _idle_until(self, tx: Tx, taken: frozenset[str]) -> float | None:
        """None if something urgent can be done now."""
        is_urgent = first_usable(self.engine, self.actor, tx, URGENT_KINDS, taken)
        return None if is_urgent else next_try_at(self.engine, self.actor, tx)

    async def _begin(self, situation: Situation) -> tuple[Session, Schedule] | Wake:
        engine, actor = self.engine, self.actor
        now, settings, last = engine.clock.now(), actor.character.settings.sessions, situation.session
        scheduled = now >= situation.schedule.next_session_at
        if scheduled:
            due = [watch for watch in situation.usable_watches if not watch.is_polled and watch.due_at <= now]
            await Noticing(engine, actor, self.lease).seek(due, self._errands)
        elif idle_until := await engine.database.glance(partial(self._idle_until, taken=self._errands.taken)):
            return situation.wake(min(idle_until, situation.schedule.next_session_at), "between sessions")
        elif last and last.steps >= settings.steps and now < (rested_at := (last.ended_at or 0) + MINUTE):
            return situation.wake(rested_at, "resting after a full session")

        def start(tx: Tx) -> tuple[Session, Schedule]:
            Inbox(engine.journal, actor).expire(tx)
            if scheduled:
                reschedule(tx, actor.id, next_session_at=now + settings.minutes * MINUTE)
            return start_session(tx, actor.id, now, scheduled=scheduled), get_schedule(tx, actor.id)

        return await self.lease.write(start)

    async def _runs_dry(self, agenda: Agenda) -> bool:
        """Takes the next step, if there is one."""
        if (item := await agenda.next_item()) and self._errands.take(item.lane):
            await Step(self.engine, self.actor, self.lease, agenda.session, item).take()
        return item is None

    async def _carry_on(self, agenda: Agenda, situation: Situation) -> Wake:
        engine, actor = self.engine, self.actor
        settings, session, errands = actor.character.settings, agenda.session, self._errands
        # After a long outage its finds are stale, so the session makes way for a new one.
        is_stale = engine.clock.now() - session.started_at > 4 * max(settings.sessions.minutes, 30) * MINUTE
        if not is_stale and not await errands.run(partial(self._runs_dry, agenda)):
            return situation.wake(engine.clock.now(), "in a session", busy=True)
        if errands and agenda.steps_left > 0 and engine.clock.now() < situation.schedule.next_session_at:
            return situation.wake(NEVER, "in a session")  # what a slow service brings is still in time
        await errands.run(partial(engine.features.end_session, actor, session), "the session's end")
        now = engine.clock.now()

        def close(tx: Tx) -> tuple[Situation, float]:
            close_session(tx, session, now)
            hold_unreviewed(tx, engine.journal, actor)
            Inbox(engine.journal, actor).drop_unused(tx)
            tx.execute(_PRUNE_TRACES, {"character": actor.id, "before": now - settings.trace_days * DAY})
            return Situation.read(tx, actor), next_try_at(engine, actor, tx)

        situation, try_at = await self.lease.write(close)
        more_to_do = agenda.steps_left <= 0
        next_at = min(situation.schedule.next_session_at, try_at, now + MINUTE if more_to_do else NEVER)
        return situation.wake(next_at, "between sessions", busy=is_stale)
