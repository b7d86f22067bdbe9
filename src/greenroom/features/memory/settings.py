"""The `memory` section."""

from typing import Annotated

from pydantic import Field, StringConstraints

from greenroom.core.settings import Section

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
