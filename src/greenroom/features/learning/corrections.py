"""Turns the owner's edits and rejections into a line of advice for later drafts."""

from collections.abc import Collection
from difflib import SequenceMatcher

from sqlalchemy import Column, Double, Index, Table, Text, bindparam, delete, select

from greenroom.core.action import Action, State
from greenroom.core.clock import DAY
from greenroom.core.deciding import OWNER
from greenroom.core.labels import PUBLIC, Fragment, Label, Trust
from greenroom.core.observation import Observation
from greenroom.core.text import one_line
from greenroom.store.database import Tx, upsert
from greenroom.store.derivations import batches
from greenroom.store.tables.base import Id, label_columns, metadata

corrections = Table(
    "corrections",
    metadata,
    Column("action_id", Id, primary_key=True, autoincrement=False),
    Column("character", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("subject_key", Text, nullable=False, index=True),
    Column("text", Text, nullable=False),
    Column("at", Double, nullable=False),
    *label_columns(),
    Index(None, "character", "at"),
)
_KEPT_FOR = 14 * DAY
_PRIORITY = 0.9
_LEAD = "Your owner"
_REASON_LENGTH, _PHRASE_LENGTH = 90, 45
_REWRITTEN = 0.4
_RECENT = (
    select(corrections)
    .where(corrections.c.character == bindparam("character"), corrections.c.at > bindparam("since"))
    .where(corrections.c.tool.in_(bindparam("tools", expanding=True)))
    .where(corrections.c.audience.in_(bindparam("audiences", expanding=True)))
    .order_by(corrections.c.at.desc(), corrections.c.action_id.desc())
    .limit(20)
)


def _quoted(words: list[str], length: int = _PHRASE_LENGTH) -> str:
    return "“" + one_line(" ".join(words), length) + "”"


def describe_edit(before: str, after: str) -> str | None:
    """Describes an edit by its largest change: a whole draft costs too much, and a small model would copy it."""
    old, new = before.split(), after.split()
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    if not (changes := [change for change in matcher.get_opcodes() if change[0] != "equal"]):
        return None
    if matcher.ratio() < _REWRITTEN:
        return f"Your owner rewrote a draft in this manner: {_quoted(new, _REASON_LENGTH)}"
    how, start, end, new_start, new_end = max(changes, key=lambda c: c[2] - c[1] + c[4] - c[3])
    cut, added = _quoted(old[start:end]), _quoted(new[new_start:new_end])
    change = {"replace": f"changed {cut} to {added} in", "delete": f"cut {cut} from", "insert": f"added {added} to"}
    return f"Your owner {change[how]} a draft."


def note_correction(tx: Tx, action: Action) -> None:
    """Keeps an approved edit, or a rejection's reason. A rejected text is left out, so that it is not repeated."""
    if action.decided_by not in (None, OWNER):  # a colleague decides on one draft, and shapes no later one
        return
    if action.state is State.REJECTED:
        tx.execute(delete(corrections).where(corrections.c.action_id == action.id))
        reason = one_line(action.reason, _REASON_LENGTH) if action.parent_id is None else ""
        text, label = reason and f"Your owner rejected a draft: {reason}", Label(Trust.OWNER, action.label.audience)
    elif action.state is State.APPROVED and action.original:
        edits = (describe_edit(action.original.get(part, ""), getattr(action, part)) for part in ("content", "title"))
        text = next(filter(None, edits), "")
        # Any other edit cites the draft, and so has the draft's trust.
        label = Label(Trust.OWNER, action.label.audience) if text.startswith(f"{_LEAD} added ") else action.label
    else:
        return
    if text:
        row = {"character": action.character, "tool": action.tool, "kind": action.state, "text": text}
        row |= {"subject_key": action.subject.key, **label.columns}
        upsert(tx, corrections, {"action_id": action.id}, {**row, "at": action.updated_at})


def examples_for(tx: Tx, character_id: str, subject: Observation, now: float) -> list[Fragment]:
    """The latest rejection and the latest edit of this kind of text that the subject's audience may see."""
    wanted = {"character": character_id, "since": now - _KEPT_FOR, "tools": [*subject.tools]}
    rows = tx.execute(_RECENT, {**wanted, "audiences": [PUBLIC, subject.label.audience]}).all()
    latest = {row.kind: row for row in reversed(rows)}
    return [
        Fragment(row.text, Label.of(row), "your corrections", _PRIORITY, _LEAD) for _, row in sorted(latest.items())
    ]


def forget_corrections(tx: Tx, action_ids: Collection[int], *, edits_only: bool = False) -> None:
    kinds = [State.APPROVED] if edits_only else [State.APPROVED, State.REJECTED]
    for batch in batches(action_ids):
        tx.execute(delete(corrections).where(corrections.c.action_id.in_(batch), corrections.c.kind.in_(kinds)))
