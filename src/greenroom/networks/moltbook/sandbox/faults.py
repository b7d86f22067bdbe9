"""Failures that the sandbox produces on demand."""

import re
from typing import Literal

from greenroom.core.faults import InjectedFault


class Fault(InjectedFault):
    kind: Literal["error", "hang", "garbage", "error_page", "odd_error", "rate_limit", "unauthorized", "suspend"]
    request: re.Pattern[str] = re.compile("^POST /posts(/.*/comments)?$")
    """Searched for in `METHOD /path`. By default it hits posts and comments."""
