"""The Workshop."""

import asyncio
from contextlib import suppress

from fastapi import APIRouter, Request
from starlette.responses import Response

from greenroom.app.setup.scaffolding import bundled_characters
from greenroom.app.workshop.editing import CharacterFile, files_by_id
from greenroom.core.errors import GreenroomError
from greenroom.web.api.approvals import Short
from greenroom.web.pages import Values, show
from greenroom.web.room import InRoom, Room

router = APIRouter()


def _values(room: Room, character_id: str) -> Values:
    ids = [*files_by_id(room.open_home)]
    file = CharacterFile.of(room.open_home, chosen := character_id or next(iter(ids), ""))
    networks = []
    with suppress(GreenroomError):  # the page says what is wrong with the file
        networks = [each.name for each in room.offline.networks_of(file.load())]
    return {"ids": ids, "id": chosen, "file": file.path.name, "networks": networks, "examples": bundled_characters()}


@router.get("/workshop")
async def workshop(request: Request, room: InRoom, character: Short = "") -> Response:
    values = await asyncio.to_thread(_values, room, character)
    return await show(request, "workshop", lambda tx: values)
