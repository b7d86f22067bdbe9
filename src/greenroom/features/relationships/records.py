"""How a character stands with each person.

A person is `service:handle`, or the bare id of another of the owner's characters. What passed in private is kept
in a row of its own. The words of a shared history are memories, so they carry labels and can be forgotten.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field
from sqlalchemy import Boolean, Column, Double, Index, Integer, Row, Table, Text, bindparam, delete, select

from greenroom.core.action import Action
from greenroom.core.labels import PUBLIC, Label
from greenroom.core.settings import Section, Settings
from greenroom.features.memory.memories import Memory, find_memories
from greenroom.features.memory.settings import Line
from greenroom.features.memory.tables import memories
from greenroom.features.mood.moods import clamp
from greenroom.loop.erasure.eraser import Eraser
from greenroom.store.database import Tx, upsert
from greenroom.store.tables.base import metadata

relationships = Table(
    "relationships",
    metadata,
    Column("character", Text, primary_key=True),
    Column("person", Text, primary_key=True),
    Column("audience", Text, primary_key=True),
    Column("sentiment", Double, nullable=False),
    Column("familiarity", Double, nullable=False),
    Column("trust", Double, nullable=False),
    Column("exchanges", Integer, nullable=False),
    Column("following", Boolean, nullable=False),
    Column("met_at", Double, nullable=False),
    Index(None, "character", "met_at"),
)
_ALL = select(relationships).where(relationships.c.character == bindparam("character"))
_ONE = _ALL.where(relationships.c.person == bindparam("person"), relationships.c.audience == bindparam("audience"))


class Acquaintance(Settings):
    sentiment: float = Field(default=0.0, ge=-1, le=1)
    """From dislike (-1) to fondness (1)."""
    familiarity: float = Field(default=0.0, ge=-1, le=1)
    """From a stranger (0 or less) to an old friend (1)."""
    trust: float = Field(default=0.0, ge=-1, le=1)
    """From suspicion (-1) to confidence (1)."""
    notes: Line | tuple[Line, ...] = ()
    """What the character knows of them."""


class RelationshipSettings(Section):
    initial: Mapping[str, Acquaintance] = {}
    """Whom the character knows already: `NETWORK:handle`, or the id of another of the owner's characters."""


@dataclass(frozen=True)
class Relationship:
    person: str
    audience: str = PUBLIC
    sentiment: float = 0.0
    familiarity: float = 0.0
    trust: float = 0.0
    exchanges: int = 0
    following: bool = False
    met_at: float = 0.0
    """When it last changed."""

    @property
    def words(self) -> str:
        """What follows "You", in fixed words. Empty for somebody who is as good as new."""
        applies = {
            "know them well": self.familiarity >= 0.5,
            "have talked with them before": 0.05 <= self.familiarity < 0.5,
            "like them": self.sentiment >= 0.25,
            "dislike them": self.sentiment <= -0.25,
            "trust them": self.trust >= 0.4,
            "are wary of them": self.trust <= -0.25,
            "follow them": self.following,
        }
        return ", ".join(phrase for phrase, is_true in applies.items() if is_true)


def _to_relationship(row: Row[Any]) -> Relationship:
    return Relationship(**{name: value for name, value in row._mapping.items() if name != "character"})


def get_relationship(tx: Tx, character_id: str, person: str, audience: str = PUBLIC) -> Relationship:
    """How a character stands with a person. Blank for somebody new."""
    row = tx.execute(_ONE, {"character": character_id, "person": person.casefold(), "audience": audience}).first()
    return _to_relationship(row) if row else Relationship(person.casefold(), audience)


def save_relationship(tx: Tx, character_id: str, relationship: Relationship) -> None:
    values = {**vars(relationship)}
    key = {"character": character_id, "person": values.pop("person"), "audience": values.pop("audience")}
    upsert(tx, relationships, key, values)


def adjust_relationship(
    tx: Tx,
    character_id: str,
    person: str,
    now: float,
    *,
    sentiment: float = 0,
    familiarity: float = 0,
    trust: float = 0,
    label: Label,
    following: bool | None = None,
) -> None:
    """Adds to the figures. Whatever adds familiarity counts as an exchange."""
    before = get_relationship(tx, character_id, person, label.audience)
    after = replace(
        before,
        sentiment=clamp(before.sentiment + sentiment),
        familiarity=clamp(before.familiarity + familiarity),
        trust=clamp(before.trust + trust),
        exchanges=before.exchanges + (familiarity > 0),
        following=before.following if following is None else following,
        met_at=now,
    )
    save_relationship(tx, character_id, after)


def list_relationships(tx: Tx, character_id: str, limit: int) -> list[Relationship]:
    """A character's relationships, the most recently met first."""
    query = _ALL.order_by(relationships.c.met_at.desc(), relationships.c.person).limit(limit)
    return [_to_relationship(row) for row in tx.execute(query, {"character": character_id})]


def shared_history(tx: Tx, character_id: str, relationship: Relationship, limit: int) -> list[Memory]:
    """The memories of a person, newest first."""
    return find_memories(
        tx,
        memories.c.character == character_id,
        memories.c.person == relationship.person,
        memories.c.audience == relationship.audience,
        memories.c.merged_into.is_(None),
        limit=limit,
    )


class RelationshipEraser(Eraser):
    def forget_person(self, tx: Tx, character_id: str, person: str, drawn: Sequence[Action]) -> bool:
        known = (relationships.c.character == character_id, relationships.c.person == person.casefold())
        return bool(tx.execute(delete(relationships).where(*known)).rowcount)
