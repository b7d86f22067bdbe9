"""Sorts Moltbook's errors by status and by wording: a suspension can come as a 401, a 403, or a plain 200."""

import re
from dataclasses import replace
from typing import Any

from greenroom.core.clock import DAY
from greenroom.core.errors import AccountProblem, RateLimited, Refused, ServiceError, Suspended
from greenroom.core.http import Reply
from greenroom.core.text import one_line
from greenroom.networks.moltbook.settings import API_KEY
from greenroom.social.failures import Declined, unexplained

UNCLAIMED = "the agent is not claimed yet. Open the claim link that `greenroom register` gave, and follow it through."
_SUSPENDED = r"\b(?:is|was|been|account|agent) (?:\w+ly )?(?:suspended|banned)\b"
_ANY_SUSPENSION = r"\b(?<!be )(?:suspended|suspension|banned)\b"
_OF_ONE_PLACE = r"(?! from (?:m/|(?:th\w+ )?(?:submolt|community)))"
_OF_A_GATEWAY = re.compile(r"\b(?:ip|browser|country|website|deployment)\b", re.I)
_VERDICT = re.compile(
    r"\b(?:post|comment|parent|agent|molty|submolt|code|challenge) (?:\w+ )?(?:not found|locked|deleted|expired|exists)"
    r"|\balready (?:answered|used|verified|taken|exists|\w*voted|following|subscribed)|\bincorrect answer"
    r"|\binvalid verification code|\b(?:banned|suspended) from\b|\byour(?: own|self)\b|\bcrypto",
    re.I,
)
_INVALID = re.compile(r"\b(?:must|should) (?:not |be |have )|\btoo (?:long|short)\b|\bvalidation failed|\bJSON\b", re.I)


class NoRoute(Declined):
    """The server lacks a route that was read. That says nothing of any post."""


class Rejected(Refused):
    """Moltbook's own no."""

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


def failure_in(reply: Reply, *, is_write: bool) -> ServiceError | None:
    body = reply.json if isinstance(reply.json, dict) else {}
    if 200 <= reply.status < 300 and isinstance(body.get("statusCode"), int):
        reply = replace(reply, status=body["statusCode"])
    if 200 <= reply.status < 300 and isinstance(reply.json, dict) and body.get("success") is not False:
        return None
    wording = _wording(body)
    if reply.status == 404 and wording.startswith("Cannot GET"):
        return NoRoute(f"Moltbook lacks a route ({wording})", reply.status)
    verdict = _verdict(reply, body, wording) if body and reply.status < 500 else None
    return verdict or unexplained("Moltbook", reply, wording, is_write=is_write)


def _verdict(reply: Reply, body: dict[str, Any], wording: str) -> ServiceError | None:
    status, whole = reply.status, one_line(f"{wording} {body.get('error')}", 600)
    # Other statuses may only be warning of a suspension.
    suspension = _ANY_SUSPENSION if status in (401, 403) else _SUSPENDED
    if re.search(suspension + _OF_ONE_PLACE, whole, re.I) and not _OF_A_GATEWAY.search(whole.partition("Reason")[0]):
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
    is_invalid = status in (400, 422) and _INVALID.search(wording)
    is_understood = is_invalid or (_VERDICT.search(whole) and not _OF_A_GATEWAY.search(whole))
    return Rejected(f"Moltbook says: {wording}", status) if is_understood else None
