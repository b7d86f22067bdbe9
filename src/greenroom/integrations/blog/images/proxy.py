"""Lets several machines share one GPU: images are queued, and Ollama's inference calls are relayed."""

import asyncio
import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from greenroom.core.errors import GreenroomError, NotSent, ServiceError
from greenroom.core.flaws import first_flaw
from greenroom.core.http import Http
from greenroom.core.integration import Secrets
from greenroom.integrations.blog.images.local import Diffuser, Order
from greenroom.integrations.blog.images.pictures import data_uri
from greenroom.integrations.blog.settings import IMAGE_MODEL, PROXY_KEY

MOST_QUEUED = 8
MAX_BODY_BYTES = 16_000_000
_RELAY_SECONDS = 900.0
_SHORTEST_KEY = 8
_GENERATING = {("POST", "api/chat"), ("POST", "api/generate")}
# Whatever is not listed is refused, so a route that Ollama adds later cannot change its models either.
_RELAYED = {*_GENERATING, ("POST", "api/show"), ("GET", "api/tags"), ("GET", "api/version"), ("GET", "api/ps")}


@dataclass(frozen=True)
class Upstream:
    http: Http
    url: str = "http://localhost:11434"
    context_tokens: int | None = None
    """Replaces each client's own. Ollama reloads a model whenever this changes."""

    @classmethod
    def named_in(cls, environment: Secrets, http: Http) -> "Upstream":
        address, tokens = environment("OLLAMA_HOST") or "localhost", environment("NUM_CTX_OLLAMA")
        if tokens and not (tokens.isdecimal() and int(tokens)):
            raise GreenroomError("NUM_CTX_OLLAMA in .env or the environment: expected a number of tokens.")
        if "://" not in address:
            address = f"http://{address}" if ":" in address.rpartition("]")[2] else f"http://{address}:11434"
        # The same variable tells Ollama where to listen.
        return cls(http, address.replace("//0.0.0.0", "//127.0.0.1").rstrip("/"), int(tokens) if tokens else None)


async def _json_of(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"a request may have at most {MAX_BODY_BYTES:,} bytes")
    try:
        parsed = from_json(body, allow_inf_nan=False)
    except ValueError:
        parsed = None
    if not isinstance(parsed, dict):
        raise HTTPException(400, "expected a JSON object")
    return parsed


def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    # Ollama's clients read `error`, and those that ask for images read `detail`.
    body = {"success": False, "error": error.detail, "detail": error.detail}
    return JSONResponse(body, error.status_code, error.headers)


class Proxy:
    def __init__(self, key: str, paint: Callable[[Order], Awaitable[bytes]], upstream: Upstream) -> None:
        self._key, self._paint, self._upstream = key.encode(), paint, upstream
        self._easel = asyncio.Lock()
        self._queued = 0
        route = Route("/{path:path}", self._serve, methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
        self.app = Starlette(routes=[route], exception_handlers={HTTPException: _refusal})

    @classmethod
    def named_in(cls, environment: Secrets, http: Http) -> "Proxy":
        key = environment(PROXY_KEY) or ""
        if len(key) < _SHORTEST_KEY:
            raise GreenroomError(
                f"the proxy needs a key. Set {PROXY_KEY} in .env to {_SHORTEST_KEY} or more random characters, "
                "here and on each machine that uses it."
            )
        return cls(key, Diffuser(environment("SD_MODEL") or IMAGE_MODEL).paint, Upstream.named_in(environment, http))

    async def _serve(self, request: Request) -> Response:
        if not hmac.compare_digest(request.headers.get("x-api-key", "").encode("latin-1"), self._key):
            raise HTTPException(403, "the X-API-Key header is missing or wrong")
        route = (request.method, request.path_params["path"])
        if route == ("POST", "api/generate-image"):
            return await self._image(request)
        if route not in _RELAYED:
            raise HTTPException(403, "the proxy relays chat and generate calls, and does not manage models")
        body = await _json_of(request) if request.method == "POST" else None
        if body is not None and route in _GENERATING and self._upstream.context_tokens:
            options = body["options"] if isinstance(body.get("options"), dict) else {}
            body["options"] = {**options, "num_ctx": self._upstream.context_tokens}
        return await self._relay(*route, body)

    async def _image(self, request: Request) -> Response:
        try:
            order = Order.model_validate(await _json_of(request))
        except ValidationError as failure:
            raise HTTPException(422, str(first_flaw(failure))) from None
        if self._queued >= MOST_QUEUED:
            raise HTTPException(503, f"{MOST_QUEUED} images are queued already", {"Retry-After": "30"})
        self._queued += 1
        try:
            async with self._easel:
                if await request.is_disconnected():
                    raise HTTPException(408, "the client gave up before its turn")
                file = await self._paint(order)
        except ServiceError as error:
            raise HTTPException(500, str(error)) from error
        finally:
            self._queued -= 1
        size = f"{order.width}x{order.height}"
        return JSONResponse({"success": True, "data_uri": data_uri(file, "png"), "format": "png", "size": size})

    async def _relay(self, method: str, path: str, body: dict[str, Any] | None) -> Response:
        upstream = self._upstream
        try:
            reply = await upstream.http.request(method, f"{upstream.url}/{path}", json=body, seconds=_RELAY_SECONDS)
        except ServiceError as error:
            raise HTTPException(503 if isinstance(error, NotSent) else 502, f"Ollama: {error}") from error
        return Response(reply.body, reply.status, media_type=reply.headers.get("content-type"))
