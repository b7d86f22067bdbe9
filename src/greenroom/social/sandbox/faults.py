"""A failure that a sandbox produces on demand. Each sandbox adds the kinds that its service has."""

import re

from pydantic import BaseModel, ConfigDict, Field

COMMON_FAULTS = ("error", "hang", "garbage", "error_page", "odd_error", "rate_limit", "unauthorized", "suspend")
ERROR_PAGE = "<!DOCTYPE html><html><title>Attention required</title><body>Sorry, you have been blocked. Not found."


class Fault(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: str
    request: re.Pattern[str] | None = None
    """Searched for in the request's method and path. Without it, the fault hits the writing of texts."""
    skip: int = Field(default=0, ge=0)
    """Lets so many matching requests through first."""
    times: int = Field(default=1, ge=0)
    after: bool = False
    """Strikes after the request has had its effect."""
    seconds: float = Field(default=60, ge=0, le=86_400)
    """How long a hang or a rate limit lasts."""
    status: int = Field(default=403, ge=200, le=599)
    """Of an `error_page`, which is a gateway's HTML, or of an `odd_error`, which is JSON that no contract lists."""

    def strikes(self, line: str, writes: str = "") -> bool:
        """Counts the request, so it is asked once for each."""
        if not self.times or not re.search(self.request or writes, line):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.times -= 1
        return True
