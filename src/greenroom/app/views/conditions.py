"""Whether each character can act, and what needs its owner. Every page, `status`, health and the metrics read this."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row, select

from greenroom.app.opening import OpenHome
from greenroom.character.actor import Actor
from greenroom.core.clock import NEVER
from greenroom.loop.think import PAUSED
from greenroom.outbox.accounts import get_account
from greenroom.store.database import Tx
from greenroom.store.leases import Wake, deliver_unit, think_unit
from greenroom.store.tables.loop import characters, units
from greenroom.store.tables.outbox import accounts

_OVERDUE_SECONDS = 5
_TROUBLED = select(accounts.c.id).where(accounts.c.frozen.is_not(None) | accounts.c.problem.is_not(None))


@dataclass(frozen=True)
class Condition:
    state: str
    why: str
    next_at: float | None = None
    paused: bool = False
    problems: list[str] = field(default_factory=list)
    """All that needs the owner, whatever the state."""

    @property
    def ailment(self) -> str | None:
        """What makes it unhealthy. A pause does not."""
        return self.why if self.state == "stopped" else next(iter(self.problems), None)


class _Survey:
    """Reads each table once, however large the cast."""

    def __init__(self, tx: Tx, open_home: OpenHome) -> None:
        self.open_home, self.now = open_home, open_home.runtime.clock.now()
        self.schedules = {row.id: row for row in tx.execute(select(characters))}
        self.units = {row.name: row for row in tx.execute(select(units))}
        self.troubles = {name: why for name in tx.scalars(_TROUBLED).all() if (why := get_account(tx, name).trouble)}

    def of(self, character_id: str) -> Condition:
        home, schedule = self.open_home, self.schedules.get(character_id)
        actor, flaw = home.runtime.cast.get(character_id), home.cast_files.problems.get(character_id, "")
        paused = bool(schedule and schedule.paused)
        if not (actor and schedule):
            return Condition("broken", flaw, None, paused, [flaw])
        flaw = f"{flaw} The last good version is still in use." if flaw else home.hindrance(character_id) or ""
        problems = [*dict.fromkeys(filter(None, (flaw, *self._problems(actor, schedule))))]
        state, why, next_at = ("broken", flaw, None) if flaw else self._state(actor, schedule, problems)
        return Condition(state, why, next_at if next_at and next_at < NEVER else None, paused, problems)

    def _troubles(self, actor: Actor) -> list[Wake]:
        return [self.troubles[each.account] for each in actor.channels.values() if each.account in self.troubles]

    def _problems(self, actor: Actor, schedule: Row[Any]) -> list[str | None]:
        names = [think_unit(actor.id), *(deliver_unit(each.account) for each in actor.channels.values())]
        return [
            *(trouble.why for trouble in self._troubles(actor)),
            schedule.rest_reason if self.now < schedule.rest_until else None,
            *(self.units[name].problem for name in names if name in self.units),
        ]

    def _state(self, actor: Actor, schedule: Row[Any], problems: list[str]) -> tuple[str, str, float | None]:
        unit, troubles = self.units.get(think_unit(actor.id)), self._troubles(actor)
        outlets = [each.account for each in actor.channels.values() if each.is_outlet]
        if self.open_home.final_report:
            return "finished", "the rehearsal is over", None
        if schedule.paused:
            return "paused", PAUSED, None
        if all(account in self.troubles for account in outlets):
            return "stuck", troubles[0].why, min(trouble.at for trouble in troubles)
        if self.now < schedule.rest_until:
            return "stuck", schedule.rest_reason or "", schedule.rest_until
        if not unit or (unit.leased_until or unit.due_at) < self.now - _OVERDUE_SECONDS:
            why = "nothing is running it; start `greenroom run`"
            return "stopped", f"{why}. Before it stopped: {problems[0]}" if problems else why, None
        if problems:
            return "hindered", problems[0], schedule.next_session_at
        return "idle", "between sessions", schedule.next_session_at


def conditions(tx: Tx, open_home: OpenHome, ids: Collection[str] = ()) -> dict[str, Condition]:
    """Those of these characters, or of all, in order of id."""
    survey = _Survey(tx, open_home)
    known = {*open_home.runtime.cast, *open_home.cast_files.problems}
    return {name: survey.of(name) for name in sorted(known.intersection(ids) if ids else known)}
