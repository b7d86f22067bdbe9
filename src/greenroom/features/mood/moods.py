"""A mood is three numbers that events push about and time draws back to the character's baseline."""

from dataclasses import dataclass

from pydantic import Field
from sqlalchemy import Column, Double, Index, Table, Text, bindparam, delete, select

from greenroom.character.model import Character
from greenroom.core.clock import DAY, HOUR
from greenroom.core.labels import FOR_OWNERS_EYES
from greenroom.core.settings import Section
from greenroom.core.text import one_line, printable
from greenroom.store.database import Tx, add_rows
from greenroom.store.tables.base import id_column, label_columns, metadata

moods = Table(
    "moods",
    metadata,
    id_column(),
    Column("character", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("valence", Double, nullable=False),
    Column("arousal", Double, nullable=False),
    Column("dominance", Double, nullable=False),
    Column("cause", Text, nullable=False),
    *label_columns(),
    Index(None, "character", "at", "id"),
)
HISTORY_SECONDS = 90 * DAY
_MINE = moods.c.character == bindparam("character")
_LATEST = select(moods).where(_MINE).order_by(moods.c.at.desc(), moods.c.id.desc()).limit(1)
_PRUNE = delete(moods).where(_MINE, moods.c.at < bindparam("before"))


class MoodSettings(Section):
    valence: float = Field(default=0.0, ge=-1, le=1)
    """The baseline from gloomy (-1) to glad (1)."""
    arousal: float = Field(default=0.3, ge=0, le=1)
    """The baseline from calm (0) to excited (1)."""
    dominance: float = Field(default=0.5, ge=0, le=1)
    """The baseline from unsure (0) to commanding (1)."""
    half_life_hours: float = Field(default=4, gt=0)
    """In this time a mood goes half of the way back to the baseline."""
    sensitivity: float = Field(default=1.0, ge=0, le=10)
    """Multiplies every shift. 0 holds the mood at its baseline."""


@dataclass(frozen=True)
class Mood:
    valence: float = 0
    arousal: float = 0
    dominance: float = 0

    @property
    def words(self) -> str:
        """The mood in fixed words, so that nothing a stranger wrote can ride along. Empty for an even one."""
        stirred = self.arousal >= 0.6
        if self.valence >= 0.25:
            feeling = "excited" if stirred else "cheerful"
        elif self.valence <= -0.25:
            feeling = "irritable" if stirred else "gloomy"
        else:
            feeling = "restless" if stirred else "calm" if self.arousal <= 0.1 else ""
        if abs(self.valence) >= 0.7:
            feeling = f"very {feeling}"
        stance = "bold" if self.dominance >= 0.7 else "unsure of yourself" if self.dominance <= 0.3 else ""
        return " and ".join(filter(None, (feeling, stance)))


@dataclass(frozen=True)
class Shift:
    at: float
    mood: Mood
    """As it was just afterwards."""
    cause: str
    """For the owner alone. It enters no prompt."""


def clamp(value: float, low: float = -1.0) -> float:
    return min(max(value, low), 1.0)


def current_mood(tx: Tx, character: Character, now: float) -> Mood:
    base = character.section(MoodSettings)
    last = tx.execute(_LATEST, {"character": character.id}).first()
    if not last:
        return Mood(base.valence, base.arousal, base.dominance)
    left = 0.5 ** (max(now - last.at, 0) / (base.half_life_hours * HOUR))
    return Mood(
        base.valence + (last.valence - base.valence) * left,
        base.arousal + (last.arousal - base.arousal) * left,
        base.dominance + (last.dominance - base.dominance) * left,
    )


def shift_mood(tx: Tx, character: Character, now: float, by: Mood, cause: str) -> Mood:
    settings, before = character.section(MoodSettings), current_mood(tx, character, now)
    if not settings.enabled:
        return before
    mood = Mood(
        clamp(before.valence + by.valence * settings.sensitivity),
        clamp(before.arousal + by.arousal * settings.sensitivity, 0),
        clamp(before.dominance + by.dominance * settings.sensitivity, 0),
    )
    told = {"cause": one_line(printable(cause), 200), **FOR_OWNERS_EYES.columns}
    add_rows(tx, moods, {"character": character.id, "at": now, **vars(mood), **told})
    tx.execute(_PRUNE, {"character": character.id, "before": now - HISTORY_SECONDS})
    return mood


def mood_history(tx: Tx, character_id: str, since: float) -> list[Shift]:
    """The shifts since a time, oldest first."""
    query = select(moods).where(_MINE, moods.c.at >= since).order_by(moods.c.at, moods.c.id)
    rows = tx.execute(query, {"character": character_id})
    return [Shift(row.at, Mood(row.valence, row.arousal, row.dominance), row.cause) for row in rows]
