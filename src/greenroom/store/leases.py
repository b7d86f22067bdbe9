"""Units of work: when each is due, and who may run it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Concatenate, ParamSpec

from sqlalchemy import bindparam, case, func, or_, select, update

from greenroom.core.clock import NEVER
from greenroom.core.saved import T
from greenroom.store.database import Database, Tx, add_rows
from greenroom.store.scopes import WHOLE_HOME, Scope
from greenroom.store.tables.loop import units

P = ParamSpec("P")


class LeaseLost(Exception):
    """Another process has taken the unit over. Whatever was in hand must be dropped."""


@dataclass(frozen=True)
class Wake:
    """When a unit is next due, and why not sooner."""

    at: float
    why: str = ""
    problem: str | None = None
    """Something that the owner should hear of."""
    busy: bool = False
    """Work is under way, such as an open session."""


def think_unit(character: str) -> str:
    return f"think/{character}"


def deliver_unit(account: str) -> str:
    return f"deliver/{account}"


_NAMED = units.c.name == bindparam("unit")
_HELD = _NAMED & (units.c.epoch == bindparam("held_epoch"))
_SOONER = case((units.c.due_at > bindparam("at"), bindparam("at")), else_=units.c.due_at)
_AVAILABLE = or_(
    (units.c.due_at <= bindparam("now")) & units.c.leased_until.is_(None),
    units.c.leased_until <= bindparam("now"),
)
_WAKE = update(units).where(_NAMED).values(due_at=_SOONER)
_DUE = select(units.c.name, units.c.epoch).where(_AVAILABLE).order_by(units.c.due_at)
_AT = func.coalesce(units.c.leased_until, units.c.due_at).label("at")
_NEXT = select(units.c.name, _AT).where(_AT < NEVER).order_by(_AT, units.c.name)
_TURN = select(_AT, units.c.epoch).where(_NAMED)
# While leased, `due_at` collects the wake-ups that arrive, so that releasing cannot overwrite one.
_ACQUIRE = (
    update(units)
    .where(_NAMED, _AVAILABLE)
    .values(epoch=units.c.epoch + 1, leased_until=bindparam("until"), due_at=NEVER)
    .returning(units.c.epoch, units.c.problem)
)
_CHECK = select(units.c.name).where(_HELD)
_RENEW = update(units).where(_HELD, units.c.leased_until.is_not(None)).values(leased_until=bindparam("until"))
_RELEASE = update(units).where(_HELD).values(due_at=_SOONER, leased_until=None)


def wake(tx: Tx, unit: str, at: float) -> None:
    """Brings a unit forward. Never delays it."""
    if not tx.execute(_WAKE, {"unit": unit, "at": at}).rowcount:
        add_rows(tx, units, {"name": unit, "due_at": at})


def due_units(tx: Tx, now: float) -> dict[str, int]:
    """The units that can be run, the longest waiting first, each with the epoch of its latest lease."""
    return dict(tx.execute(_DUE, {"now": now}).all())


def next_turn(tx: Tx, unit: str) -> tuple[float, int]:
    """When the unit can next be run, and the epoch of its latest lease."""
    row = tx.execute(_TURN, {"unit": unit}).one()
    return row.at, row.epoch


def next_due(tx: Tx) -> list[tuple[str, float]]:
    """Every unit that will ever be due, with its time, soonest first."""
    return [(row.name, row.at) for row in tx.execute(_NEXT)]


@dataclass(frozen=True)
class Lease:
    database: Database
    unit: str
    epoch: int
    known_problem: str | None
    scope: Scope = WHOLE_HOME

    @classmethod
    def acquire(cls, tx: Tx, database: Database, unit: str, now: float, seconds: float) -> "Lease | None":
        row = tx.execute(_ACQUIRE, {"unit": unit, "now": now, "until": now + seconds}).first()
        return cls(database, unit, row.epoch, row.problem) if row else None

    def within(self, *names: str) -> "Lease":
        """The same lease, for writes that touch only the unit, these, and whatever it was given before."""
        return replace(self, scope=(self.unit, *self.scope, *names))

    @property
    def _held(self) -> dict[str, str | int]:
        return {"unit": self.unit, "held_epoch": self.epoch}

    async def write(self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Calls `work(tx, …)` in a transaction that runs only while this lease is the current one."""

        def guarded(tx: Tx) -> T:
            if not tx.execute(_CHECK, self._held).first():
                raise LeaseLost(self.unit)
            return work(tx, *args, **kwargs)

        return await self.database.write(guarded, self.scope)

    @staticmethod
    def renew(tx: Tx, leases: Iterable["Lease"], until: float) -> None:
        tx.execute(_RENEW, [{**lease._held, "until": until} for lease in leases])

    def release(self, tx: Tx, next_wake: Wake) -> None:
        tx.execute(_RELEASE, {**self._held, "at": next_wake.at, "why": next_wake.why, "problem": next_wake.problem})
