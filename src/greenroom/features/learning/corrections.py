"""Turns the owner's edits and standing advice into lines for later drafts."""

from collections.abc import Collection
from dataclasses import dataclass
from difflib import SequenceMatcher

from sqlalchemy import Column, Double, Index, Table, Text, bindparam, delete, select

from greenroom.character.model import Character
from greenroom.core.action import Action, State
from greenroom.core.clock import DAY
from greenroom.core.deciding import OWNER
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import PUBLIC, Fragment, Label, Trust
from greenroom.core.observation import Observation
from greenroom.core.text import one_line
from greenroom.features.learning.settings import LearningSettings
from greenroom.store.database import Tx, is_row_id, upsert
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
_PRIORITY, _ADVICE_PRIORITY = 0.9, 1.0
_ADVICE = "advice"
_LONGEST_ADVICE, _MOST_ADVICE = 140, 5
_LEAD = "Your owner"
_REASON_LENGTH, _PHRASE_LENGTH = 90, 45
_REWRITTEN = 0.4
_ALL_ADVICE = select(corrections).where(corrections.c.kind == _ADVICE).order_by(corrections.c.action_id)
_ADVICE_OF = _ALL_ADVICE.where(corrections.c.character == bindparam("character"))
_LATEST_EDIT = (
    select(corrections)
    .where(corrections.c.kind == State.APPROVED)
    .where(corrections.c.character == bindparam("character"), corrections.c.at > bindparam("since"))
    .where(corrections.c.tool.in_(bindparam("tools", expanding=True)))
    .where(corrections.c.audience.in_(bindparam("audiences", expanding=True)))
    .order_by(corrections.c.at.desc(), corrections.c.action_id.desc())
    .limit(1)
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
    """Keeps an approved edit, or a reason given as advice. A rejected text is left out, lest it be repeated."""
    if action.decided_by not in (None, OWNER):  # a colleague decides on one draft, and shapes no later one
        return
    if action.state is State.REJECTED:
        tx.execute(delete(corrections).where(corrections.c.action_id == action.id))
        text, label = one_line(action.reason, _LONGEST_ADVICE), Label(Trust.OWNER, action.label.audience)
        if not action.advises or text in (each.text for each in standing_advice(tx, action.character)):
            return
    elif action.state is State.APPROVED and action.original:
        edits = (describe_edit(action.original.get(part, ""), getattr(action, part)) for part in ("content", "title"))
        text = next(filter(None, edits), "")
        # Any other edit cites the draft, and so has the draft's trust.
        label = Label(Trust.OWNER, action.label.audience) if text.startswith(f"{_LEAD} added ") else action.label
    else:
        return
    if text:
        row = {
            "character": action.character,
            "tool": action.tool,
            "kind": _ADVICE if action.advises else action.state,
            "text": text,
        }
        row |= {"subject_key": action.subject.key, **label.columns}
        upsert(tx, corrections, {"action_id": action.id}, {**row, "at": action.updated_at})


@dataclass(frozen=True)
class Advice:
    action_id: int
    """Of the rejection that it came with."""
    character: str
    text: str
    label: Label

    def as_json(self) -> dict[str, object]:
        return {"id": self.action_id, "character": self.character, "text": self.text}


def standing_advice(tx: Tx, character_id: str | None = None) -> list[Advice]:
    """Oldest first."""
    rows = tx.execute(_ADVICE_OF, {"character": character_id}) if character_id else tx.execute(_ALL_ADVICE)
    return [Advice(row.action_id, row.character, row.text, Label.of(row)) for row in rows]


def check_advice(tx: Tx, character: Character, text: str) -> None:
    """Raises unless the text could stand as advice."""
    if not 0 < len(text.strip()) <= _LONGEST_ADVICE:
        raise GreenroomError(f"standing advice needs a reason of 1 to {_LONGEST_ADVICE} characters.")
    if not ((settings := character.section(LearningSettings)).enabled and settings.examples):
        raise GreenroomError(f"{character.id} takes no advice while `learning` or `learning.examples` is off.")
    if (
        len({each.text for each in standing_advice(tx, character.id)} - {one_line(text, _LONGEST_ADVICE)})
        >= _MOST_ADVICE
    ):
        raise GreenroomError(
            f"{character.id} has {_MOST_ADVICE} pieces of standing advice, which is all that a prompt has room for. "
            "Move some into its persona, and drop them with `greenroom review advice --forget`."
        )


def forget_advice(tx: Tx, action_id: int) -> None:
    its = corrections.c.action_id == action_id, corrections.c.kind == _ADVICE
    if not (is_row_id(action_id) and tx.execute(delete(corrections).where(*its)).rowcount):
        raise GreenroomError(f"there is no advice {action_id}. `greenroom review advice` lists it.")


def examples_for(tx: Tx, character_id: str, subject: Observation, now: float) -> list[Fragment]:
    """Standing advice and the latest edit of this kind of text, as far as the subject's audience may see them."""
    wanted = {"character": character_id, "since": now - _KEPT_FOR, "tools": [*subject.tools]}
    edits = tx.execute(_LATEST_EDIT, {**wanted, "audiences": [PUBLIC, subject.label.audience]})
    return [
        *(
            Fragment.led(f"{_LEAD} advises:", each.text, each.label, "your advice", _ADVICE_PRIORITY)
            for each in standing_advice(tx, character_id)
            if each.label.audience in (PUBLIC, subject.label.audience)
        ),
        *(Fragment(row.text, Label.of(row), "your corrections", _PRIORITY, _LEAD) for row in edits),
    ]


def forget_corrections(tx: Tx, action_ids: Collection[int], *, edits_only: bool = False) -> None:
    kinds = [State.APPROVED] if edits_only else [State.APPROVED, State.REJECTED, _ADVICE]
    for batch in batches(action_ids):
        tx.execute(delete(corrections).where(corrections.c.action_id.in_(batch), corrections.c.kind.in_(kinds)))
