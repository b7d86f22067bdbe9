"""Stores memories. Nothing is lost unless the owner forgets it or its source is deleted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, delete, func, select, update

from greenroom.core.errors import GreenroomError
from greenroom.core.keywords import terms
from greenroom.core.labels import Label, Trust
from greenroom.core.text import printable
from greenroom.features.memory import wording
from greenroom.features.memory.settings import MAX_MEMORY_CHARACTERS
from greenroom.features.memory.tables import memories, memory_vectors
from greenroom.store.database import Tx, insert_row, is_row_id, unindexed
from greenroom.store.derivations import derive, memory_source

_COMPARED = 50


class Category(StrEnum):
    INTERACTIONS = "interactions"
    LEARNINGS = "learnings"
    STRATEGIES = "strategies"
    OBSERVATIONS = "observations"
    GOALS = "goals"
    RELATIONSHIPS = "relationships"
    EXPERIMENTS = "experiments"
    PREFERENCES = "preferences"
    FAILURES = "failures"
    SUCCESSES = "successes"
    IDEAS = "ideas"
    REFLECTIONS = "reflections"


class Role(IntEnum):
    NOTE = 0
    HEARD = 1
    """What somebody wrote, kept automatically."""
    SAID = 2
    """What the character wrote. It enters no prompt, because a model would write it again."""


@dataclass(frozen=True)
class Memory:
    id: int
    text: str
    category: str
    label: Label
    origin: str
    role: int
    person: str | None
    episode: str | None
    """The conversation that it is a turn of. Neighbouring turns help to find each other."""
    subject_key: str | None
    importance: float
    core: bool
    archived: bool
    merged_into: int | None
    """The fuller memory that now stands for this one."""
    mentions: int
    created_at: float
    seen_at: float


def to_memory(row: Row[Any]) -> Memory:
    columns = row._mapping
    label = Label.of(row).drawn_from(memory_source(row.id))
    return Memory(label=label, **{name: columns[name] for name in Memory.__annotations__ if name != "label"})


_PEERS = select(memories.c.id, memories.c.text, memories.c.terms).where(
    memories.c.character == bindparam("character"),
    memories.c.audience == bindparam("audience"),
    memories.c.trust == bindparam("trust"),
    unindexed(memories.c.person).is_not_distinct_from(bindparam("person", type_=memories.c.person.type)),
    memories.c.role == bindparam("role"),
    memories.c.merged_into.is_(None),
)
_SAME = _PEERS.where(memories.c.fingerprint == bindparam("fingerprint")).limit(1)
_RECENT = (
    _PEERS.where(~memories.c.archived, memories.c.category == bindparam("category"))
    .order_by(memories.c.id.desc())
    .limit(_COMPARED)
)
_ACTIVE = (memories.c.character == bindparam("whose"), ~memories.c.archived, memories.c.core.is_not(True))
_FULL = (
    select(memories.c.category).where(*_ACTIVE).group_by(memories.c.category).having(func.count() > bindparam("most"))
)
_OVERFLOW = (
    select(memories.c.id)
    .where(*_ACTIVE, memories.c.category == bindparam("crowded"))
    .order_by(memories.c.importance.desc(), memories.c.seen_at.desc(), memories.c.id.desc())
    .offset(bindparam("most"))
)
_ARCHIVE = update(memories).where(memories.c.id.in_(_OVERFLOW)).values(archived=True)


def find_memories(tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Memory]:
    """The memories that meet the conditions, newest first."""
    query = select(memories).where(*conditions).order_by(memories.c.id.desc()).limit(limit)
    return [to_memory(row) for row in tx.execute(query)]


def _alike(tx: Tx, row: dict[str, Any]) -> Sequence[Row[int, str, bytes]]:
    """Only memories with the same label and person can merge, so a merge never moves a secret or lends trust."""
    if same := tx.execute(_SAME, row).all():
        return same
    own = set(wording.unpacked(row["terms"]))
    recent = tx.execute(_RECENT, row).all()
    return [peer for peer in recent if own <= (theirs := set(wording.unpacked(peer.terms))) or theirs <= own]


def describe(
    character_id: str, text: str, category: str, label: Label, person: str | None, role: Role = Role.NOTE
) -> dict[str, Any]:
    """The columns by which a memory is compared and found."""
    text = printable(text)[:MAX_MEMORY_CHARACTERS]
    return {
        "character": character_id,
        "text": text,
        "category": category if category in set(Category) else Category.OBSERVATIONS,
        "person": person and person.casefold(),
        "role": role,
        "asks": wording.asks(text),
        "tells_when": wording.tells_when(text),
        "firsthand": wording.firsthand(text),
        "speaker": next(iter(terms(wording.speaker(text))), 0),
        "fingerprint": wording.fingerprint(text),
        "terms": wording.packed(terms(text)),
        **label.columns,
    }


def is_known(tx: Tx, character_id: str, text: str, *, category: str, label: Label) -> bool:
    """Whether a note would only repeat one that its audience has already, whoever prompted that one."""
    rows = [describe(character_id, text, category, Label(trust, label.audience), None) for trust in Trust]
    return any(
        wording.covers(peer.text, text) or wording.covers(text, peer.text) for row in rows for peer in _alike(tx, row)
    )


def remember(
    tx: Tx,
    character_id: str,
    text: str,
    *,
    category: str,
    label: Label,
    origin: str,
    now: float,
    person: str | None = None,
    importance: float = 0.5,
    core: bool = False,
    subject_key: str | None = None,
    episode: str | None = None,
    role: Role = Role.NOTE,
    seen_at: float | None = None,
) -> int:
    """Returns the id of the memory that holds the text. An unknown category counts as `observations`."""
    row = describe(character_id, text, category, label, person, role)
    alike, seen_at = _alike(tx, row), max(now, seen_at or now)
    if known := next((peer for peer in alike if wording.covers(peer.text, row["text"])), None):
        _reinforce(tx, known.id, seen_at, importance, core, 1)
        derive(tx, memory_source(known.id), label.sources)
        return int(known.id)
    details = {"origin": origin, "episode": episode, "subject_key": subject_key, "importance": importance}
    memory_id = insert_row(tx, memories, {**row, **details, "core": core, "created_at": now, "seen_at": seen_at})
    derive(tx, memory_source(memory_id), label.sources)
    if outgrown := [peer.id for peer in alike if wording.covers(row["text"], peer.text)]:
        for old in find_memories(tx, memories.c.id.in_(outgrown)):
            _reinforce(tx, memory_id, old.seen_at, old.importance, old.core, old.mentions)
        merged = memories.c.id.in_(outgrown) | memories.c.merged_into.in_(outgrown)
        tx.execute(update(memories).where(merged).values(merged_into=memory_id, archived=True, core=False))
    return memory_id


def _reinforce(tx: Tx, memory_id: int, now: float, importance: float, core: bool, mentions: int) -> None:
    (memory,) = find_memories(tx, memories.c.id == memory_id)
    changes = {
        "mentions": memory.mentions + mentions,
        "importance": max(memory.importance, importance),
        "core": memory.core or core,
        "seen_at": max(memory.seen_at, now),
        "archived": False,
    }
    tx.execute(update(memories).where(memories.c.id == memory_id), changes)


def archive_overflow(tx: Tx, character_id: str, per_category: int) -> None:
    wanted = {"whose": character_id, "most": per_category}
    for category in tx.scalars(_FULL, wanted).all():
        tx.execute(_ARCHIVE, {**wanted, "crowded": category})


def erase(tx: Tx, *conditions: ColumnElement[bool]) -> int:
    """Deletes memories, with the earlier wordings that were merged into them. Returns how many matched."""
    ids = tx.scalars(select(memories.c.id).where(*conditions)).all()
    for memory_id in ids:
        family = (memories.c.id == memory_id) | (memories.c.merged_into == memory_id)
        tx.execute(delete(memory_vectors).where(memory_vectors.c.memory_id.in_(select(memories.c.id).where(family))))
        tx.execute(delete(memories).where(family))
    return len(ids)


def recent_memories(tx: Tx, character_id: str, limit: int) -> list[Memory]:
    return find_memories(tx, memories.c.character == character_id, limit=limit)


def forget_memories(tx: Tx, character_id: str, ids: Sequence[int]) -> int:
    """Erases all of these memories or, if one is unknown, none."""
    mine = (memories.c.character == character_id, memories.c.id.in_([*filter(is_row_id, ids)]))
    for unknown in sorted(set(ids) - set(tx.scalars(select(memories.c.id).where(*mine)))):
        raise GreenroomError(f"{character_id} has no memory {unknown}. `greenroom memory search` shows their ids.")
    return erase(tx, *mine)


def all_memories(tx: Tx, character_id: str) -> Iterator[Memory]:
    """A character's memories, oldest first, with the archived and the merged."""
    query = select(memories).where(memories.c.character == character_id).order_by(memories.c.id)
    return map(to_memory, tx.execute(query.execution_options(yield_per=1000)))
