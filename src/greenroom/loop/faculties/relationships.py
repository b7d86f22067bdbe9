"""Relationships."""

from greenroom.character.model import Character
from greenroom.loop.faculty import Faculty
from greenroom.mind.seeding import seed_relationships
from greenroom.mind.settings import RelationshipSettings


class Relating(Faculty):
    name = "relationships"
    section = RelationshipSettings

    def connect(self, character: Character) -> None:
        seed_relationships(self.runtime.database, character, self.runtime.clock.now())
