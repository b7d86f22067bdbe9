"""Events are stored for each character that they concern, and happen once."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from hashlib import sha256
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Double,
    Index,
    Row,
    Table,
    Text,
    bindparam,
    delete,
    func,
    select,
    update,
)

from greenroom.character.model import Character
from greenroom.core.clock import DAY, iso
from greenroom.core.labels import FROM_OWNER, Label
from greenroom.core.text import one_line
from greenroom.features.events.settings import EventType, Happening, Priority
from greenroom.features.memory.memories import Category, remember
from greenroom.features.memory.settings import MemorySettings
from greenroom.features.mood.moods import Mood, shift_mood
from greenroom.store.database import Tx, change_row, insert_row
from greenroom.store.tables.base import id_column, label_columns, metadata

EVENTS = "events"
STALE_AFTER = DAY
events = Table(
    "events",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("key", Text, nullable=False, index=True),
    Column("type", Text, nullable=False),
    Column("data", JSON, nullable=False),
    Column("priority", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("due_at", Double, nullable=False, info={"by_calendar": True}),  # it stays when the clock is set back
    Column("happened_at", Double),
    Column("outcome", Text, nullable=False, default=""),
    *label_columns(),
    Column("storyline", Text, nullable=False, server_default=""),
    Index(None, "character", "key", unique=True),
    Index(None, "character", "happened_at", "due_at"),
    Index(None, "character", "id"),
)
MOODS = (
    Happening(text="A good idea has just struck you", valence=0.3, arousal=0.4, dominance=0.2),
    Happening(text="Something small keeps going wrong", valence=-0.2, arousal=0.3, dominance=-0.1),
    Happening(text="You have had a pleasant surprise", valence=0.4, arousal=0.3, dominance=0.1),
    Happening(text="A wistful mood has come over you", valence=-0.3, arousal=-0.2, dominance=-0.1),
    Happening(text="You are itching to make something", valence=0.3, arousal=0.4, dominance=0.3),
)
_REMEMBERED_AS = {
    EventType.ANNOUNCEMENT: "Newly published: {}",
    EventType.NEWS: "In the news: {}",
    EventType.STORY: "In your own story, not the real world: {}",
}
_MINE = events.c.character == bindparam("character")
_PENDING = _MINE & events.c.happened_at.is_(None)
_KNOWN = select(events.c.key).where(_MINE, events.c.key.in_(bindparam("keys", expanding=True)))
_NEXT = select(func.min(events.c.due_at)).where(_PENDING)
_DUE = select(events).where(_PENDING, events.c.due_at <= bindparam("now")).order_by(events.c.due_at, events.c.id)


class Origin(StrEnum):
    INJECTED = "injected"
    SCHEDULED = "scheduled"
    DRAWN = "drawn"
    FEED = "feed"


@dataclass(frozen=True)
class Event:
    character: str
    key: str
    """A character meets each key once. An injected event has the same key for all its targets."""
    type: EventType
    data: Happening
    origin: Origin
    due_at: float
    priority: Priority = Priority.NORMAL
    label: Label = FROM_OWNER
    id: int = 0
    happened_at: float | None = None
    outcome: str = ""
    storyline: str = ""

    @property
    def is_promised(self) -> bool:
        """Whether the owner counts on its post: that of an announcement, or of a beat with a time."""
        return self.type is EventType.ANNOUNCEMENT or self.origin is Origin.SCHEDULED

    @property
    def is_asked_for(self) -> bool:
        return self.is_promised or self.origin is Origin.INJECTED or self.priority.rank > Priority.NORMAL.rank

    @property
    def caption(self) -> str:
        return self.type.replace("_", " ") + (f" “{self.summary}”" if self.summary else "")

    @property
    def summary(self) -> str:
        return one_line(self.data.text or self.data.description or self.data.topic, 300)

    @property
    def topic(self) -> str:
        return one_line(self.data.topic, 300) or self.summary


def key_of(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:20]


def _to_event(row: Row[Any]) -> Event:
    data, priority = Happening.model_validate(row.data), Priority(row.priority)
    what = (row.character, row.key, EventType(row.type), data, Origin(row.origin), row.due_at, priority, Label.of(row))
    return Event(*what, id=row.id, happened_at=row.happened_at, outcome=row.outcome, storyline=row.storyline)


def add_event(tx: Tx, event: Event) -> int:
    row = {
        name: getattr(event, name) for name in ("character", "key", "type", "origin", "due_at", "priority", "storyline")
    }
    data = event.data.model_dump(mode="json", include=set(Happening.model_fields), exclude_defaults=True)
    return insert_row(tx, events, {**row, "data": data, **event.label.columns})


def add_new_events(tx: Tx, character_id: str, candidates: Sequence[Event], most: int | None = None) -> bool:
    """Stores the first of those that the character has not met. Returns whether there were any."""
    known = set(tx.scalars(_KNOWN, {"character": character_id, "keys": [event.key for event in candidates]}))
    unmet = {event.key: event for event in candidates if event.key not in known}
    for event in [*unmet.values()][:most]:
        add_event(tx, event)
    return bool(unmet)


def find_events(tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Event]:
    """The events that meet the conditions, newest first."""
    return [
        _to_event(row)
        for row in tx.execute(select(events).where(*conditions).order_by(events.c.id.desc()).limit(limit))
    ]


def get_event(tx: Tx, event_id: int) -> Event:
    return find_events(tx, events.c.id == event_id)[0]


def due_events(tx: Tx, character_id: str, now: float) -> list[Event]:
    """The events that are due, the most urgent first. Beats and announcements keep their order."""
    due = map(_to_event, tx.execute(_DUE, {"character": character_id, "now": now}))
    return sorted(due, key=lambda event: -len(Priority) if event.is_promised else -event.priority.rank)


def next_event_at(tx: Tx, character_id: str) -> float | None:
    at: float | None = tx.scalar(_NEXT, {"character": character_id})
    return at


def take_in(tx: Tx, character: Character, event: Event, now: float) -> None:
    """Moves mood and memory."""
    data, wording = event.data, _REMEMBERED_AS.get(event.type)
    is_stirring = event.type in (EventType.NEWS, EventType.STORY)
    stirred = (0.4 * data.importance if is_stirring else 0) if data.arousal is None else data.arousal
    if data.valence or stirred or data.dominance:
        shift_mood(tx, character, now, Mood(data.valence, stirred, data.dominance), event.summary or event.type)
    # A storyline is told from its file. From memory, a secret could be recalled in front of a castmate.
    if wording and not event.storyline and character.section(MemorySettings).enabled:
        text = wording.format(one_line(". ".join(filter(None, (data.text.rstrip("."), data.description))), 300))
        keep = partial(remember, tx, character.id, category=Category.OBSERVATIONS, now=now)
        keep(text, label=event.label, importance=data.importance, origin=event.type)


def close_event(tx: Tx, event: Event, now: float, outcome: str) -> None:
    change_row(tx, events, {"id": event.id}, {"happened_at": now, "outcome": outcome})


def cancel_pending(tx: Tx, event_id: int) -> bool:
    """A storyline's beat is marked, since it would come again if it were deleted."""
    pending = (events.c.id == event_id, events.c.happened_at.is_(None))
    marked = update(events).where(*pending, events.c.storyline != "")
    cancelled = tx.execute(marked.values(happened_at=events.c.due_at, outcome="cancelled")).rowcount
    return bool(cancelled or tx.execute(delete(events).where(*pending)).rowcount)


def event_json(event: Event) -> dict[str, Any]:
    return {
        **{name: getattr(event, name) for name in ("id", "character", "type", "priority", "origin", "outcome")},
        **({"storyline": event.storyline} if event.storyline else {}),
        "data": event.data.model_dump(mode="json", exclude_defaults=True),
        "due_at": iso(event.due_at),
        "happened_at": iso(event.happened_at) if event.happened_at else None,
    }
