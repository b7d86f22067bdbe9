"""The posts that events call for, one on each network, and what has become of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Boolean, Column, ColumnElement, Index, Integer, Table, Text, select, update

from greenroom.core.action import IN_FLIGHT, QUEUED, Action, State
from greenroom.core.errors import GreenroomError
from greenroom.core.saved import PostRefs
from greenroom.features.events.records import EVENTS, Event, cancel_pending, events, find_events
from greenroom.loop.inbox import Status
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx, add_rows, change_row, is_row_id
from greenroom.store.derivations import batches
from greenroom.store.tables.base import Id, metadata
from greenroom.store.tables.loop import observations
from greenroom.store.tables.outbox import actions

event_posts = Table(
    "event_posts",
    metadata,
    Column("event_id", Id, primary_key=True, autoincrement=False),
    Column("network", Text, primary_key=True),
    Column("character", Text, nullable=False),
    Column("is_owed", Boolean, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("action_id", Id),
    Column("reason", Text, nullable=False),
    Index(None, "character", "is_owed"),
)
_CANCELLED = "you cancelled it"


class EventRefs(PostRefs):
    event_network: str | None = None


@dataclass(frozen=True)
class EventPost:
    event_id: int
    network: str
    character: str
    is_owed: bool = True
    """Until it is out, or given up."""
    attempts: int = 0
    """How often it has been put on the agenda."""
    reason: str = ""
    """Why it was given up, where no action says so."""
    action: Action | None = None
    """The latest."""
    is_on_agenda: bool = False

    @property
    def subject_key(self) -> str:
        return f"{EVENTS}:{self.event_id}:{self.network}" + (f":{self.attempts}" if self.attempts > 1 else "")

    @property
    def is_unwritten(self) -> bool:
        return self.is_on_agenda or (self.is_owed and not self.attempts)

    @property
    def outcome(self) -> str:
        action, where = self.action, f"on {self.network}"
        if action and action.state in (State.PUBLISHED, State.UNKNOWN, *QUEUED, *IN_FLIGHT):
            states = {State.PUBLISHED: "published", State.WAITING: "waiting for approval", State.UNKNOWN: "unknown"}
            return f"prompted a post {where} (action {action.id}, {states.get(action.state, 'on its way')})"
        if self.is_unwritten:
            return f"a post {where} is still to be written"
        why = action and ": ".join(filter(None, (f"action {action.id} {action.state}", action.reason)))
        return f"no post {where}: {self.reason or why or 'it was called off before it was written'}"

    def changed(self, tx: Tx, **columns: Any) -> "EventPost":
        change_row(tx, event_posts, {"event_id": self.event_id, "network": self.network}, columns)
        return replace(self, **columns)


def owe_post(tx: Tx, event: Event, network: str, attempts: int = 0) -> None:
    row = {"event_id": event.id, "network": network, "character": event.character}
    add_rows(tx, event_posts, {**row, "is_owed": True, "attempts": attempts, "reason": ""})


def note_action(tx: Tx, action: Action) -> bool:
    """Returns whether the action is one for an event."""
    refs, posts = EventRefs.of(action.subject), event_posts.c
    if is_ours := bool(refs.event_id and action.parent_id is None):
        same = (posts.event_id == refs.event_id, posts.network == refs.event_network)
        is_newer = posts.action_id.is_(None) | (posts.action_id < action.id)
        tx.execute(update(event_posts).where(*same, is_newer).values(action_id=action.id))
    return is_ours


def find_posts(tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None) -> list[EventPost]:
    """Those that meet the conditions, which may name their events' columns. Oldest first; a limit keeps the newest."""
    query = select(event_posts).join(events, events.c.id == event_posts.c.event_id).where(*conditions)
    newest = query.order_by(event_posts.c.event_id.desc(), event_posts.c.network.desc()).limit(limit)
    rows = [dict(row) for row in tx.execute(newest).mappings()][::-1]
    ids = batches(row["action_id"] for row in rows if row["action_id"])
    found = {action.id: action for batch in ids for action in find_actions(tx, actions.c.id.in_(batch))}
    posts = [EventPost(action=found.get(row.pop("action_id")), **row) for row in rows]
    is_open = (observations.c.status == Status.OPEN, observations.c.channel == EVENTS)
    theirs = observations.c.character.in_({post.character for post in posts})
    agenda = set(tx.scalars(select(observations.c.key).where(theirs, *is_open))) if posts else set()
    return [replace(post, is_on_agenda=post.subject_key in agenda) for post in posts]


def owed_posts(tx: Tx, character_id: str, network: str | None = None, before: int = 0) -> list[EventPost]:
    earlier = (event_posts.c.network == network, event_posts.c.event_id < before) if network else ()
    return find_posts(tx, event_posts.c.character == character_id, event_posts.c.is_owed, *earlier)


def with_outcomes(tx: Tx, found: Sequence[Event]) -> list[Event]:
    """The events, each saying how its posts stand now."""
    told: dict[int, list[str]] = {}
    for batch in batches(event.id for event in found):
        for post in find_posts(tx, event_posts.c.event_id.in_(batch)):
            told.setdefault(post.event_id, []).append(post.outcome)
    return [
        replace(event, outcome="; ".join(filter(None, (event.outcome, *told.get(event.id, ()))))) for event in found
    ]


def list_events(tx: Tx, character_id: str | None = None, *, pending: bool = False, limit: int = 50) -> list[Event]:
    """The newest events, oldest first."""
    conditions = [events.c.character == character_id] if character_id else []
    conditions += [events.c.happened_at.is_(None)] if pending else []
    return with_outcomes(tx, find_events(tx, *conditions, limit=limit)[::-1])


def cancel(tx: Tx, event_id: int) -> None:
    """Calls off an event that is still to come, or the posts that it has yet to draft."""
    owed = find_posts(tx, event_posts.c.event_id == event_id, event_posts.c.is_owed) if is_row_id(event_id) else []
    unwritten = [post for post in owed if post.is_unwritten]
    for post in unwritten:
        subject = {"character": post.changed(tx, is_owed=False, reason=_CANCELLED).character, "key": post.subject_key}
        change_row(tx, observations, subject, {"status": Status.SETTLED, "body": None})
    if not (unwritten or (is_row_id(event_id) and cancel_pending(tx, event_id))):
        raise GreenroomError(f"no event {event_id} is still to come. `greenroom events list` shows them.")
