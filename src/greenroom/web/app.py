"""Puts the routes together behind the guard, and turns failures into answers."""

import math
from collections.abc import Mapping
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp

from greenroom.app.requests import TooSoon
from greenroom.app.sign_ins import NoSuchSignIn
from greenroom.app.workshop.editing import NoSuchCharacter
from greenroom.core.errors import GreenroomError, Refused, ServiceError
from greenroom.outbox.approval import NotPossibleNow
from greenroom.store.actions import NoSuchAction
from greenroom.store.database import StorageError
from greenroom.web import character_pages, directing_pages, notes, pages, sign_ins, workshop_page
from greenroom.web.api import agents, approvals, directing, monitoring, workshop
from greenroom.web.api.bodies import Problem
from greenroom.web.guard import Door, Guard
from greenroom.web.permissions import permit
from greenroom.web.rendering import STATIC, Templates
from greenroom.web.room import NotFound, Room

MAX_BODY_BYTES = 256_000
_ODD_ADDRESS = "part of this address is mistyped, or out of date."
_STATUSES: Mapping[type[Exception], int] = {
    NotFound: 404,
    NoSuchAction: 404,
    NoSuchCharacter: 404,
    NoSuchSignIn: 404,
    NotPossibleNow: 409,
    TooSoon: 429,
    Refused: 422,
    ServiceError: 502,
    StorageError: 503,
}


def _explain(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail, error.headers
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return 422, f"{'.'.join(map(str, first['loc'][1:] or first['loc']))}: {first['msg']}.", None
    wait = {"Retry-After": str(math.ceil(error.retry_after))} if isinstance(error, TooSoon) else None
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422), str(error), wait


def build(room: Room, door: Door) -> ASGIApp:
    room.runtime.redactor.learn({"WEB_TOKEN": door.token})
    clean = room.runtime.journal.clean
    app = FastAPI(
        title="Greenroom",
        version=version("greenroom"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        dependencies=[Depends(permit)],
        max_body_size=MAX_BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.room, app.state.public_url = room, door.public_url
    app.state.templates = templates = Templates(clean)
    # The guard checks the token. This only declares it in the schema.
    declared = [Depends(HTTPBearer(auto_error=False))]
    for router in (
        approvals.router,
        directing.router,
        agents.router,
        notes.api,
        workshop.router,
        monitoring.router,
        sign_ins.router,
    ):
        app.include_router(router, dependencies=declared, responses={"4XX": {"model": Problem}})
    for router in (pages.router, character_pages.router, notes.page, directing_pages.router, workshop_page.router):
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))

    async def answer(request: Request, error: Exception) -> Response:
        status, message, headers = _explain(error)
        if request.scope["path"].startswith(("/api/", "/metrics")):
            return JSONResponse({"error": clean(message)}, status, headers)
        told = {"status": status, "message": _ODD_ADDRESS if isinstance(error, RequestValidationError) else message}
        if isinstance(error, StorageError) or request.scope["path"].startswith("/static/"):
            return HTMLResponse(templates.render("error", frame="bare", **told), status, headers)
        return await pages.show(request, "error", lambda tx: {"frame": "shell", **told}, status)

    for kind in (GreenroomError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, answer)
    return Guard(
        app, door, room.sign_ins, clean, lambda wrong: HTMLResponse(templates.render("sign_in", wrong=wrong), 401)
    )
