"""Keeps the stored times true to a clock that has been set back, so that no reader need doubt them.

A leap forward looks the same as a stop, so it is only noted. If the clock then goes back, the leap was false, and what
was written after it is moved back. Without such a leap everything is, and is put forward again if the clock returns.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Double, Table, and_, delete, func, select, true, update

from greenroom.core.clock import DAY, MINUTE, NEVER
from greenroom.core.observation import Record
from greenroom.core.saved import Saved
from greenroom.store.database import Tx, add_rows
from greenroom.store.tables.base import metadata
from greenroom.store.tables.loop import observations, saved_values, sources
from greenroom.store.tables.models import spending
from greenroom.store.tables.outbox import actions, activity
from greenroom.store.values import HOME, load, save

NOTE_EVERY = MINUTE
TOLERANCE = 5 * MINUTE
"""A smaller step back is waited out."""
_RETURN_WITHIN = 7 * DAY
_LONGEST_WAIT = 31 * DAY
_ENDINGS = ("at", "until", "deadline")


@dataclass(frozen=True)
class Shift:
    """Moves the times from `since` on. `latest` is the last that the clock showed."""

    since: float
    latest: float
    seconds: float

    def apply(self, tx: Tx) -> None:
        # Inside JSON, only its size tells a time from another number.
        first = (tx.scalar(select(func.min(activity.c.at))) or self.latest) - _LONGEST_WAIT
        for table in metadata.tables.values():  # a running engine has imported its features, and so their tables
            for column in table.columns:
                is_time = isinstance(column.type, Double) and column.name.rpartition("_")[2] in _ENDINGS
                if is_time and not column.info.get("by_calendar"):
                    wrong = (column >= max(self.since, 1), column < NEVER / 2)
                    tx.execute(update(table).where(*wrong).values({column: column + self.seconds}))
        ours = self._mover(max(self.since, first))
        _rewrite(tx, saved_values, "value", saved_values.c.owner != HOME, ours)
        _rewrite(tx, actions, "decision", actions.c.decision.is_not(None), ours)
        for name in ("progress", "challenge"):
            _rewrite(tx, actions, name, actions.c.sent_at >= self.since + self.seconds, ours)
        if self.seconds < 0:  # these hold the services' own times too, which are never in the future
            future = self._mover(max(self.since, self.latest + self.seconds + TOLERANCE))
            _rewrite(tx, sources, "cursor", true(), future)
            _rewrite(tx, observations, "body", observations.c.body.is_not(None), future)
        self._move_spending(tx)

    def _mover(self, since: float) -> Callable[[Any], Any]:
        def move(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: move(each) for key, each in value.items()}
            if isinstance(value, list):
                return [*map(move, value)]
            is_time = isinstance(value, float) and since <= value <= self.latest + _LONGEST_WAIT
            return value + self.seconds if is_time else value

        return move

    def _move_spending(self, tx: Tx) -> None:
        """What was spent on the last of the wrong days counts against today."""
        days, first = int((self.latest + self.seconds) // DAY - self.latest // DAY), int(self.since // DAY)
        touched = spending.c.day >= first + min(days, 0)
        merged: dict[tuple[str, int], dict[str, Any]] = {}
        for row in tx.execute(select(spending).where(touched)).mappings().all():
            key = {"character": row["character"], "day": row["day"] + (days if row["day"] >= first else 0)}
            total = merged.setdefault((key["character"], key["day"]), key)
            total |= {name: total.get(name, 0) + row[name] for name in row if name not in ("character", "day", "hours")}
        tx.execute(delete(spending).where(touched))
        add_rows(tx, spending, *merged.values())


def _rewrite(tx: Tx, table: Table, name: str, among: ColumnElement[bool], change: Callable[[Any], Any]) -> None:
    key = list(table.primary_key)
    for value, *row in tx.execute(select(table.c[name], *key).where(among)).all():
        if (changed := change(value)) != value:
            same = and_(*(column == part for column, part in zip(key, row, strict=True)))
            tx.execute(update(table).where(same).values({name: changed}))


class _Readings(Record):
    latest: float
    leaps: tuple[tuple[float, float], ...] = ()
    """Where each landed, and its size. A leap is dropped once a later one is as large."""
    setback: tuple[float, float, float] | None = None
    """Of the last: from when times were moved, by how much, and when."""


_CLOCK = Saved[_Readings | None]("clock", _Readings, None)


def note_time(tx: Tx, now: float, last_seen: float = 0.0) -> Shift | None:
    """Returns the shift that was made, if the clock has jumped."""
    readings = load(tx, HOME, _CLOCK) or _Readings(latest=tx.scalar(select(func.max(activity.c.at))) or now)
    latest, shift = readings.latest, None
    if 0 < last_seen - latest <= NOTE_EVERY:
        latest = last_seen
    step, leaps, setback = now - latest, readings.leaps, readings.setback
    if step < -TOLERANCE:
        since = next((landed for landed, size in reversed(leaps) if size >= -step - TOLERANCE), 0.0)
        shift = Shift(since, latest, step)
        leaps, setback = tuple(leap for leap in leaps if leap[0] < since), (since + step, -step, now)
    elif setback and latest - setback[2] < _RETURN_WITHIN and step > max(setback[1] - TOLERANCE, TOLERANCE):
        shift, setback = Shift(setback[0], latest, min(setback[1], step)), None
        leaps = (*leaps, (shift.since + shift.seconds, shift.seconds))
    elif step > TOLERANCE:
        leaps = (*(leap for leap in leaps if leap[1] > step), (now, step))
    if shift:
        shift.apply(tx)
    reading = now if shift else max(now, latest)
    save(tx, HOME, _CLOCK, _Readings(latest=reading, leaps=leaps, setback=setback))
    return shift
