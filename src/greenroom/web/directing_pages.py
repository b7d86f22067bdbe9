"""The coming week, and the panels in which a draft is redone, timed, illustrated or written."""

from datetime import timedelta
from typing import Literal

from fastapi import APIRouter, Request
from starlette.responses import Response

from greenroom.app.directing.pictures import painter_for
from greenroom.app.directing.takes import takes_of
from greenroom.app.directing.week import planned_time, scheduled
from greenroom.app.directing.writing import post_tools
from greenroom.core.action import Action
from greenroom.store.database import Tx
from greenroom.web.api.approvals import Short
from greenroom.web.directing import Directing
from greenroom.web.pages import Values, show
from greenroom.web.room import InRoom, Number

router = APIRouter()


@router.get("/week")
async def week(request: Request, room: InRoom) -> Response:
    local = Directing.of(request).local
    today = local(room.now).date()

    def read(tx: Tx) -> Values:
        days: dict[object, list[Action]] = {today + timedelta(days=days): [] for days in range(7)}
        for action in scheduled(tx):
            days.setdefault(max(local(planned_time(action) or 0).date(), today), []).append(action)
        cast = [actor.character for actor in [*room.runtime.cast.values()]]
        return {"days": days, "planned_time": planned_time, "hushed": [c for c in cast if c.settings.quiet_hours]}

    return await show(request, "week", read)


@router.get("/panels/write")
async def write_panel(request: Request, room: InRoom, character: Short = "") -> Response:
    posting = {name: tools for name, actor in [*room.runtime.cast.items()] if (tools := post_tools(actor))}
    chosen = character if character in posting else next(iter(posting), "")
    return await show(request, "panels", lambda tx: {"panel": "write", "posting": posting, "chosen": chosen})


@router.get("/panels/{panel}/{action_id}")
async def draft_panel(
    request: Request, room: InRoom, panel: Literal["takes", "time", "pictures"], action_id: Number
) -> Response:
    action = await room.review.get(action_id)
    paints = panel == "pictures" and painter_for(room.runtime, room.actor(action.character)) is not None
    values = {"panel": panel, "action": action, "takes": takes_of(action), "paints": paints}
    return await show(request, "panels", lambda tx: values)
