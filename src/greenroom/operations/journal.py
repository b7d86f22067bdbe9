"""Reads the journal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from greenroom.core.action import Action, State
from greenroom.core.clock import iso
from greenroom.store.actions import find_actions
from greenroom.store.activity import Entry, entries_after
from greenroom.store.database import Tx
from greenroom.store.tables.models import traces
from greenroom.store.tables.outbox import actions


@dataclass(frozen=True)
class JournalFilter:
    character: str | None = None
    states: Sequence[State] = ()
    tool: str | None = None
    before_id: int | None = None


def read_journal(tx: Tx, wanted: JournalFilter, limit: int | None) -> list[Action]:
    """Newest first."""
    conditions = [actions.c.character == wanted.character] if wanted.character else []
    conditions += [actions.c.state.in_(wanted.states)] if wanted.states else []
    conditions += [actions.c.tool == wanted.tool] if wanted.tool else []
    conditions += [actions.c.id < wanted.before_id] if wanted.before_id else []
    return find_actions(tx, *conditions, limit=limit)


def read_trace(tx: Tx, trace_id: int | None) -> dict[str, Any] | None:
    """None once it has passed the retention limit."""
    row = tx.execute(select(traces).where(traces.c.id == trace_id)).first()
    return dict(row._mapping) if row else None


def news_after(tx: Tx, entry_id: int) -> list[tuple[Entry, Action | None]]:
    """Entries of the activity feed, each with its action as it is now."""
    entries = entries_after(tx, entry_id)
    ids = {entry.action_id for entry in entries}
    known = {action.id: action for action in find_actions(tx, actions.c.id.in_(ids))} if ids else {}
    return [(entry, known.get(entry.action_id or 0)) for entry in entries]


def as_json(action: Action) -> dict[str, Any]:
    """The form in which commands and the API give an action."""
    subject = action.subject
    return {
        "id": action.id,
        "tool": action.tool,
        "state": action.state,
        "content": action.content,
        "title": action.title or None,
        "character": action.character,
        "account": action.account,
        "revision": action.revision,
        "reason": action.reason,
        "summary": action.summary,
        "arguments": action.arguments,
        "original": action.original,
        "target": action.refs,
        "source": subject.model_dump(
            mode="json", include={"kind", "author", "title", "text", "url", "place", "context"}
        ),
        "score": {"total": subject.score, "parts": subject.score_parts, "sources": subject.sources},
        "background": [{"origin": origin, "text": text} for origin, text in action.background],
        "audience": action.label.audience,
        "remote_id": action.remote_id,
        "url": action.url,
        "created_at": iso(action.created_at),
        "updated_at": iso(action.updated_at),
        "expires_at": iso(action.expires_at) if action.expires_at else None,
        "trace_id": action.trace_id,
    }
