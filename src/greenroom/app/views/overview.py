"""Quick looks at a home, cheap enough to take on every page."""

from dataclasses import dataclass

from sqlalchemy import select

from greenroom.app.opening import OpenHome
from greenroom.app.review import count_waiting
from greenroom.core.action import IN_FLIGHT, Action, State
from greenroom.core.clock import DAY
from greenroom.store.actions import find_actions
from greenroom.store.activity import NOTICE, PROBLEM, Entry, newest_id
from greenroom.store.database import Tx
from greenroom.store.leases import think_unit
from greenroom.store.tables.loop import characters, units
from greenroom.store.tables.outbox import actions, activity

_SHOWN = 20
_RECENT_ENTRIES = 2000


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    paused: bool
    problem: str | None


@dataclass(frozen=True)
class Glance:
    pulse: int
    """Changes whenever something has happened."""
    waiting: int
    cast: list[Member]


def glance(tx: Tx, open_home: OpenHome) -> Glance:
    paused = set(tx.scalars(select(characters.c.id).where(characters.c.paused)))
    troubled = {row.name: row.problem for row in tx.execute(select(units).where(units.c.problem.is_not(None)))}
    names = {name: actor.character.name for name, actor in [*open_home.runtime.cast.items()]}
    broken = dict(open_home.cast_files.problems)
    cast = [
        Member(name, names.get(name, name), name in paused, broken.get(name) or troubled.get(think_unit(name)))
        for name in sorted({*names, *broken})
    ]
    return Glance(newest_id(tx), count_waiting(tx, open_home.runtime.clock.now()), cast)


def on_their_way(tx: Tx) -> list[Action]:
    """The actions that are approved, and not yet live."""
    groups = (find_actions(tx, actions.c.state == state, limit=_SHOWN) for state in (State.APPROVED, *IN_FLIGHT))
    return sorted((action for group in groups for action in group), key=lambda action: action.id)


def lately_ended(tx: Tx, state: State, now: float) -> list[Action]:
    """The newest actions that have ended in a state within two days."""
    ended = find_actions(tx, actions.c.state == state, limit=_SHOWN)
    return [action for action in ended if action.updated_at > now - 2 * DAY]


def recent_news(tx: Tx, character_id: str, limit: int = 8) -> list[Entry]:
    """Notices and problems, newest first."""
    entry = activity.c
    recent = entry.id > newest_id(tx) - _RECENT_ENTRIES, entry.character == character_id
    query = select(activity).where(*recent, entry.kind.in_((NOTICE, PROBLEM))).order_by(entry.id.desc())
    return [Entry(*row) for row in tx.execute(query.limit(limit))]
