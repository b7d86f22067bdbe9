"""Memory."""

from greenroom.character.model import Character
from greenroom.loop.faculty import Faculty
from greenroom.mind.seeding import seed_memories
from greenroom.mind.settings import MemorySettings


class Remembering(Faculty):
    name = "memory"
    section = MemorySettings

    def connect(self, character: Character) -> None:
        seed_memories(self.runtime.database, character, self.runtime.clock.now())
