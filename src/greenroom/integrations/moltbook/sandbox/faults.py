"""Failures that the sandbox produces on demand."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Fault(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["error", "hang", "garbage", "rate_limit", "unauthorized", "suspend"]
    request: re.Pattern[str] = re.compile("^POST /posts(/.*/comments)?$")
    """Searched for in `METHOD /path`. By default it hits posts and comments."""
    after: bool = False
    """Strikes after the request has had its effect."""
    times: int = Field(default=1, ge=0)
    seconds: float = Field(default=60, ge=0, le=86_400)
    """How long a hang or a rate limit lasts."""
