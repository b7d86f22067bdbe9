"""A character's notes: what a question retrieves, and the questions that they do not cover."""

from fastapi import APIRouter, Request
from starlette.responses import Response

from greenroom.app.notes import Found, Notes
from greenroom.features.notes.gaps import Gap
from greenroom.web.api.approvals import Short
from greenroom.web.api.bodies import Json
from greenroom.web.pages import show
from greenroom.web.room import InRoom, Named, Number

api = APIRouter(prefix="/api/agents/{character_id}/notes", tags=["Characters and events"])
page = APIRouter()


@api.get("")
async def search_notes(room: InRoom, actor: Named, q: Short) -> list[Found]:
    """The passages that a question would put in the prompt."""
    return await Notes(room.runtime, actor.id).search(q)


@api.get("/gaps")
async def list_gaps(room: InRoom, actor: Named) -> list[Gap]:
    """The questions that its notes did not cover, grouped with their like."""
    return await Notes(room.runtime, actor.id).gaps()


@api.delete("/gaps/{gap_id}")
async def dismiss_gap(room: InRoom, actor: Named, gap_id: Number) -> Json:
    """Takes a group off that list."""
    return {"dismissed": await Notes(room.runtime, actor.id).dismiss(gap_id)}


@page.get("/characters/{character_id}/notes")
async def notes(request: Request, room: InRoom, actor: Named, q: Short = "") -> Response:
    theirs = Notes(room.runtime, actor.id)
    values = {
        "who": actor.character,
        "q": q.strip(),
        "found": await theirs.search(q),
        "gaps": await theirs.gaps(),
        "is_strict": theirs.settings.strict,
        "library": theirs.library if theirs.is_used else None,
    }
    return await show(request, "notes", lambda tx: values)
