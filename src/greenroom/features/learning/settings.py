"""The `learning` section."""

from pydantic import Field

from greenroom.core.settings import Section


class LearningSettings(Section):
    measure_hours: float = Field(default=6, ge=1)
    """Time between readings of the votes and replies on recent texts."""
    examples: bool = True
    """Whether your edits, and your standing advice, are shown to the model for later drafts."""
    keywords: bool = True
    """Whether new keywords are suggested. This costs no model call."""
    keyword_min_titles: int = Field(default=15, ge=1)
    """The fewest answered posts from which keywords are drawn."""
    keywords_waiting: int = Field(default=3, ge=0)
    """The most keyword suggestions that wait for review at once."""
    proposals: bool = True
    """Whether the model proposes improvements. This costs at most one call a day."""
    proposal_min_drafts: int = Field(default=25, ge=1)
    """The fewest new drafts that are worth a call for proposals."""
    proposals_waiting: int = Field(default=2, ge=0)
    """The most proposals that wait for review at once."""
