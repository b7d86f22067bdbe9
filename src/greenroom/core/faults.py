"""A failure that a sandbox produces on demand. Each sandbox adds the kinds that its service has."""

import re

from pydantic import BaseModel, ConfigDict, Field

ERROR_PAGE = "<!DOCTYPE html><html><title>Attention required</title><body>Sorry, you have been blocked. Not found."


class InjectedFault(BaseModel):
    model_config = ConfigDict(extra="forbid")

    request: re.Pattern[str]
    """Searched for in the request's method and path."""
    skip: int = Field(default=0, ge=0)
    """Lets so many matching requests through first."""
    times: int = Field(default=1, ge=0)
    after: bool = False
    """Strikes after the request has had its effect."""
    seconds: float = Field(default=60, ge=0, le=86_400)
    """How long a hang or a rate limit lasts."""
    status: int = Field(default=403, ge=200, le=599)
    """Of an `error_page`, which is a gateway's HTML, or of an `odd_error`, which is JSON that no contract lists."""

    def strikes(self, line: str) -> bool:
        """Counts the request, so it is asked once for each."""
        if not self.times or not self.request.search(line):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.times -= 1
        return True
