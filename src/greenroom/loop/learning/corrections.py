"""Turns the owner's edits and rejections into a line of advice for later drafts."""

from collections.abc import Collection
from difflib import SequenceMatcher

from sqlalchemy import bindparam, delete, select

from greenroom.core.action import Action, State
from greenroom.core.clock import DAY
from greenroom.core.labels import PUBLIC, Fragment, Label, Trust, strictest
from greenroom.core.observation import Observation
from greenroom.core.text import one_line
from greenroom.store.database import Tx, upsert
from greenroom.store.tables.learning import corrections

_KEPT_FOR = 14 * DAY
_PRIORITY = 0.9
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
    return "“" + one_line(" ".join(words), length).replace("”", "'").replace('"""', "'").replace("<|", "<") + "”"


def describe_edit(before: str, after: str) -> str | None:
    """The largest change alone: a whole draft would cost too much, and a small model would copy it."""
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
    """An edit counts once it is approved. Of a rejected draft only the reason is kept, so that it is not repeated."""
    if action.state is State.REJECTED:
        tx.execute(delete(corrections).where(corrections.c.action_id == action.id))
        reason = one_line(action.reason, _REASON_LENGTH) if action.parent_id is None else ""
        text, label = reason and f"Your owner rejected a draft: {reason}", Label(Trust.OWNER, action.label.audience)
    elif action.state is State.APPROVED and action.original:
        edits = (describe_edit(action.original.get(part, ""), getattr(action, part)) for part in ("content", "title"))
        text, label = next(filter(None, edits), ""), action.label
    else:
        return
    if text:
        row = {"character": action.character, "tool": action.tool, "kind": action.state, "text": text}
        row |= {"subject_key": action.subject.key, **label.columns}
        upsert(tx, corrections, {"action_id": action.id}, {**row, "at": action.updated_at})


def example_for(tx: Tx, character_id: str, subject: Observation, now: float) -> Fragment | None:
    """The latest rejection and the latest edit of this kind of text that the subject's audience may see."""
    wanted = {"character": character_id, "since": now - _KEPT_FOR, "tools": [*subject.tools]}
    rows = tx.execute(_RECENT, {**wanted, "audiences": [PUBLIC, subject.label.audience]}).all()
    if not (latest := {row.kind: row for row in reversed(rows)}):
        return None
    shown = [latest[kind] for kind in sorted(latest)]
    label = strictest(map(Label.of, shown))
    return Fragment(" ".join(row.text for row in shown), label, "your corrections", _PRIORITY)


def forget_corrections(tx: Tx, subject_keys: Collection[str]) -> None:
    tx.execute(delete(corrections).where(corrections.c.subject_key.in_(subject_keys)))
