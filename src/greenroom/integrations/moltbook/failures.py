"""Sorts Moltbook's errors by status and by wording: a suspension can come as a 401, a 403, or a plain 200."""

import re
from typing import Any

from greenroom.core.clock import DAY
from greenroom.core.errors import AccountProblem, RateLimited, Refused, ServiceError, Suspended, Uncertain
from greenroom.core.http import Reply
from greenroom.core.text import one_line
from greenroom.integrations.moltbook.settings import API_KEY

UNCLAIMED = "the agent is not claimed yet. Open the claim link that `greenroom register` gave, and follow it through."
_SUSPENDED = r"\b(?:is|was|been|account|agent) (?:\w+ly )?(?:suspended|banned)\b"
_ANY_SUSPENSION = r"\b(?<!be )(?:suspended|suspension|banned)\b"
_OF_ONE_PLACE = r"(?! from (?:m/|(?:th\w+ )?(?:submolt|community)))"


class Rejected(Refused):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def _wording(body: dict[str, Any]) -> str:
    message = body.get("message") or body.get("error") or ""
    parts = [*(message if isinstance(message, list) else [message]), body.get("hint") or ""]
    return one_line(". ".join(str(part).rstrip(".") for part in parts if part), 300)


def _wait(reply: Reply, body: dict[str, Any]) -> float:
    waits = [reply.retry_after or 0.0]
    for key, unit in (("retry_after_seconds", 1), ("retry_after_minutes", 60)):
        if re.fullmatch(r"\d+(\.\d+)?", str(body.get(key))):
            waits.append(float(body[key]) * unit)
    return min(max(waits) or 60.0, 2 * DAY)


def failure_in(reply: Reply) -> ServiceError | None:
    body = reply.json if isinstance(reply.json, dict) else {}
    status = reply.status
    if 200 <= status < 300 and isinstance(body.get("statusCode"), int):
        status = body["statusCode"]
    if 200 <= status < 300 and body.get("success") is not False:
        return None
    wording = _wording(body) or "no reason given"
    if status >= 500 or status == 408:
        return Uncertain(f"Moltbook answered {status} ({wording})")
    # Other statuses may only be warning of a suspension.
    suspension = _ANY_SUSPENSION if status in (401, 403) else _SUSPENDED
    if re.search(suspension + _OF_ONE_PLACE, f"{wording} {body.get('error')}", re.I):
        return Suspended(f"Moltbook says: {wording}")
    if status == 429 or "retry_after_seconds" in body or "retry_after_minutes" in body:
        return RateLimited(f"Moltbook's rate limit ({wording})", _wait(reply, body))
    if status in (401, 403) and re.search(r"claim", wording, re.I):
        return AccountProblem(UNCLAIMED, retry_after=300)
    if status == 401:
        return AccountProblem(
            f"Moltbook refused the key ({wording}). Check {API_KEY} in .env; "
            "a new key can be made in the owner's dashboard."
        )
    if 300 <= status < 400:
        return AccountProblem(
            "Moltbook redirected the request, and redirects are not followed. Check MOLTBOOK_BASE_URL."
        )
    return Rejected(f"Moltbook says: {_wording(body) or f'status {status}'}", status)
