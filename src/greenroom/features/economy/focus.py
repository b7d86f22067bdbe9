"""Where a character's own time goes. Only modes, times and hashes are kept, so no screen can leak through here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import takewhile

from sqlalchemy import bindparam, func, select

from greenroom.core.action import Action, Change, State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.observation import Kind, Record
from greenroom.core.saved import Saved
from greenroom.features.economy.tables import purchases
from greenroom.store.database import Tx
from greenroom.store.tables.loop import sessions
from greenroom.store.values import load, save

_REST_WHEN_CHANGED = HOUR
_REST_WHEN_FRUITFUL = 6 * HOUR
_REST_OTHERWISE = DAY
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


class Mode(StrEnum):
    """The screens of free steps, in the order in which a new character meets them."""

    PLAN = "plan"
    RESEARCH = "research"
    BLOG = "blog"
    SOCIAL = "social"
    EMAIL = "email"
    MEMORY = "memory"
    HOME = "home"
    SHOP = "shop"


class Visit(Record):
    at: float
    fingerprint: str
    fruitful: bool


class Focus(Record):
    mode: Mode = Mode.HOME
    chosen_in: int | None = None
    """The session in which the character asked for `mode`, until it has seen that screen."""
    closed_in: int | None = None
    """The session whose free steps are over."""
    waiting: tuple[Mode, ...] = ()
    """Modes in which code knows of work, most pressing first."""
    visits: Mapping[Mode, Visit] = {}

    @classmethod
    def load(cls, tx: Tx, character_id: str) -> "Focus":
        return load(tx, character_id, _FOCUS)

    def save(self, tx: Tx, character_id: str) -> None:
        save(tx, character_id, _FOCUS, self)

    def visited_at(self, mode: Mode) -> float:
        return self.visits[mode].at if mode in self.visits else 0.0

    def is_rested(self, mode: Mode, fingerprint: str, now: float) -> bool:
        """Whether code may open a screen again. One that is unchanged, and led to nothing, waits longest."""
        if not (visit := self.visits.get(mode)):
            return True
        if visit.fingerprint != fingerprint:
            return now - visit.at >= _REST_WHEN_CHANGED
        return now - visit.at >= (_REST_WHEN_FRUITFUL if visit.fruitful else _REST_OTHERWISE)

    def after(self, mode: Mode, visit: Visit) -> "Focus":
        chosen = {"mode": mode, "chosen_in": None} if self.chosen_in is None or mode == self.mode else {}
        return self.but(visits={**self.visits, mode: visit}, **chosen)

    def opening(self, opened: Mode | None, empty: Collection[Mode]) -> "Focus":
        """Stops waiting for the mode that opens, and for those in which nothing can be done."""
        waiting = tuple(mode for mode in self.waiting if mode != opened and mode not in empty)
        return self.but(waiting=waiting, chosen_in=None if self.mode in empty else self.chosen_in)


def is_new_free_step(action: Action, change: Change | State) -> bool:
    """Whether the model has just decided on this in a free step."""
    is_new = change in (Change.DRAFTED, Change.PASSED, Change.RAN, Change.SPOILT)
    return action.subject.kind is Kind.FREE and is_new and action.parent_id is None


def open_next(tx: Tx, character_id: str, *modes: Mode) -> None:
    """Has the next free steps open on these modes."""
    focus = Focus.load(tx, character_id)
    focus.but(waiting=tuple(dict.fromkeys((*focus.waiting, *modes)))).save(tx, character_id)


@dataclass(frozen=True)
class Pace:
    """Counts the routine steps that earn free ones, which keeps their cost in proportion and an idle hour free."""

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


_FOCUS = Saved("focus", Focus, Focus.model_construct())
