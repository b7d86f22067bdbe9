"""Quick looks at a home, cheap enough to take on every page."""

from dataclasses import dataclass
from hashlib import blake2b

from sqlalchemy import func, select

from greenroom.app.mishaps import count_unknown
from greenroom.app.opening import OpenHome
from greenroom.app.views.conditions import conditions
from greenroom.app.waiting import count_waiting
from greenroom.core.action import QUEUED
from greenroom.store.activity import NOTICE, PROBLEM, Entry, count_after, newest_id
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions, activity

_RECENT_ENTRIES = 2000
_OVERTAKEN_BY = 200
"""An entry may be committed after later ones."""
_QUEUE = select(func.count(actions.c.auto_at), func.count(actions.c.decision), func.max(actions.c.updated_at)).where(
    actions.c.state.in_(QUEUED)
)


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    paused: bool
    problem: str | None


@dataclass(frozen=True)
class Glance:
    stamp: str
    waiting: int
    unknown: int
    cast: list[Member]


def stamp(tx: Tx, open_home: OpenHome) -> str:
    """Changes whenever something has happened, also where the activity feed says nothing, as of a hold."""
    files = open_home.cast_files
    news = (newest := newest_id(tx)), count_after(tx, newest - _OVERTAKEN_BY)
    facts = news, tx.execute(_QUEUE).all(), sorted(files.problems), bool(open_home.final_report)
    return blake2b(repr(facts).encode(), digest_size=8).hexdigest()


def glance(tx: Tx, open_home: OpenHome) -> Glance:
    seen = stamp(tx, open_home)
    names = {name: actor.character.name for name, actor in [*open_home.runtime.cast.items()]}
    cast = [
        Member(name, names.get(name, name), each.paused, next(iter(each.problems), None))
        for name, each in conditions(tx, open_home).items()
    ]
    return Glance(seen, count_waiting(tx, open_home.runtime.clock.now()), count_unknown(tx), cast)


def recent_news(tx: Tx, character_id: str, limit: int = 8) -> list[Entry]:
    """Notices and problems, newest first."""
    entry = activity.c
    recent = entry.id > newest_id(tx) - _RECENT_ENTRIES, entry.character == character_id
    query = select(activity).where(*recent, entry.kind.in_((NOTICE, PROBLEM))).order_by(entry.id.desc())
    return [Entry(*row) for row in tx.execute(query.limit(limit))]
