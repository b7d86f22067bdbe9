"""What a character keeps at hand: pins, to-dos, its last lesson, and the outcomes that it has yet to reflect on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial
from typing import Any

from sqlalchemy import Column, Double, Index, Row, Select, Table, Text, bindparam, delete, select, update

from greenroom.core.clock import DAY
from greenroom.core.labels import Label
from greenroom.core.text import one_line
from greenroom.features.memory import wording
from greenroom.features.memory.memories import Category, remember
from greenroom.store.database import Tx, insert_row, one_of
from greenroom.store.derivations import derive
from greenroom.store.tables.base import id_column, label_columns, metadata

workspace = Table(
    "workspace",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("subject_key", Text, index=True),
    Column("created_at", Double, nullable=False),
    Column("done_at", Double),
    *label_columns(),
    Index(None, "character", "kind", "id"),
)

ITEM_CHARACTERS = 240
MOST_TODOS = 5
LIFETIME = 7 * DAY


class Slot(StrEnum):
    PIN = "pin"
    TODO = "todo"
    LESSON = "lesson"
    OUTCOME = "outcome"


@dataclass(frozen=True)
class Item:
    id: int
    kind: Slot
    text: str
    label: Label
    subject_key: str | None
    created_at: float
    done_at: float | None
    """When a to-do was ticked off, or a lesson had had its session."""

    @property
    def source(self) -> str:
        return _source(self.id, self.text, self.created_at)


def _source(item_id: int, text: str, created_at: float) -> str:
    """SQLite gives an id out again once its row has gone."""
    return f"#item:{wording.fingerprint(f'{item_id} {created_at:.3f} {text}')}"


def to_item(row: Row[Any]) -> Item:
    label = Label.of(row).drawn_from(_source(row.id, row.text, row.created_at))
    return Item(row.id, Slot(row.kind), row.text, label, row.subject_key, row.created_at, row.done_at)


@cache
def _of_kinds(*kinds: Slot) -> Select[Any]:
    mine = workspace.c.character == bindparam("character")
    return select(workspace).where(mine, one_of(workspace.c.kind, kinds)).order_by(workspace.c.id)


def items(tx: Tx, character_id: str, *kinds: Slot) -> list[Item]:
    """A character's items of these kinds, oldest first."""
    return [*map(to_item, tx.execute(_of_kinds(*kinds), {"character": character_id}))]


def open_items(tx: Tx, character_id: str, audience: str, *kinds: Slot) -> list[Item]:
    return [i for i in items(tx, character_id, *kinds) if i.done_at is None and i.label.visible_to(audience)]


def repeats(existing: Sequence[Item], text: str) -> bool:
    return any(wording.covers(item.text, one_line(text, ITEM_CHARACTERS)) for item in existing)


def add_item(
    tx: Tx, character_id: str, kind: Slot, text: str, label: Label, now: float, subject_key: str | None = None
) -> None:
    text = one_line(text, ITEM_CHARACTERS)
    row = {"character": character_id, "kind": kind, "text": text, "created_at": now, "subject_key": subject_key}
    derive(tx, _source(insert_row(tx, workspace, {**row, **label.columns}), text, now), label.sources)


def remove(tx: Tx, gone: Iterable[Item]) -> int:
    return tx.execute(delete(workspace).where(workspace.c.id.in_([item.id for item in gone]))).rowcount


def tick(tx: Tx, done: Iterable[Item], now: float) -> None:
    tx.execute(update(workspace).where(workspace.c.id.in_([item.id for item in done])).values(done_at=now))


def file_away(tx: Tx, character_id: str, gone: Sequence[Item], now: float) -> None:
    """Moves pins or to-dos into memory, so that making room loses nothing."""
    keep = partial(remember, tx, character_id, now=now, importance=0.3)
    for item in gone:
        category = Category.GOALS if item.kind is Slot.TODO else Category.OBSERVATIONS
        keep(item.text, category=category, label=item.label, origin=item.kind, subject_key=item.subject_key)
    remove(tx, gone)


def keep_within(tx: Tx, character_id: str, kind: Slot, audience: str, most: int, now: float) -> None:
    """Files the oldest away. Each audience has room of its own, so mail cannot push out what is public."""
    held = [item for item in open_items(tx, character_id, audience, kind) if item.label.audience == audience]
    file_away(tx, character_id, held[:-most], now)


def clear_out(tx: Tx, character_id: str, now: float, *slots: Slot) -> list[Item]:
    """Removes the items that are over a week old, and returns the rest."""
    held = items(tx, character_id, *slots)
    if old := [item for item in held if item.created_at < now - LIFETIME]:
        file_away(tx, character_id, [item for item in old if item.kind is Slot.TODO and item.done_at is None], now)
        remove(tx, old)
    return [item for item in held if item not in old]
