"""The base of a network's sandbox: an ASGI application with a request log, faults and control routes."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from email import message_from_bytes
from functools import cache
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from greenroom.core.clock import MINUTE
from greenroom.core.integration import Integration, Profile, Sandbox
from greenroom.social.sandbox.faults import COMMON_FAULTS, ERROR_PAGE, Fault
from greenroom.social.sandbox.residents import Residents
from greenroom.social.sandbox.world import Post, Timeline, User, World
from greenroom.social.settings import SocialSettings

Json = dict[str, Any]
Respond = Callable[[], Response]


class HttpError(Exception):
    """Raised in a sandbox to answer with an error."""

    def __init__(self, status: int, body: Json, headers: Mapping[str, str] | None = None) -> None:
        self.status, self.body, self.headers = status, body, headers


class Strict(BaseModel):
    """A request that may hold nothing unknown."""

    model_config = ConfigDict(extra="forbid")


def form_of(request: Request, body: bytes) -> dict[str, bytes]:
    """The fields of a multipart form."""
    form = message_from_bytes(f"Content-Type: {request.headers.get('content-type')}\r\n\r\n".encode() + body)
    fields = (
        (part.get_param("name", header="content-disposition"), part.get_payload(decode=True)) for part in form.walk()
    )
    return {str(name): value for name, value in fields if isinstance(value, bytes)}


class SandboxServer(Sandbox):
    host: ClassVar[str]
    writes: ClassVar[str]
    """The pattern of the requests that a fault hits unless it names others."""
    own_faults: ClassVar[Collection[str]] = ()

    def __init__(self, integration: Integration[Any], timeline: Timeline[Any], *routes: Route) -> None:
        self.integration, self._timeline = integration, timeline
        self.faults: list[Fault] = []
        self.requests: list[str] = []
        """The `line` of each API request."""
        served = [
            *routes,
            Route("/sandbox/faults", self._add_fault, methods=["POST"]),
            Route("/sandbox/state", self._state),
            Route(self.base_path + "/{path:path}", self._api, methods=["GET", "POST", "DELETE", "PATCH"]),
        ]
        handlers = dict.fromkeys((HttpError, ValidationError), self._refusal)
        self.apps = {self.host: Starlette(routes=served, exception_handlers=handlers)}

    @abstractmethod
    def admit(self, request: Request, body: bytes) -> Respond:
        """Makes the checks that come before any fault, and returns what carries the request out."""

    @abstractmethod
    def error(self, status: int, message: str) -> HttpError:
        """An error in the service's own form."""

    @abstractmethod
    def fail(self, fault: Fault, request: Request, respond: Respond) -> Response:
        """Returns or raises the service's form of a fault."""

    @abstractmethod
    def written(self) -> list[Json]:
        """What the owner's accounts have published."""

    def line(self, request: Request) -> str:
        """A request as the log shows it, and as faults are matched against it."""
        return f"{request.method} {request.url.path}?{request.url.query}".rstrip("?")

    def breaches(self) -> Sequence[str]:
        return self._timeline.breaches

    async def _api(self, request: Request) -> Response:
        self.requests.append(line := self.line(request))
        self._timeline.catch_up()
        respond = self.admit(request, await request.body())
        if not (fault := next((each for each in self.faults if each.strikes(line, self.writes)), None)):
            return respond()
        respond = cache(respond)
        if fault.after:
            with suppress(HttpError):
                respond()
        if fault.kind in ("garbage", "error_page"):
            return HTMLResponse(ERROR_PAGE, 200 if fault.kind == "garbage" else fault.status)
        await asyncio.sleep(fault.seconds if fault.kind == "hang" else 0)
        return self.fail(fault, request, respond)

    async def _refusal(self, request: Request, error: Exception) -> Response:
        refusal = error if isinstance(error, HttpError) else self.error(400, " ".join(str(error).split()))
        return JSONResponse(refusal.body, refusal.status, refusal.headers)

    async def _add_fault(self, request: Request) -> Response:
        fault, kinds = Fault.model_validate_json(await request.body()), sorted({*COMMON_FAULTS, *self.own_faults})
        if fault.kind not in kinds:
            raise self.error(400, f"kind must be one of {', '.join(kinds)}")
        self.faults.append(fault)
        return JSONResponse({"success": True})

    async def _state(self, request: Request) -> Response:
        return JSONResponse({"written": self.written(), "breaches": self.breaches(), "requests": len(self.requests)})


class StrangerPost(Strict):
    text: str
    author: str = Field(default="visitor", pattern=r"^[A-Za-z0-9_]{1,15}$")
    reply_to: str | None = None


class MicroblogSandbox(SandboxServer):
    """A sandbox on the kit's own world, where residents post, and so may whoever tries it out."""

    def __init__(self, integration: Integration[Any], world: World) -> None:
        self.world, self.residents = world, Residents(world)
        adding = Route("/sandbox/posts", self._add_post, methods=["POST"])
        super().__init__(
            integration, world, adding, Route("/sandbox/posts/{id:path}", self._delete, methods=["DELETE"])
        )

    @abstractmethod
    def show(self, post: Post) -> Json:
        """A post in the service's own form."""

    def open_account(self, profile: Profile, settings: SocialSettings) -> tuple[User, Json]:
        """A character's account, and the settings to override: at its own pace, a rehearsal is all empty polls."""
        user = self.world.register(profile.id)
        user.may_quote, user.may_like = settings.may_quote, settings.may_like
        self.residents.follow(user, profile.interests)
        return user, {} if "poll_seconds" in settings.model_fields_set else {"poll_seconds": 5 * MINUTE}

    def written(self) -> list[Json]:
        return [self.show(post) for user in self.world.tokens.values() for post in user.posts]

    def _post(self, post_id: str) -> Post:
        if not (post := self.world.visible(post_id)):
            raise self.error(404, "There is no such post.")
        return post

    async def _add_post(self, request: Request) -> Response:
        new, world = StrangerPost.model_validate_json(await request.body()), self.world
        post = world.add(world.user(new.author), new.text, self._post(new.reply_to) if new.reply_to else None)
        return JSONResponse({"data": self.show(post)}, 201)

    async def _delete(self, request: Request) -> Response:
        self._post(request.path_params["id"]).deleted = True
        return JSONResponse({})
