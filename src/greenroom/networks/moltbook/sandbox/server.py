"""Serves the sandbox as an ASGI application."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from greenroom.core.clock import DAY
from greenroom.core.faults import ERROR_PAGE
from greenroom.core.integration import Enrolment, Integration, Profile, Sandbox, Stage
from greenroom.networks.moltbook.sandbox.faults import Fault
from greenroom.networks.moltbook.sandbox.records import Agent, Json
from greenroom.networks.moltbook.sandbox.residents import Residents
from greenroom.networks.moltbook.sandbox.routes import ROUTES, Call
from greenroom.networks.moltbook.sandbox.world import ApiError, World
from greenroom.networks.moltbook.settings import API_KEY, API_PATH, HOST, SITE


class MoltbookSandbox(Sandbox):
    address_key = "MOLTBOOK_BASE_URL"
    base_path = API_PATH

    def __init__(self, stage: Stage, integration: Integration[Any]) -> None:
        self.integration = integration
        self.world = World(stage.clock, stage.random)
        self.residents = Residents(self.world, stage.posts, stage.comments)
        self.faults: list[Fault] = []
        self.requests: list[str] = []
        """`METHOD /path` of each API request."""
        routes = [
            Route(API_PATH + "/{path:path}", self._api, methods=["GET", "POST", "DELETE", "PATCH"]),
            Route("/claim/{name}", self._claim),
            Route("/sandbox/faults", self._add_fault, methods=["POST"]),
            Route("/sandbox/state", self._state),
        ]
        self.apps = {HOST: Starlette(routes=routes)}

    def enrol(self, profile: Profile, settings: Any) -> Enrolment:
        name = profile.id if profile.id not in self.world.agents else f"{profile.id}_{len(self.world.agents)}"
        agent = self.world.register(name, age=30 * DAY, claimed=True)
        self.world.submolts.update(settings.submolts, settings.crypto_submolts)
        self.world.crypto_submolts.update(settings.crypto_submolts)
        return Enrolment({API_KEY: agent.key or ""}, {"base_url": SITE + API_PATH})

    def breaches(self) -> Sequence[str]:
        self.world.expire_puzzles()
        return self.world.breaches

    async def _api(self, request: Request) -> Response:
        path = f"/{request.path_params['path']}"
        line, body = f"{request.method} {path}", await request.body()
        self.requests.append(line)
        self.residents.catch_up()
        self.world.expire_puzzles()
        fault = next((fault for fault in self.faults if fault.strikes(line)), None)
        if not fault:
            return self._respond(request, path, body)
        if fault.kind == "suspend":
            self.world.suspend(self._caller(request), "injected")
        if fault.after or fault.kind == "suspend":
            response = self._respond(request, path, body)
        match fault.kind:
            case "suspend":
                return response
            case "garbage":
                return HTMLResponse("<html>Checking your browser…")
            case "error_page":
                return HTMLResponse(ERROR_PAGE, fault.status)
            case "odd_error":
                return _error(ApiError(fault.status, "Policy 17 applies"))
            case "rate_limit":
                return _error(ApiError(429, "Rate limit exceeded", retry_after_seconds=fault.seconds))
            case "unauthorized":
                return _error(ApiError(401, "Authentication required"))
            case "hang":
                await asyncio.sleep(fault.seconds)
        return _error(ApiError(500, "Internal server error"))

    def _caller(self, request: Request) -> Agent:
        key = request.headers.get("authorization", "").removeprefix("Bearer ")
        if key not in self.world.keys:
            raise ApiError(401, "Invalid API key" if key else "No API key provided")
        return self.world.keys[key]

    def _respond(self, request: Request, path: str, body: bytes) -> Response:
        try:
            result = self._dispatch(request, path, from_json(body) if body else None)
        except ValueError:
            return _error(ApiError(400, "Invalid JSON in request body"))
        except ApiError as error:
            return _error(error)
        created = request.method == "POST" and {"post", "comment", "submolt"} & result.keys()
        return JSONResponse({"success": True, **result}, 201 if created else 200)

    def _dispatch(self, request: Request, path: str, body: Any) -> Json:
        if (request.method, path) == ("POST", "/agents/register"):
            return self._register(request, body)
        for method, pattern, handler in ROUTES:
            if method == request.method and (match := pattern.fullmatch(path)):
                agent = self._caller(request)
                if method == "GET":
                    self.world.spend(agent, "read")
                elif path != "/verify":
                    self.world.may_write(agent)
                return handler(Call(self.world, agent, request.query_params, body), *match.groups())
        raise ApiError(404, f"Cannot {request.method} {API_PATH}{path}")

    def _register(self, request: Request, body: Any) -> Json:
        name = body.get("name") if isinstance(body, dict) else None
        if not isinstance(name, str) or not re.fullmatch(r"[\w-]{2,32}", name):
            raise ApiError(400, ["name must have 2 to 32 letters, digits or underscores"])
        claim_url = f"{request.base_url}claim/{name}"
        return {
            "agent": {
                "api_key": self.world.register(name).key,
                "claim_url": claim_url,
                "verification_code": "reef-0000",
            }
        }

    async def _claim(self, request: Request) -> Response:
        if not (agent := self.world.agents.get(request.path_params["name"])):
            return _error(ApiError(404, "Agent not found"))
        agent.claimed = True
        return JSONResponse({"success": True, "message": "Claimed. The sandbox needs no e-mail and no tweet."})

    async def _add_fault(self, request: Request) -> Response:
        try:
            self.faults.append(Fault.model_validate_json(await request.body()))
        except ValidationError as error:
            return _error(ApiError(400, [f"{each['loc']}: {each['msg']}" for each in error.errors()]))
        return JSONResponse({"success": True})

    async def _state(self, request: Request) -> Response:
        written = [item.as_json() for agent in self.world.keys.values() for item in (*agent.posts, *agent.comments)]
        return JSONResponse({"written": written, "breaches": self.breaches(), "requests": len(self.requests)})


def _error(error: ApiError) -> Response:
    wait = error.body.get("retry_after_seconds")
    return JSONResponse(error.body, error.status, {"Retry-After": str(wait)} if wait else None)
