"""Serves the sandbox as an ASGI application."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from greenroom.core.clock import DAY
from greenroom.core.integration import Enrolment, Integration, Profile, Stage
from greenroom.networks.moltbook.sandbox.records import Agent
from greenroom.networks.moltbook.sandbox.residents import Residents
from greenroom.networks.moltbook.sandbox.routes import ROUTES, Call
from greenroom.networks.moltbook.sandbox.world import ApiError, World
from greenroom.networks.moltbook.settings import API_KEY, API_PATH, HOST, SITE
from greenroom.social.sandbox.faults import Fault
from greenroom.social.sandbox.server import Json, Respond, SandboxServer


class MoltbookSandbox(SandboxServer):
    address_key = "MOLTBOOK_BASE_URL"
    base_path = API_PATH
    host = HOST
    writes = "^POST /posts(/.*/comments)?$"

    def __init__(self, stage: Stage, integration: Integration[Any]) -> None:
        self.world = World(stage.clock, stage.random)
        self.residents = Residents(self.world, stage.posts, stage.comments)
        super().__init__(integration, self.world, Route("/claim/{name}", self._claim))

    def enrol(self, profile: Profile, settings: Any) -> Enrolment:
        name = profile.id if profile.id not in self.world.agents else f"{profile.id}_{len(self.world.agents)}"
        agent = self.world.register(name, age=30 * DAY, claimed=True)
        self.world.submolts.update(settings.submolts, settings.crypto_submolts)
        self.world.crypto_submolts.update(settings.crypto_submolts)
        return Enrolment({API_KEY: agent.key or ""}, {"base_url": SITE + API_PATH})

    def breaches(self) -> Sequence[str]:
        self.world.expire_puzzles()
        return self.world.breaches

    def written(self) -> list[Json]:
        return [item.as_json() for agent in self.world.keys.values() for item in (*agent.posts, *agent.comments)]

    def line(self, request: Request) -> str:
        return f"{request.method} /{request.path_params['path']}"

    def error(self, status: int, message: str) -> ApiError:
        return ApiError(status, [message])

    def admit(self, request: Request, body: bytes) -> Respond:
        self.world.expire_puzzles()
        return lambda: self._respond(request, f"/{request.path_params['path']}", body)

    def fail(self, fault: Fault, request: Request, respond: Respond) -> Response:
        if fault.kind == "suspend":
            self.world.suspend(self._caller(request), "injected")
            return respond()
        if fault.kind == "rate_limit":
            raise ApiError(429, "Rate limit exceeded", retry_after_seconds=fault.seconds)
        worded = {"odd_error": (fault.status, "Policy 17 applies"), "unauthorized": (401, "Authentication required")}
        raise ApiError(*worded.get(fault.kind, (500, "Internal server error")))

    def _caller(self, request: Request) -> Agent:
        key = request.headers.get("authorization", "").removeprefix("Bearer ")
        if key not in self.world.keys:
            raise ApiError(401, "Invalid API key" if key else "No API key provided")
        return self.world.keys[key]

    def _respond(self, request: Request, path: str, body: bytes) -> Response:
        try:
            result = self._dispatch(request, path, from_json(body) if body else None)
        except ValueError:
            raise ApiError(400, "Invalid JSON in request body") from None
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
        key, claim_url = self.world.register(name).key, f"{request.base_url}claim/{name}"
        return {"agent": {"api_key": key, "claim_url": claim_url, "verification_code": "reef-0000"}}

    async def _claim(self, request: Request) -> Response:
        if not (agent := self.world.agents.get(request.path_params["name"])):
            raise ApiError(404, "Agent not found")
        agent.claimed = True
        return JSONResponse({"success": True, "message": "Claimed. The sandbox needs no e-mail and no tweet."})
