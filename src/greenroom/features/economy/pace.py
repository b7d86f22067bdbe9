"""Free steps are earned by routine ones, which keeps their cost in proportion and an idle hour free."""

from dataclasses import dataclass
from itertools import takewhile

from sqlalchemy import bindparam, func, select

from greenroom.features.economy.tables import purchases
from greenroom.store.database import Tx
from greenroom.store.tables.loop import sessions

_SESSIONS_COUNTED = 64
# Buying a tool and trying it out happen once per tool, and would otherwise crowd out the first days' work.
_STEPS_GIVEN_PER_PURCHASE = 2
_LATEST = (
    select(sessions, (sessions.c.steps - sessions.c.free_steps).label("routine"))
    .where(sessions.c.character == bindparam("character"))
    .order_by(sessions.c.id.desc())
    .limit(_SESSIONS_COUNTED)
)
_BOUGHT = select(func.count()).where(
    purchases.c.character == bindparam("character"), purchases.c.at >= bindparam("since")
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
        bought = tx.scalar(_BOUGHT, {"character": character_id, "since": rows[-1].started_at}) or 0
        return cls(
            routine_steps=sum(row.routine for row in rows),
            free_steps=max(sum(row.free_steps for row in rows) - _STEPS_GIVEN_PER_PURCHASE * bought, 0),
            eventful=any(row.routine for row in (current, *takewhile(lambda row: not row.scheduled, earlier))),
        )

    def has_earned_a_step(self, every: int) -> bool:
        return self.routine_steps >= (self.free_steps + 1) * every
