"""Stands before every route: checks the host, the origin and the token, and sets the headers that confine a page."""

import asyncio
import hmac
import ipaddress
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from greenroom.app.sign_ins import SignIns
from greenroom.core.deciding import OWNER, deciding_as

PAGE_HEADER = "x-greenroom"
"""Carries the token from the page. `Authorization` may be a reverse proxy's, and a cookie would go to every port."""
_ENTRANCE = '<!doctype html><script src="/static/enter.js"></script>'
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")


@dataclass(frozen=True)
class Door:
    token: str
    host: str = "127.0.0.1"
    public_url: str | None = None

    def knows(self, host_header: str) -> bool:
        """A numeric address cannot be rebound. A name must be one that the owner gave."""
        if not (match := _HOST.fullmatch(host_header)):
            return False
        name = match[1] or match[2]
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return name in ("localhost", self.host.lower(), urlsplit(self.public_url or "").hostname)
        return True


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def _tokens_of(request: Request) -> list[str]:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    offered = (bearer if scheme.lower() == "bearer" else "", request.headers.get(PAGE_HEADER, ""))
    return [token.strip() for token in offered if token.strip()]


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    door: Door
    sign_ins: SignIns
    clean: Callable[[Any], Any]
    sign_in_page: Callable[[bool], Response]
    """Takes whether a wrong token was tried."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        visitor = await self._visitor(_tokens_of(request))
        with deciding_as(visitor or ""):
            await (self._intercept(request, visitor) or self.app)(scope, receive, self._confined(send))

    async def _visitor(self, tokens: Sequence[str]) -> str | None:
        if any(_same(token, self.door.token) for token in tokens):
            return OWNER
        for token in tokens:
            if name := await asyncio.to_thread(self.sign_ins.name_of, token):
                return name
        return None

    def _intercept(self, request: Request, visitor: str | None) -> Response | None:
        door, headers, path = self.door, request.headers, request.scope["path"]
        host, reads = headers.get("host", "").lower(), request.method in ("GET", "HEAD")
        if not door.knows(host):
            return _refusal(421, "this host name is not known here. Set GREENROOM_PUBLIC_URL to the address you use.")
        own_origins = (f"http://{host}", f"https://{host}", door.public_url)
        if not reads and "origin" in headers and headers["origin"].lower() not in own_origins:
            return _refusal(403, "requests from other sites are refused.")
        if visitor or (reads and path.startswith("/static/")):
            return None
        if reads and "text/html" in headers.get("accept", ""):
            return HTMLResponse(_ENTRANCE)
        if reads and not path.startswith(("/api/", "/metrics")):
            return self.sign_in_page(bool(_tokens_of(request)))
        return _refusal(401, "send the token in data/web-token as `Authorization: Bearer TOKEN`.")

    def _scrubbed(self, body: bytes) -> bytes:
        return json.dumps(self.clean(json.loads(body))).encode()

    def _confined(self, send: Send) -> Send:
        """Adds the headers, and takes secrets out of JSON. Templates and exports scrub their own text."""
        held: list[Message] = []

        async def confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                headers["Cache-Control"] = "private, no-cache" if "etag" in headers else "no-store"
                if headers.get("content-type") == "application/json":
                    held.append(message)
                    return
            elif held:
                start, body = held.pop(), await asyncio.to_thread(self._scrubbed, message["body"])
                MutableHeaders(scope=start)["content-length"] = str(len(body))
                await send(start)
                message = {**message, "body": body}
            await send(message)

        return confined
