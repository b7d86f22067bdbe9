"""The front matter of memory, plan, workspace, reflection, mood and relationships."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from greenroom.core.settings import Section, Settings

MAX_MEMORY_CHARACTERS = 20_000
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_MEMORY_CHARACTERS)]


class MemorySettings(Section):
    core: tuple[Line, ...] = ()
    """What the character never forgets. These are recalled more readily, and never archived."""
    events: tuple[Line, ...] = ()
    """Other things that it remembers from before its first session."""
    recall: int = Field(default=3, ge=0, le=20)
    """The most memories in one prompt."""
    per_category: int = Field(default=100, ge=1)
    """Past this many, a category's least important notes are archived. They stay searchable."""


class PlanSettings(Section):
    objective: str = ""
    """The first master plan's objective. Without one the character may draw up its own."""
    strategy: str = ""
    """How the objective is to be reached."""
    milestones: tuple[Line, ...] = ()
    """The steps on the way, in order."""

    @model_validator(mode="after")
    def _has_an_objective(self) -> Self:
        if (self.strategy or self.milestones) and not self.objective:
            raise ValueError("a strategy or milestones need an `objective`")
        return self


class WorkspaceSettings(Section):
    pins: int = Field(default=5, ge=1, le=12)
    """The most pins in the workspace. A further one moves the oldest into memory."""


class ReflectionSettings(Section):
    after: int = Field(default=10, ge=1, le=200)
    """A session ends in a reflection once this many outcomes have gathered. After a day, three are enough."""
    hours: float = Field(default=12, ge=0)
    """The least time between two reflections for one audience."""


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
    """Whom the character knows already: `moltbook:ada`, `x:ada`, or the id of another of the owner's characters."""
