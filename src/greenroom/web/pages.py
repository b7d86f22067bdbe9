"""The inbox, the journal, the charts and the API's reference."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from markupsafe import Markup
from pydantic import Field
from starlette.responses import FileResponse, HTMLResponse, Response, StreamingResponse

from greenroom.app import journal, mishaps
from greenroom.app.directing.examples import latest_edits
from greenroom.app.views import overview
from greenroom.app.views.charts import read_trends
from greenroom.app.views.inbox import on_their_way, wait_of, where_to_look
from greenroom.app.waiting import count_waiting
from greenroom.core.action import State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.deciding import OWNER, decider
from greenroom.features.economy.progress import xp_by_action
from greenroom.features.learning.outcomes import best_and_worst
from greenroom.outbox.deletion import open_deletion
from greenroom.store.actions import get_action
from greenroom.store.database import Tx
from greenroom.web.api.approvals import Short, Wanted
from greenroom.web.directing import Directing
from greenroom.web.drawing import trend_charts
from greenroom.web.permissions import may_decide, may_read
from greenroom.web.reference import describe
from greenroom.web.room import LARGEST_ID, InRoom, NotFound, Number, Room

router = APIRouter()
Values = Mapping[str, object]
Entries = Annotated[tuple[Annotated[int, Field(ge=1, le=LARGEST_ID)], ...], Query(max_length=200)]
_ROWS = 40
_MOST_SHOWN = 400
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


async def show(request: Request, template: str, read: Callable[[Tx], Values], status: int = 200) -> HTMLResponse:
    """Reads and renders away from the event loop, where the characters are at work."""
    room: Room = request.app.state.room
    values = await room.read(lambda tx: {"glance": overview.glance(tx, room.open_home), **read(tx)})
    shell = {
        "mode": room.mode,
        "is_over": bool(room.open_home.final_report),
        "now": room.now,
        "page": template,
        "colleague": None if decider() == OWNER else decider(),
        "may_read": may_read,
        "may_decide": partial(may_decide, room.runtime),
        "may_resend": room.review.may_resend,
        "directing": Directing.of(request),
    }
    text = await asyncio.to_thread(request.app.state.templates.render, template, **{**shell, **values})
    return HTMLResponse(text, status)


@router.get("/")
async def inbox(
    request: Request,
    room: InRoom,
    character: Short = "",
    shown: Annotated[int | None, Query(ge=1, le=_MOST_SHOWN)] = None,
    draft: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None,
) -> Response:
    """`draft` is one to show wherever it stands in the queue."""
    rows = shown or _ROWS
    # Read before the drafts, so that the page cannot pass for newer than it is.
    glance = await room.read(lambda tx: overview.glance(tx, room.open_home))
    waiting = await room.review.waiting(character, rows, or_just_decided=True)
    asked = await room.review.get(draft) if draft else None
    if asked and asked.state is State.WAITING and all(each.id != asked.id for each in waiting):
        waiting.append(asked)

    def read(tx: Tx) -> Values:
        leaving, doubtful = on_their_way(tx, character), mishaps.unknown(tx, character)
        due = [each for each in (*waiting, *leaving) if each.auto_at or each.state is State.APPROVED]
        more = max(count_waiting(tx, room.now, character) - sum(not each.decision for each in waiting), 0)
        return {
            "glance": glance,
            "character": character,
            "drafts": waiting,
            "asked": asked,
            "more": more,
            "longer": rows < _MOST_SHOWN and min(rows + _ROWS, _MOST_SHOWN),
            "leaving": leaving,
            "edited": latest_edits(tx, room.now, character or None),
            "waits": {each.id: wait_of(tx, room.runtime, each) for each in due},
            "unknown": mishaps.count_unknown(tx, character),
            "doubtful": doubtful,
            "places": {each.id: where_to_look(tx, each) for each in doubtful},
            "failed": mishaps.not_sent(tx, room.now, character),
        }

    return await show(request, "inbox", read)


@router.get("/activity")
async def activity(request: Request, room: InRoom, wanted: Wanted, entry: Entries = ()) -> Response:
    """`entry` names rows that a long search has found, so that the page can keep them current."""

    def read(tx: Tx) -> Values:
        page = journal.read_entries(tx, replace(wanted, ids=entry), len(entry) or _ROWS)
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
        return {"action": action, "deletion": open_deletion(tx, action), **journal.read_details(tx, action)}

    return await show(request, "entry", read)


@router.get("/activity/{action_id}/image")
async def image(room: InRoom, action_id: Number, picture: Short = "") -> Response:
    """By action, so that a request can name no file but one of that action's."""
    action = await room.review.get(action_id)
    name = next((each.name for each in action.pictures if each.name == picture), None) if picture else action.image
    path = room.runtime.surroundings.data / "media" / PurePath(name or "").name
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
        filters = {"character": character, "period": chosen, "periods": _PERIODS}
        return {"charts": drawn, "trends": trends, "ranking": best_and_worst(tx, only, trends.starts[0]), **filters}

    return await show(request, "charts", read)


@router.get("/report")
async def report(request: Request, room: InRoom) -> Response:
    if not (final := room.open_home.final_report):
        raise NotFound("a report is shown here once a rehearsal is over.")
    return await show(request, "outcome", lambda tx: {"report": Markup(final)})  # noqa: S704 - from our own template


@router.get("/docs")
async def reference(request: Request) -> Response:
    return await show(
        request, "reference", lambda tx: {"groups": describe(request.app.openapi(), str(request.base_url))}
    )
