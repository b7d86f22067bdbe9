"""The cast, and each character's state, progress and memory."""

from urllib.parse import quote

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from greenroom.app import memory
from greenroom.app.views import mind, overview
from greenroom.core.clock import DAY
from greenroom.features.backstage.lines import read_backstage
from greenroom.features.economy.progress import read_ledger, read_progress
from greenroom.features.learning.report import read_learning
from greenroom.features.memory.memories import recent_memories
from greenroom.store.database import Tx
from greenroom.web.api.approvals import Short
from greenroom.web.drawing import mood_chart
from greenroom.web.pages import Values, show
from greenroom.web.room import InRoom, Named

router = APIRouter(prefix="/characters")
_MEMORIES = 20


@router.get("")
async def cast(request: Request, room: InRoom) -> Response:
    if len(room.runtime.cast) == 1 and not room.open_home.cast_files.problems:
        return RedirectResponse(f"/characters/{quote(next(iter(room.runtime.cast)))}", 303)
    found = await room.statuses(with_details=False)
    return await show(request, "cast", lambda tx: {"statuses": found, "loaded": [*room.runtime.cast]})


@router.get("/{character_id}")
async def character(request: Request, room: InRoom, actor: Named) -> Response:
    status = (await room.statuses([actor.id]))[-1]

    def read(tx: Tx) -> Values:
        mood = mind.read_mood(tx, room.runtime, actor.id, 3 * DAY)
        return {
            "who": actor.character,
            "status": status,
            "mood": mood_chart(mood, room.now),
            "shifts": mood.shifts[:-4:-1],
            "aims": mind.read_intentions(tx, actor.id, 1),
            "news": overview.recent_news(tx, actor.id),
        }

    return await show(request, "character", read)


@router.get("/{character_id}/progress")
async def progress(request: Request, room: InRoom, actor: Named) -> Response:
    def read(tx: Tx) -> Values:
        return {
            "who": actor.character,
            "progress": read_progress(tx, actor),
            "ledger": read_ledger(tx, actor.id, 12),
            "learning": read_learning(tx, actor.id, room.now),
        }

    return await show(request, "progress", read)


@router.get("/{character_id}/memory")
async def memories(request: Request, room: InRoom, actor: Named, q: Short = "") -> Response:
    matches = await memory.search_memories(room.runtime, actor.id, q, _MEMORIES) if (q := q.strip()) else []

    def read(tx: Tx) -> Values:
        return {
            "who": actor.character,
            "q": q,
            "memories": [match.memory for match in matches] if q else recent_memories(tx, actor.id, _MEMORIES),
            "bonds": mind.read_relationships(tx, actor.id, 12),
            "backstage": read_backstage(tx, [actor.id], 8),
        }

    return await show(request, "memory", read)
