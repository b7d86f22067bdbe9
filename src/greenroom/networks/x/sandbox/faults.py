"""Failures that the sandbox produces on demand."""

import re
from typing import Literal

from greenroom.core.faults import InjectedFault
from greenroom.networks.x.sandbox.records import ApiError

NO_CREDIT = "Your enrolled account does not have any credits to fulfill this request."
SUSPENDED = "Your account is suspended and is not permitted to access this feature."
_ERRORS = {
    "error": (503, "Service Unavailable", ""),
    "hang": (503, "Service Unavailable", ""),
    "garbage": (200, "", ""),
    "errors_only": (200, "", ""),
    "rate_limit": (429, "Too Many Requests", ""),
    "usage_cap": (429, "Usage cap exceeded: Monthly product cap", "usage-capped"),
    "no_credit": (402, NO_CREDIT, "credits"),
    "spend_cap": (403, "SpendCapReached", "credits"),
    "client_forbidden": (403, "This app is not enrolled in a project.", "client-forbidden"),
    "unauthorized": (401, "Unauthorized", ""),
    "suspend": (403, SUSPENDED, ""),
    "duplicate": (403, "You are not allowed to create a Tweet with duplicate content.", ""),
    "reply_rule": (403, "You can only reply to or quote posts where you are mentioned or are the author.", ""),
}


class Fault(InjectedFault):
    kind: Literal[
        "error",
        "hang",
        "garbage",
        "error_page",
        "odd_error",
        "errors_only",
        "rate_limit",
        "usage_cap",
        "no_credit",
        "spend_cap",
        "client_forbidden",
        "unauthorized",
        "suspend",
        "duplicate",
        "reply_rule",
    ]
    request: re.Pattern[str] = re.compile("^POST /2/tweets")
    """Searched for in `METHOD /path?query`."""

    def error(self, now: float) -> ApiError:
        status, detail, kind = _ERRORS.get(self.kind, (self.status, "Policy 17 applies", "policy-17"))
        return ApiError(status, detail, kind, now + self.seconds if self.kind == "rate_limit" else None)
