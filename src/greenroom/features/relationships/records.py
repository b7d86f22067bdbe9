"""How a character stands with each person.

A person is `service:handle`, or the bare id of another of the owner's characters. What passed in private is kept
in a row of its own. The words of a shared history are memories, so they carry labels and can be forgotten.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Row, bindparam, delete, select

from greenroom.core.action import Action
from greenroom.core.labels import PUBLIC, Label
from greenroom.features.memory.memories import Category, Memory, find_memories, remember
from greenroom.features.memory.tables import memories
from greenroom.features.mood.moods import clamp
from greenroom.features.relationships.tables import relationships
from greenroom.loop.erasure.eraser import Eraser
from greenroom.store.database import Tx, upsert

_ALL = select(relationships).where(relationships.c.character == bindparam("character"))
_ONE = _ALL.where(relationships.c.person == bindparam("person"), relationships.c.audience == bindparam("audience"))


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
    """A blank one for somebody new."""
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
    shared: str | None = None,
    label: Label,
    following: bool | None = None,
) -> Relationship:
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
    if shared:
        category = Category.RELATIONSHIPS
        remember(tx, character_id, shared, category=category, label=label, origin="shared", now=now, person=person)
    return after


def list_relationships(tx: Tx, character_id: str, limit: int) -> list[Relationship]:
    """The most recently met first."""
    query = _ALL.order_by(relationships.c.met_at.desc(), relationships.c.person).limit(limit)
    return [_to_relationship(row) for row in tx.execute(query, {"character": character_id})]


def shared_history(tx: Tx, character_id: str, relationship: Relationship, limit: int) -> list[Memory]:
    """Newest first."""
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
