"""Signed-in requests to Bluesky. Every call returns a typed reply or raises a `ServiceError`."""

import re
from dataclasses import dataclass
from typing import Any

from greenroom.core.errors import AccountProblem, RateLimited, Refused, ServiceError, Suspended
from greenroom.core.http import Reply, ShapeT, host_of, is_private
from greenroom.core.integration import Context
from greenroom.core.text import one_line
from greenroom.networks.bluesky.settings import ENTRYWAY, HANDLE_KEY, PASSWORD_KEY, BlueskySettings
from greenroom.networks.bluesky.shapes import Session
from greenroom.social.failures import Absent, Taken, unexplained
from greenroom.social.logins import Expired, Login, Tokens, WrongPassword
from greenroom.social.pace import Pace
from greenroom.social.reading import MAX_REPLY_BYTES, pruned

_APP_VIEW = "did:web:api.bsky.app#bsky_appview"
_LOG_IN = "com.atproto.server.createSession"
_OWN_SERVER = re.compile(r"https://[a-z0-9.-]+\.bsky\.network")


def _verdict(name: str, code: str, wording: str, *, is_write: bool) -> ServiceError | None:
    if code in ("AccountTakedown", "AccountSuspended"):
        return Suspended(f"Bluesky has suspended the account: {wording}")
    if code == "AccountDeactivated":
        return AccountProblem("the account is deactivated. Turn it on again in Bluesky's app.")
    if code in ("AuthenticationRequired", "AuthFactorTokenRequired") and name == _LOG_IN:
        fix = f"{HANDLE_KEY} is the whole handle, such as wren.bsky.social, and {PASSWORD_KEY} an app password."
        return WrongPassword(f"Bluesky refused the handle or the password. {fix}")
    if code in ("ExpiredToken", "InvalidToken", "AuthenticationRequired"):
        return Expired(f"Bluesky refused the session ({wording})")
    if not is_write:
        return Absent(wording) if code in ("RecordNotFound", "NotFound") else None
    kind = {"InvalidSwap": Taken, "InvalidRequest": Refused, "BlobTooLarge": Refused}.get(code)
    return kind(f"Bluesky says: {wording}") if kind and ".repo." in name else None


@dataclass(frozen=True)
class Client:
    context: Context[BlueskySettings]
    login: Login
    pace: Pace

    async def get(self, name: str, shape: type[ShapeT], **query: Any) -> ShapeT:
        return await self._call("GET", name, shape, params=query)

    async def post(self, name: str, shape: type[ShapeT], **options: Any) -> ShapeT:
        return await self._call("POST", name, shape, **options)

    async def _call(self, method: str, name: str, shape: type[ShapeT], media_type: str = "", **options: Any) -> ShapeT:
        settings, headers = self.context.settings, {"Content-Type": media_type} if media_type else {}
        view = settings.app_view or (None if is_private(host_of(settings.base_url)) else _APP_VIEW)
        if view and name.startswith("app.bsky."):
            headers["atproto-proxy"] = view

        async def attempt(tokens: Tokens) -> Reply:
            signed = {**headers, "Authorization": f"Bearer {tokens.access}"}
            return await self._request(method, tokens.server, name, headers=signed, **options)

        return (await self.login.use(attempt, self._renew)).read_as(shape, "Bluesky")

    async def _renew(self, old: Tokens | None) -> Tokens:
        base = self.context.settings.base_url
        if old:  # with no body at all, since even an empty one is refused
            headers = {"Authorization": f"Bearer {old.refresh}"}
            reply = await self._request("POST", base, "com.atproto.server.refreshSession", headers=headers)
        else:
            body = {"identifier": self.login.name, "password": self.login.password}
            reply = await self._request("POST", base, _LOG_IN, json=body)
        session = reply.read_as(Session, "Bluesky")
        named = (str(each.get("serviceEndpoint")) for each in session.services or () if base == ENTRYWAY)
        server = next(filter(_OWN_SERVER.fullmatch, named), base)
        return Tokens(access=session.access_jwt, refresh=session.refresh_jwt, server=server)

    async def _request(self, method: str, server: str, name: str, **options: Any) -> Reply:
        context, is_write, url = self.context, method == "POST", f"{server}/xrpc/{name}"
        self.pace.take(context.clock.now())
        seconds = context.settings.timeout_seconds
        reply = pruned(await context.http.request(method, url, seconds=seconds, max_bytes=MAX_REPLY_BYTES, **options))
        wait = self.pace.note(context.clock.now(), reply, may_be_shared=name != _LOG_IN)
        body = reply.json if isinstance(reply.json, dict) else {}
        if reply.status == 200 and isinstance(reply.json, dict):
            return reply
        if reply.status == 429:
            raise RateLimited("Bluesky's rate limit", wait)
        code = str(body.get("error", ""))
        wording = one_line(str(body.get("message") or code), 300)
        verdict = _verdict(name, code, wording, is_write=is_write) if 400 <= reply.status < 500 else None
        raise verdict or unexplained("Bluesky", reply, wording, is_write=is_write)
