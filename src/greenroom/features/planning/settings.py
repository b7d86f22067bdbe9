"""The `plan`, `workspace` and `reflection` sections."""

from typing import Self

from pydantic import Field, model_validator

from greenroom.core.settings import Section
from greenroom.features.memory.settings import Line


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
