"""Requests to one server, and the sorting of its errors. Each call returns a typed reply or raises a `ServiceError`."""

import re
from typing import Any

from greenroom.core.errors import AccountProblem, RateLimited, Refused, ServiceError, Suspended
from greenroom.core.http import Reply, ShapeT, check_key
from greenroom.core.integration import Context
from greenroom.core.text import one_line
from greenroom.networks.mastodon.settings import ADDRESS, TOKEN, MastodonSettings
from greenroom.social.failures import Absent, unexplained
from greenroom.social.pace import Pace
from greenroom.social.reading import MAX_REPLY_BYTES, pruned

_SCOPES = "read:accounts, read:notifications, read:statuses, write:accounts, write:media and write:statuses"


def _verdict(reply: Reply, wording: str, method: str, path: str) -> ServiceError | None:
    status, says = reply.status, f"the server says: {wording}"
    # snac2 gives no reasons: a bad token gets an empty 401 or 422, and a missing post a heading with its name.
    if (status == 401 and wording) or (status in (401, 422) and not reply.body and (status == 401 or method == "GET")):
        return AccountProblem(f"the server refused the token. Check that {TOKEN} belongs to the server in {ADDRESS}.")
    is_missing = re.search("not found|^gone", wording, re.IGNORECASE) or b"(snac/" in reply.body[:100]
    if status in (404, 410) and is_missing and path.startswith("/v1/statuses/"):
        return Absent(f"the server has no {path}")
    if status == 403 and re.search("disabled|suspended", wording):
        return Suspended(f"the account is suspended or disabled; {says}")
    if status == 403 and "scope" in wording:
        # The account stays in use if only a picture or the bot flag is refused.
        kind = AccountProblem if method == "GET" or path == "/v1/statuses" else Refused
        return kind(f"the token may not {method} {path}. Make one with {_SCOPES}.")
    if status == 403 and "login" in wording:
        return AccountProblem(says)
    is_invalid = status == 422 or (status == 400 and re.search("too long|characters", wording))
    return Refused(says) if method != "GET" and is_invalid and wording and "again" not in wording else None


class Client:
    def __init__(self, context: Context[MastodonSettings], pace: Pace) -> None:
        self._context, self._pace, self._token = context, pace, (context.secrets(TOKEN) or "").removeprefix("Bearer ")
        check_key(TOKEN, self._token)

    async def call(self, method: str, path: str, shape: type[ShapeT], key: str = "", **options: Any) -> ShapeT:
        context, settings, is_write = self._context, self._context.settings, method != "GET"
        self._pace.take(context.clock.now())
        # snac2 resets a connection that is used twice, which would put a write in doubt.
        headers = {"Authorization": f"Bearer {self._token}", "Connection": "close"}
        options |= {"headers": headers | ({"Idempotency-Key": key} if key else {}), "max_bytes": MAX_REPLY_BYTES}
        url = f"{settings.base_url}/api{path}"
        reply = pruned(await context.http.request(method, url, seconds=settings.timeout_seconds, **options))
        # The headers of a write tell of the account's own allowance for its kind.
        wait = self._pace.note(context.clock.now(), reply, may_be_shared=not is_write)
        if 200 <= reply.status < 300 and isinstance(reply.json, dict | list):
            return reply.read_as(shape, "Mastodon")
        if reply.status == 429:
            raise RateLimited("Mastodon's rate limit", wait)
        wording = one_line(str(reply.json.get("error") or ""), 300) if isinstance(reply.json, dict) else ""
        raise _verdict(reply, wording, method, path) or unexplained("Mastodon", reply, wording, is_write=is_write)
