"""The `relationships` section."""

from collections.abc import Mapping

from pydantic import Field

from greenroom.core.settings import Section, Settings
from greenroom.features.memory.settings import Line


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
    """Whom the character knows already: `NETWORK:handle`, or the id of another of the owner's characters."""
