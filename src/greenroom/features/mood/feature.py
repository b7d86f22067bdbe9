"""Mood follows what happens to a character, and colours its voice."""

from collections.abc import Mapping, Sequence

from greenroom.character.actor import Actor
from greenroom.core.action import Action, Change, State
from greenroom.core.labels import FROM_OWNER, PUBLIC, Fragment
from greenroom.core.observation import Kind, Observation
from greenroom.features.mood.moods import Mood, MoodSettings, current_mood, shift_mood
from greenroom.features.mood.tone import tone
from greenroom.loop.feature import Feature
from greenroom.loop.people import was_addressed, was_attacked
from greenroom.store.database import Tx


def _reaction(action: Action, change: Change | State) -> tuple[Mood, str] | None:
    """Only to what people write. A draft's fate is up to the owner, the gate and the service, so it is not felt."""
    if action.subject.kind is Kind.REPLY and was_attacked(action):
        return Mood(-0.1, 0.1, 0.0), "a hostile reply"
    if was_addressed(action, change):
        warmth = tone(action.subject.text)
        kind = "a warm reply" if warmth > 0 else "a harsh reply" if warmth < 0 else "a reply"
        return Mood(0.01 + (0.1 if warmth > 0 else 0.25) * warmth, 0.02 + 0.15 * max(-warmth, 0), 0.03 * warmth), kind
    return None


class MoodFeature(Feature):
    name = "mood"
    section = MoodSettings

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        mood = current_mood(tx, actor.character, self.engine.clock.now())
        line = f"You feel {mood.words}; let it show in your tone."
        return [Fragment(line, FROM_OWNER, self.name, 0.8)] if mood.words else []

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        """Shifts the mood after a public reply. Mail leaves it alone, since every public step shows the mood."""
        if not self.engine.dry_run and action.label.audience == PUBLIC and (reaction := _reaction(action, change)):
            shift_mood(tx, actor.character, action.updated_at, *reaction)

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        mood = current_mood(tx, actor.character, self.engine.clock.now())
        figures = f"valence {mood.valence:+.2f}, arousal {mood.arousal:.2f}, dominance {mood.dominance:.2f}"
        return {"mood": f"{mood.words or 'even'} ({figures})"}
