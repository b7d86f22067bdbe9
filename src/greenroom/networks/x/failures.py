"""Sorts X's errors by what is safe to do next. A 403 can mean many things, and only its wording tells which."""

import re
from collections.abc import Mapping
from typing import Any

from greenroom.core.clock import DAY, HOUR
from greenroom.core.errors import AccountProblem, RateLimited, Refused, ServiceError, Suspended
from greenroom.core.http import Reply
from greenroom.core.text import one_line
from greenroom.social.failures import Duplicate, unexplained

_ALLOWANCES = ("x-rate-limit", "x-user-limit-24hour", "x-app-limit-24hour")
_SUSPENDED = re.compile(r"\b(?:your|this) account (?:is|has been) (?:\w+ )?(?:suspended|locked)", re.IGNORECASE)
_REPLY_RULE = re.compile(r"not been mentioned|only reply to or quote", re.IGNORECASE)
_ABOUT_THE_POST = re.compile(r"deleted or not visible|too long|cashtag|reply restrictions|blocked you", re.IGNORECASE)


class AppProblem(AccountProblem):
    """Stops every account that uses the same developer app."""


def closed_for(reply: Reply, now: float) -> float | None:
    """Seconds until the endpoint opens again, if the headers say that an allowance is used up."""
    spent = [name for name in _ALLOWANCES if reply.headers.get(f"{name}-remaining") == "0"]
    if reply.status == 429 and not spent:
        spent = ["x-rate-limit"]
    resets = [float(reset) for name in spent if (reset := reply.headers.get(f"{name}-reset", "")).isdecimal()]
    # The extra second allows for the two clocks differing.
    return min(max(*resets, now) - now + 1, DAY) if resets else None


def failure_in(reply: Reply, now: float, *, is_write: bool) -> ServiceError | None:
    if 200 <= reply.status < 300 and isinstance(reply.json, dict):
        return None
    body = reply.json if isinstance(reply.json, dict) else {}
    listed = body.get("errors") if isinstance(body.get("errors"), list) else None
    details = [each.get("message") or each.get("detail") for each in listed or () if isinstance(each, dict)]
    wording = one_line(" ".join(str(part) for part in (body.get("detail") or body.get("title"), *details) if part), 300)
    verdict = None
    if 400 <= reply.status < 500:
        verdict = _of_the_account(reply, body, wording, now) or (_of_the_post(wording) if is_write else None)
    return verdict or unexplained("X", reply, wording, is_write=is_write)


def _of_the_account(reply: Reply, body: Mapping[str, Any], wording: str, now: float) -> ServiceError | None:
    status, kind = reply.status, str(body.get("type"))
    if status == 402:
        return AppProblem("the X app is out of credits, so all its accounts wait. Add some in X's developer console.")
    if kind.endswith("problems/credits") or "SpendCapReached" in f"{body.get('title')} {wording}":
        return AppProblem("the X app has reached its spending limit. Raise it in X's developer console.", HOUR)
    if kind.endswith("usage-capped"):
        return AppProblem("the X app has reached its usage cap. Raise it in X's developer console.", HOUR)
    if kind.endswith("client-forbidden"):
        return AccountProblem(f"X does not let the app do this. Check it in X's developer console. X says: {wording}")
    if status == 429 and (wait := closed_for(reply, now)):
        return RateLimited("X's rate limit", wait)
    if _SUSPENDED.search(wording):
        return Suspended(f"X says: {wording}")
    if status == 401 and body:
        return AccountProblem(
            "X refused the signature. Check that the four TWITTER_ secrets belong together, and this machine's clock."
        )
    if kind.endswith("oauth1-permissions"):
        return AccountProblem("the X app may only read. Give it write permission, then make new access tokens.")
    return None


def _of_the_post(wording: str) -> Refused | None:
    if "duplicate content" in wording.lower():
        return Duplicate("X refused it as a duplicate of one of the account's posts")
    if _REPLY_RULE.search(wording):
        return Refused("X allows an answer only to a post that mentions or quotes the account, and this one does not")
    return Refused(f"X says: {wording}") if _ABOUT_THE_POST.search(wording) else None
