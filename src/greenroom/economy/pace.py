"""Free steps are earned by routine ones, which keeps their cost in proportion and an idle hour free."""

from dataclasses import dataclass
from itertools import takewhile

from sqlalchemy import bindparam, select

from greenroom.store.database import Tx
from greenroom.store.tables.loop import sessions

_SESSIONS_COUNTED = 64
_LATEST = (
    select(sessions.c.scheduled, (sessions.c.steps - sessions.c.free_steps).label("routine"), sessions.c.free_steps)
    .where(sessions.c.character == bindparam("character"))
    .order_by(sessions.c.id.desc())
    .limit(_SESSIONS_COUNTED)
)


@dataclass(frozen=True)
class Pace:
    routine_steps: int
    free_steps: int
    eventful: bool
    """There has been a routine step since the last scheduled session."""

    @classmethod
    def read(cls, tx: Tx, character_id: str) -> "Pace":
        current, *earlier = rows = tx.execute(_LATEST, {"character": character_id}).all()
        since = [current, *takewhile(lambda row: not row.scheduled, earlier)]
        return cls(
            sum(row.routine for row in rows), sum(row.free_steps for row in rows), any(row.routine for row in since)
        )

    def has_earned_a_step(self, every: int) -> bool:
        return self.routine_steps >= (self.free_steps + 1) * every
