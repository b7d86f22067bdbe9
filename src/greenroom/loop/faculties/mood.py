"""Mood follows what happens to a character, and colours its voice."""

from collections.abc import Sequence

from greenroom.character.actor import Actor
from greenroom.core.labels import FROM_OWNER, Fragment
from greenroom.core.observation import Observation
from greenroom.loop.faculty import Faculty
from greenroom.mind.mood import current_mood
from greenroom.mind.settings import MoodSettings


class Feeling(Faculty):
    name = "mood"
    section = MoodSettings

    async def brief(self, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        now = self.runtime.clock.now()
        mood = await self.runtime.database.read(lambda tx: current_mood(tx, actor.character, now))
        line = f"You feel {mood.words}; let it show in your tone."
        return [Fragment(line, FROM_OWNER, self.name, 0.8)] if mood.words else []
