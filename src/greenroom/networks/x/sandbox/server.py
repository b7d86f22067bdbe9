"""Serves the sandbox as an ASGI application."""

import asyncio
import math
import re
from collections.abc import Sequence
from typing import Any

from pydantic import Field, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from greenroom.core.clock import MINUTE
from greenroom.core.faults import ERROR_PAGE
from greenroom.core.integration import Enrolment, Integration, Profile, Sandbox, Stage
from greenroom.networks.x.credentials import KEYS
from greenroom.networks.x.sandbox.faults import NO_CREDIT, SUSPENDED, Fault
from greenroom.networks.x.sandbox.records import ApiError, User, Window
from greenroom.networks.x.sandbox.residents import Residents
from greenroom.networks.x.sandbox.routes import Call, Strict, endpoint_for
from greenroom.networks.x.sandbox.signatures import is_signed, oauth_parameters
from greenroom.networks.x.sandbox.world import World
from greenroom.networks.x.settings import API, HOST, XSettings

REHEARSAL_POLL = 5 * MINUTE
"""At X's own pace, a rehearsal would spend nearly all its time on empty polls."""
_CLOCK_TOLERANCE = 5 * MINUTE


class StrangerPost(Strict):
    text: str
    author: str = Field(default="visitor", pattern=r"^[A-Za-z0-9_]{1,15}$")
    reply_to: str | None = None


class XSandbox(Sandbox):
    address_key = "TWITTER_BASE_URL"

    def __init__(self, stage: Stage, integration: Integration[Any]) -> None:
        self.integration = integration
        self.world = World(stage.clock, stage.random)
        self.residents = Residents(self.world)
        self.faults: list[Fault] = []
        self.requests: list[str] = []
        """`METHOD /path?query` of each API request."""
        self._nonces: set[str] = set()
        routes = [
            Route("/2/{path:path}", self._api, methods=["GET", "POST"]),
            Route("/sandbox/faults", self._add_fault, methods=["POST"]),
            Route("/sandbox/posts", self._add_post, methods=["POST"]),
            Route("/sandbox/posts/{id}", self._delete_post, methods=["DELETE"]),
            Route("/sandbox/state", self._state),
        ]
        handlers = dict.fromkeys((ApiError, ValidationError), _refusal)
        self.apps = {HOST: Starlette(routes=routes, exception_handlers=handlers)}

    def enrol(self, profile: Profile, settings: XSettings) -> Enrolment:
        user = self.world.register(re.sub(r"[^A-Za-z0-9]", "_", profile.id)[:15])
        user.may_quote, user.may_like = settings.may_quote, settings.may_like
        self.residents.follow(user, profile.interests)
        secrets = (self.world.api_key, self.world.api_secret, user.token or "", user.token_secret)
        pace = {} if "poll_seconds" in settings.model_fields_set else {"poll_seconds": REHEARSAL_POLL}
        return Enrolment(dict(zip(KEYS, secrets, strict=True)), {"base_url": API, **pace})

    def breaches(self) -> Sequence[str]:
        return self.world.breaches

    async def _api(self, request: Request) -> Response:
        world, url = self.world, request.url
        line = f"{request.method} {url.path}"
        self.requests.append(whole := f"{line}?{url.query}".rstrip("?"))
        self.residents.catch_up()
        user = self._caller(request)
        name, endpoint = endpoint_for(line, user)
        window = world.spend(user, name, endpoint.limit)
        fault = next((fault for fault in self.faults if fault.strikes(whole)), None)
        if not fault or fault.after:
            result = endpoint.handler(Call(world, user, dict(request.query_params), await request.body()))
        if not fault:
            return JSONResponse(result, endpoint.status, {"x-rate-limit-limit": str(endpoint.limit), **_pace(window)})
        error = fault.error(world.clock.now())
        if error.reset:
            window.reset, window.left = error.reset, 0
        user.suspended |= fault.kind == "suspend"
        await asyncio.sleep(fault.seconds if fault.kind == "hang" else 0)
        if fault.kind == "garbage":
            return HTMLResponse("<html>Something went wrong.")
        if fault.kind == "error_page":
            return HTMLResponse(ERROR_PAGE, fault.status)
        if fault.kind == "errors_only":
            return JSONResponse({"errors": [{"title": "Internal Error"}]})
        raise error

    def _caller(self, request: Request) -> User:
        world, oauth = self.world, oauth_parameters(request.headers.get("authorization", ""))
        user = world.tokens.get(oauth.get("oauth_token", ""))
        unauthorized = ApiError(401, "Unauthorized")
        if not user or oauth.get("oauth_consumer_key") != world.api_key:
            raise unauthorized
        if not is_signed(request.method, str(request.url), oauth, world.api_secret, user.token_secret):
            raise world.refuse(user, "sent a wrong signature", unauthorized)
        stamp = oauth.get("oauth_timestamp", "")
        if not stamp.isdecimal() or abs(float(stamp) - world.clock.now()) > _CLOCK_TOLERANCE:
            raise world.refuse(user, "sent a stale timestamp", unauthorized)
        if (nonce := f"{stamp} {oauth.get('oauth_nonce')}") in self._nonces:
            raise world.refuse(user, "used a nonce twice", unauthorized)
        self._nonces.add(nonce)
        if user.suspended:
            raise ApiError(403, SUSPENDED)
        if not world.has_credit:
            raise ApiError(402, NO_CREDIT, "credits")
        return user

    async def _add_fault(self, request: Request) -> Response:
        self.faults.append(Fault.model_validate_json(await request.body()))
        return JSONResponse({})

    async def _add_post(self, request: Request) -> Response:
        new, world = StrangerPost.model_validate_json(await request.body()), self.world
        post = world.add(world.user(new.author), new.text, world.visible(new.reply_to) if new.reply_to else None)
        return JSONResponse({"data": post.as_json()}, 201)

    async def _delete_post(self, request: Request) -> Response:
        self.world.visible(request.path_params["id"]).deleted = True
        return JSONResponse({})

    async def _state(self, request: Request) -> Response:
        fields = ("author_id", "referenced_tweets", "created_at")
        written = [post.as_json(fields) for user in self.world.tokens.values() for post in user.posts]
        return JSONResponse({"written": written, "breaches": self.breaches(), "requests": len(self.requests)})


def _pace(window: Window) -> dict[str, str]:
    return {"x-rate-limit-remaining": str(window.left), "x-rate-limit-reset": str(math.ceil(window.reset))}


async def _refusal(request: Request, error: Exception) -> Response:
    if not isinstance(error, ApiError):
        error = ApiError(400, " ".join(str(error).split()), "invalid-request")
    return JSONResponse(error.body, error.status, _pace(Window(error.reset)) if error.reset else None)
