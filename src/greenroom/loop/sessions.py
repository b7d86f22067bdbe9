"""Sessions, and when a character next has one."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, select, update

from greenroom.store.database import Tx, change_row, insert_row
from greenroom.store.tables.loop import characters, sessions

_SCHEDULE = select(characters).where(characters.c.id == bindparam("character"))
_LATEST = select(sessions).where(sessions.c.character == bindparam("character")).order_by(sessions.c.id.desc()).limit(1)
_COUNT_STEP = (
    update(sessions)
    .where(sessions.c.id == bindparam("session"))
    .values(steps=sessions.c.steps + 1, free_steps=sessions.c.free_steps + bindparam("free"))
)


@dataclass(frozen=True)
class Schedule:
    id: str
    paused: bool
    next_session_at: float
    rest_until: float
    """No step is taken before this, because the model is down or the budget is spent."""
    rest_reason: str | None


@dataclass(frozen=True)
class Session:
    id: int
    character: str
    scheduled: bool
    """False when a reply, task or post started it early. Such a session seeks no finds and has no free steps."""
    started_at: float
    ended_at: float | None = None
    steps: int = 0
    free_steps: int = 0


def get_schedule(tx: Tx, character_id: str) -> Schedule:
    return Schedule(*tx.execute(_SCHEDULE, {"character": character_id}).one())


def reschedule(tx: Tx, /, character_id: str, **columns: Any) -> None:
    change_row(tx, characters, {"id": character_id}, columns)


def latest_session(tx: Tx, character_id: str) -> Session | None:
    row = tx.execute(_LATEST, {"character": character_id}).first()
    return Session(*row) if row else None


def start_session(tx: Tx, character_id: str, now: float, *, scheduled: bool) -> Session:
    row = {"character": character_id, "scheduled": scheduled, "started_at": now}
    return Session(insert_row(tx, sessions, row), character_id, scheduled, now)


def count_step(tx: Tx, session: Session, *, free: bool) -> None:
    tx.execute(_COUNT_STEP, {"session": session.id, "free": int(free)})


def close_session(tx: Tx, session: Session, now: float) -> None:
    change_row(tx, sessions, {"id": session.id}, {"ended_at": now})
