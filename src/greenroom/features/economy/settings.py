"""The `economy` section of a character file."""

from pydantic import Field

from greenroom.core.settings import Section


class EconomySettings(Section):
    enabled: bool = False
    """Tools beyond the starters must be bought with XP."""
    price: int = Field(default=100, ge=1, le=1_000_000)
    """What each tool costs, in XP."""
