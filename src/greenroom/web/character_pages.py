"""The cast, and each character's state, progress and memory."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request
from starlette.responses import RedirectResponse, Response

from greenroom.app import memory
from greenroom.app.views import mind, overview
from greenroom.core.clock import DAY
from greenroom.features.backstage.lines import read_backstage
from greenroom.features.economy.progress import read_ledger, read_progress
from greenroom.features.learning.corrections import standing_advice
from greenroom.features.learning.report import read_learning
from greenroom.store.database import Tx
from greenroom.web.api.approvals import Short
from greenroom.web.drawing import mood_chart
from greenroom.web.pages import Values, show
from greenroom.web.room import LARGEST_ID, InRoom, Named

router = APIRouter(prefix="/characters")
_MEMORIES, _PEOPLE = 20, 12
_ALIKE = 0.3
"""A cosine above those of nonsense, and below that of "honey" to "keeps bees"."""


@router.get("")
async def cast(request: Request, room: InRoom) -> Response:
    if len(room.runtime.cast) == 1 and not room.open_home.cast_files.problems:
        return RedirectResponse(f"/characters/{quote(next(iter(room.runtime.cast)))}", 303)
    found = await room.statuses(with_details=False)
    return await show(request, "cast", lambda tx: {"statuses": found, "loaded": [*room.runtime.cast]})


@router.get("/{character_id}")
async def character(request: Request, room: InRoom, character_id: str) -> Response:
    if character_id not in room.runtime.cast and character_id in room.open_home.cast_files.problems:
        broken = await room.statuses([character_id])
        return await show(request, "cast", lambda tx: {"statuses": broken, "loaded": []})
    actor = room.actor(character_id)
    status = (await room.statuses([actor.id]))[-1]

    def read(tx: Tx) -> Values:
        mood = mind.read_mood(tx, room.runtime, actor.id, 3 * DAY)
        return {
            "who": actor.character,
            "status": status,
            "mood": mood_chart(mood, room.now),
            "shifts": mood.shifts[:-4:-1],
            "aims": mind.read_intentions(tx, actor.id, 1),
            "advice": standing_advice(tx, actor.id),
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
async def memories(
    request: Request,
    room: InRoom,
    actor: Named,
    q: Short = "",
    before: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None,
    people: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
) -> Response:
    """`before` is a memory's id, and `people` how many relationships to skip."""
    matches = await memory.search_memories(room.runtime, actor.id, q, _MEMORIES) if (q := q.strip()) else []
    hits = [match.memory for match in matches if match.shared_terms or (match.likeness or 0) >= _ALIKE]

    def read(tx: Tx) -> Values:
        latest = [] if q else mind.read_memories(tx, actor.id, before, _MEMORIES + 1)
        bonds = mind.read_relationships(tx, actor.id, _PEOPLE + 1, people)
        return {
            "who": actor.character,
            "q": q,
            "memories": hits or latest[:_MEMORIES],
            "nearest": [match.memory for match in matches if match.memory not in hits][:5],
            "before": before,
            "older": len(latest) > _MEMORIES and latest[_MEMORIES - 1].id,
            "bonds": bonds[:_PEOPLE],
            "people": people,
            "more_people": len(bonds) > _PEOPLE and people + _PEOPLE,
            "backstage": read_backstage(tx, [actor.id], 8),
        }

    return await show(request, "memory", read)
