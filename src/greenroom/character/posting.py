"""How often a character writes an original post."""

from typing import Annotated

from pydantic import Field

from greenroom.core.settings import Env, Settings


class Posting(Settings):
    enabled: Annotated[bool, Env("MOLTBOOK_PROACTIVE_POSTING_ENABLED")] = True
    """Whether the character writes original posts."""
    min_hours: float = Field(default=3, gt=0)
    """The shortest gap between posts on one network."""
    max_hours: float = Field(default=12, gt=0)
    """The longest gap."""
    retry_seconds: Annotated[float, Env("MOLTBOOK_PROACTIVE_POST_ATTEMPT_COOLDOWN_SECONDS")] = Field(default=900, ge=1)
    """The wait after an attempt that gave no post."""
