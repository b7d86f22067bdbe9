"""The page and the routes on which the owner gives and revokes sign-ins."""

import asyncio

from fastapi import APIRouter, Request
from starlette.responses import Response

from greenroom.web.api.approvals import Short
from greenroom.web.api.bodies import Colleague, Json
from greenroom.web.pages import show
from greenroom.web.room import InRoom

router = APIRouter(tags=["Sign-ins"])


@router.get("/sign-ins", include_in_schema=False)
async def sign_ins(request: Request, room: InRoom) -> Response:
    return await show(request, "sign_ins", lambda tx: {"sign_ins": room.sign_ins.all()})


@router.get("/api/sign-ins")
async def list_sign_ins(room: InRoom) -> list[Json]:
    """The colleagues who may review."""
    return [each.as_json() for each in await asyncio.to_thread(room.sign_ins.all)]


@router.post("/api/sign-ins", status_code=201)
async def add_sign_in(request: Request, room: InRoom, body: Colleague) -> Json:
    """Makes a token that can only read and decide on drafts. It is given this once."""
    sign_in, token = await asyncio.to_thread(room.sign_ins.add, body.name, room.now)
    origin = request.app.state.public_url or request.headers.get("origin") or str(request.base_url).rstrip("/")
    return {**sign_in.as_json(), "token": token, "link": f"{origin}/?token={token}"}


@router.delete("/api/sign-ins")
async def revoke_sign_in(room: InRoom, name: Short) -> Json:
    """Ends a sign-in at once."""
    await asyncio.to_thread(room.sign_ins.revoke, name)
    return {"revoked": name}
