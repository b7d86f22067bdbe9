"""A character's aims, mood and relationships. Owners see every audience."""

from dataclasses import dataclass

from greenroom.features.memory.memories import Memory, find_memories
from greenroom.features.memory.tables import memories
from greenroom.features.mood.moods import Mood, Shift, current_mood, mood_history
from greenroom.features.planning import workspace
from greenroom.features.planning.plans import Plan, plan_in_force, plan_versions
from greenroom.features.planning.workspace import Item, Slot
from greenroom.features.relationships.records import Relationship, list_relationships, shared_history
from greenroom.loop.runtime import Runtime
from greenroom.store.database import Tx


@dataclass(frozen=True)
class Intentions:
    plans: list[Plan]
    """The current version first."""
    todos: list[Item]
    pins: list[Item]
    lessons: list[Item]
    in_force: Plan | None
    """Not the current version while that waits for the owner."""


def read_intentions(tx: Tx, character_id: str, versions: int = 10) -> Intentions:
    todos, pins, lessons = (workspace.items(tx, character_id, slot) for slot in (Slot.TODO, Slot.PIN, Slot.LESSON))
    return Intentions(plan_versions(tx, character_id, versions), todos, pins, lessons, plan_in_force(tx, character_id))


@dataclass(frozen=True)
class MoodOverTime:
    now: Mood
    shifts: list[Shift]
    """Oldest first."""


def read_mood(tx: Tx, runtime: Runtime, character_id: str, seconds: float) -> MoodOverTime:
    now = runtime.clock.now()
    mood = current_mood(tx, runtime.cast[character_id].character, now)
    return MoodOverTime(mood, mood_history(tx, character_id, now - seconds))


def read_memories(tx: Tx, character_id: str, before_id: int | None, limit: int) -> list[Memory]:
    """Newest first."""
    older = [memories.c.id < before_id] if before_id else []
    return find_memories(tx, memories.c.character == character_id, *older, limit=limit)


@dataclass(frozen=True)
class Bond:
    relationship: Relationship
    history: list[Memory]
    """Newest first."""


def read_relationships(tx: Tx, character_id: str, limit: int = 50, skip: int = 0) -> list[Bond]:
    """A character's relationships, the most recently met first."""
    known = list_relationships(tx, character_id, skip + limit)[skip:]
    return [Bond(relationship, shared_history(tx, character_id, relationship, 3)) for relationship in known]
