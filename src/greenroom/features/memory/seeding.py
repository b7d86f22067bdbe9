"""Stores the memories that a character file lists."""

from collections.abc import Sequence
from functools import partial

from greenroom.character.model import Character
from greenroom.core.labels import FROM_OWNER
from greenroom.features.memory.memories import Category, erase, find_memories, remember
from greenroom.features.memory.settings import MemorySettings
from greenroom.features.memory.tables import memories
from greenroom.features.seeding import CHARACTER_FILE, when_changed
from greenroom.store.database import Database, Tx


def seed(tx: Tx, character_id: str, text: str, now: float, weight: float, person: str | None = None) -> None:
    """Remembers a line of the character file. One of full weight is a core memory."""
    category = Category.RELATIONSHIPS if person else Category.OBSERVATIONS
    from_file = partial(remember, tx, character_id, label=FROM_OWNER, origin=CHARACTER_FILE, now=now)
    from_file(text, category=category, person=person, importance=weight, core=weight == 1)


def drop_seeded(tx: Tx, character_id: str, texts: Sequence[str], person: str | None = None) -> None:
    seeded = (memories.c.character == character_id, memories.c.origin == CHARACTER_FILE)
    found = find_memories(tx, *seeded, memories.c.person == person) if texts else []
    erase(tx, memories.c.id.in_([memory.id for memory in found if memory.text in texts]))


def seed_memories(database: Database, character: Character, now: float) -> None:
    """Stores the file's memories. A line that leaves the file leaves the memory."""
    settings = character.section(MemorySettings)
    wanted = dict.fromkeys(settings.events, False) | dict.fromkeys(settings.core, True)

    def apply(tx: Tx, before: dict[str, bool] | None) -> None:
        drop_seeded(tx, character.id, [text for text, core in (before or {}).items() if wanted.get(text) != core])
        for text, core in wanted.items():
            if (before or {}).get(text) != core:
                seed(tx, character.id, text, now, 1.0 if core else 0.6)

    when_changed(database, character.id, "memories", wanted, apply)
