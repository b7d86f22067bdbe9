"""The inbox, the journal, the charts and the API's reference."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from functools import partial
from pathlib import PurePath
from typing import Literal

from fastapi import APIRouter, Request
from starlette.responses import FileResponse, HTMLResponse, Response, StreamingResponse

from greenroom.app import journal
from greenroom.app.review import count_waiting
from greenroom.app.views import overview
from greenroom.app.views.charts import read_trends
from greenroom.core.action import State
from greenroom.core.clock import DAY, HOUR
from greenroom.features.economy.progress import xp_by_action
from greenroom.store.actions import get_action
from greenroom.store.database import Tx
from greenroom.web.api.approvals import Short, Wanted
from greenroom.web.drawing import trend_charts
from greenroom.web.reference import describe
from greenroom.web.room import InRoom, NotFound, Number, Room

router = APIRouter()
Values = Mapping[str, object]
_ROWS = 40
_EXPORTED_AT_ONCE = 250
_PERIODS = {"day": 23 * HOUR, "week": 6 * DAY, "month": 29 * DAY, "quarter": 89 * DAY}
"""Before the present hour or day."""
_PICTURES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".gif": "image/gif",
}


async def show(request: Request, template: str, read: Callable[[Tx], Values]) -> HTMLResponse:
    """Reads and renders away from the event loop, where the characters are at work."""
    room: Room = request.app.state.room
    values = await room.read(lambda tx: {"glance": overview.glance(tx, room.open_home), **read(tx)})
    shell = {"mode": room.mode, "now": room.now, "page": template, "may_resend": room.review.may_resend}
    return HTMLResponse(await asyncio.to_thread(request.app.state.templates.render, template, **shell, **values))


@router.get("/")
async def inbox(request: Request, room: InRoom, character: Short = "") -> Response:
    # Read before the drafts, so that the page cannot pass for newer than it is.
    glance = await room.read(lambda tx: overview.glance(tx, room.open_home))
    waiting = await room.review.waiting(character, _ROWS, or_just_decided=True)

    def read(tx: Tx) -> Values:
        leaving, doubtful = overview.on_their_way(tx), overview.lately_ended(tx, State.UNKNOWN, room.now)
        failed = [*filter(room.review.may_resend, overview.lately_ended(tx, State.FAILED, room.now))]
        more = max(count_waiting(tx, room.now, character) - sum(not each.decision for each in waiting), 0)
        drafts = {"drafts": waiting, "more": more, "leaving": leaving, "doubtful": doubtful, "failed": failed}
        return {"glance": glance, "character": character, **drafts}

    return await show(request, "inbox", read)


@router.get("/activity")
async def activity(request: Request, room: InRoom, wanted: Wanted) -> Response:
    def read(tx: Tx) -> Values:
        page = journal.read_entries(tx, wanted, _ROWS)
        tools = sorted(["pass", *room.runtime.surroundings.catalogue.tools])
        xp = xp_by_action(tx, [action.id for action in page.actions])
        return {"found": page, "wanted": wanted, "xp": xp, "states": [*State], "tools": tools, "rows": _ROWS}

    return await show(request, "activity", read)


@router.get("/activity.csv")
async def export(room: InRoom, wanted: Wanted) -> Response:
    def read(tx: Tx, part: journal.JournalFilter) -> tuple[str, journal.JournalFilter | None]:
        page = journal.read_entries(tx, part, _EXPORTED_AT_ONCE)
        return journal.as_csv(page.actions, room.runtime.journal.clean), page.rest

    async def lines() -> AsyncIterator[str]:
        yield journal.CSV_HEADER
        rest: journal.JournalFilter | None = wanted
        while rest:
            text, rest = await room.read(partial(read, part=rest))
            yield text

    saved_as = {"Content-Disposition": 'attachment; filename="journal.csv"'}
    return StreamingResponse(lines(), media_type="text/csv", headers=saved_as)


@router.get("/activity/{action_id}")
async def entry(request: Request, action_id: Number) -> Response:
    def read(tx: Tx) -> Values:
        action = get_action(tx, action_id)
        return {"action": action, **journal.read_details(tx, action)}

    return await show(request, "entry", read)


@router.get("/activity/{action_id}/image")
async def image(room: InRoom, action_id: Number) -> Response:
    """By action, so that no request names a file."""
    action = await room.review.get(action_id)
    path = room.runtime.surroundings.data / "media" / PurePath(action.image or "").name
    if path.suffix.lower() not in _PICTURES or not path.is_file():
        raise NotFound(f"action {action_id} has no image.")
    return FileResponse(path, media_type=_PICTURES[path.suffix.lower()])


@router.get("/charts")
async def charts(
    request: Request,
    room: InRoom,
    character: Short = "",
    period: Literal["day", "week", "month", "quarter"] | None = None,
) -> Response:
    only = room.actor(character).id if character else None
    chosen = period or ("day" if room.mode == "rehearsal" else "week")

    def read(tx: Tx) -> Values:
        trends = read_trends(tx, [*room.runtime.cast], room.now, _PERIODS[chosen], only=only)
        drawn = trend_charts(trends)
        return {"charts": drawn, "trends": trends, "character": character, "period": chosen, "periods": _PERIODS}

    return await show(request, "charts", read)


@router.get("/docs")
async def reference(request: Request) -> Response:
    return await show(request, "reference", lambda tx: {"groups": describe(request.app.openapi())})
