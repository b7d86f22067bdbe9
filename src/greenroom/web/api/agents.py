"""Characters and events, at Puppet Engine's routes."""

import asyncio
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query

from greenroom.app import journal, memory
from greenroom.app.requests import PostOrder, Requests
from greenroom.app.views import mind
from greenroom.app.views.status import CharacterStatus
from greenroom.compat.puppet.adding import AddedCharacter, add_character
from greenroom.core.clock import DAY
from greenroom.features.economy.progress import Progress, read_progress
from greenroom.features.events import injecting, posts, records
from greenroom.features.learning.outcomes import SUMMARISED_DAYS, Ranking, best_and_worst
from greenroom.features.memory.memories import Category, forget_memories, recent_memories
from greenroom.features.mood.moods import Mood, shift_mood
from greenroom.store.database import Tx
from greenroom.web.api.approvals import Short
from greenroom.web.api.bodies import Json, MoodShift, NewEvent, Persona, Post, Recollection, Reply
from greenroom.web.room import InRoom, Named, Number

router = APIRouter(prefix="/api", tags=["Characters and events"])
Limit = Annotated[int, Query(ge=1, le=200)]
_CATEGORIES = dict.fromkeys(("core", "event", "general"), Category.OBSERVATIONS) | {
    "interaction": Category.INTERACTIONS
}


@router.get("/agents")
async def list_agents(room: InRoom) -> list[CharacterStatus]:
    """Every character, with what it is doing or why it is not."""
    return await room.statuses()


@router.post("/agents", status_code=201)
async def add_agent(room: InRoom, body: Persona) -> AddedCharacter:
    """Writes a new character file. It joins within seconds, with manual approval, once it has an account."""
    room.refuse_in_rehearsal()
    return await asyncio.to_thread(add_character, room.open_home, body.model_dump(exclude_none=True))


@router.get("/agents/{character_id}")
async def read_agent(room: InRoom, actor: Named) -> CharacterStatus:
    """One character's state, budget, accounts and cooldowns."""
    return (await room.statuses([actor.id]))[-1]


@router.get("/agents/{character_id}/context")
async def read_context(room: InRoom, actor: Named) -> Json:
    """What shapes its next step: persona, mood, plan, notes and latest actions."""

    def read(tx: Tx) -> Json:
        mood, aims = mind.read_mood(tx, room.runtime, actor.id, DAY).now, mind.read_intentions(tx, actor.id, 1)
        latest = journal.read_entries(tx, journal.JournalFilter(actor.id), 10).actions
        return {
            "id": actor.id,
            "name": actor.character.name,
            "persona": actor.character.persona,
            "interests": actor.character.settings.interests,
            "mood": asdict(mood) | {"words": mood.words},
            "plan": next(iter(aims.plans), None),
            "todos": aims.todos,
            "pins": aims.pins,
            "lessons": aims.lessons,
            "recent_actions": [journal.as_json(action) for action in latest],
        }

    return await room.read(read)


@router.get("/agents/{character_id}/progress")
async def read_xp(room: InRoom, actor: Named) -> Progress:
    """Level, badges, shop, purchases and session scores."""
    return await room.read(lambda tx: read_progress(tx, actor))


@router.get("/agents/{character_id}/reception")
async def read_reception(room: InRoom, actor: Named, days: Limit = SUMMARISED_DAYS) -> Ranking:
    """Its best and its least well received texts. A reply counts as two votes."""
    return await room.read(lambda tx: best_and_worst(tx, actor.id, room.now - days * DAY))


@router.get("/agents/{character_id}/relationships")
async def read_relationships(room: InRoom, actor: Named, limit: Limit = 50) -> list[Json]:
    """The people that it knows, the most recently met first."""
    bonds = await room.read(lambda tx: mind.read_relationships(tx, actor.id, limit))
    return [asdict(bond.relationship) | {"history": [*map(memory.as_json, bond.history)]} for bond in bonds]


@router.delete("/agents/{character_id}/relationships")
async def forget_person(room: InRoom, actor: Named, person: Short) -> Json:
    """Erases a person, such as `moltbook:ada`, with every memory of them."""
    return {"forgotten": await room.write(lambda tx: memory.forget_person(tx, actor.id, person))}


@router.get("/agents/{character_id}/memory")
async def read_memory(room: InRoom, actor: Named, q: Short = "", limit: Limit = 50) -> list[Json]:
    """The best matches for `q`, or else the newest memories."""
    if q.strip():
        matches = await memory.search_memories(room.runtime, actor.id, q, limit)
        return [memory.as_json(match.memory) for match in matches]
    return [memory.as_json(each) for each in await room.read(lambda tx: recent_memories(tx, actor.id, limit))]


@router.post("/agents/{character_id}/memories", status_code=201)
async def add_memory(room: InRoom, actor: Named, body: Recollection) -> Json:
    """Gives it something to remember. It may draw on this in public."""
    kind = {"category": _CATEGORIES.get(body.type, body.type), "core": body.type == "core"}
    new = memory.new_memory({"content": body.content, "importance": body.importance, **kind}, "the memory")
    return {"id": (await memory.add_memories(room.runtime, actor.id, [new]))[0]}


@router.delete("/agents/{character_id}/memories/{memory_id}")
async def forget_memory(room: InRoom, actor: Named, memory_id: Number) -> Json:
    """Erases a memory."""
    return {"forgotten": await room.write(lambda tx: forget_memories(tx, actor.id, [memory_id]))}


@router.post("/agents/{character_id}/mood")
async def change_mood(room: InRoom, actor: Named, body: MoodShift) -> Json:
    """Shifts its mood, which then drifts back."""
    shift = body.model_dump()
    mood = await room.write(lambda tx: shift_mood(tx, actor.character, room.now, Mood(**shift), "the owner"))
    return asdict(mood) | {"words": mood.words}


@router.post("/agents/{character_id}/post", status_code=202)
async def request_post(room: InRoom, actor: Named, body: Post | None = None) -> Json:
    """Asks for a post, which passes the gate, the limits and approval. 429 if it is too soon."""
    draft = await Requests(room.runtime, actor).post(PostOrder(**body.model_dump()) if body else PostOrder())
    told = "It is drafted." if draft else "It will be written in the character's next step, and then be in the inbox."
    return {"draft": draft and journal.as_json(draft), "message": told}


@router.post("/agents/{character_id}/reply", status_code=202)
async def request_reply(room: InRoom, actor: Named, body: Reply) -> Json:
    """Drafts a reply with the given text, which passes the gate, the limits and approval."""
    return {"draft": journal.as_json(await Requests(room.runtime, actor).reply(**body.model_dump()))}


@router.get("/events")
async def list_events(room: InRoom, character: Short = "", pending: bool = False, limit: Limit = 50) -> list[Json]:
    """The newest events, oldest first."""
    found = await room.read(lambda tx: posts.list_events(tx, character, pending=pending, limit=limit))
    return [records.event_json(event) for event in found]


@router.post("/events", status_code=201)
async def inject_event(room: InRoom, body: NewEvent) -> list[Json]:
    """Makes something happen: news, a story, a mood shift or an interaction."""
    injection = body.model_copy(update={"delay_seconds": body.delay_seconds + body.delay / 1000})
    events = await room.write(lambda tx: injecting.inject(tx, room.runtime, injection))
    return [records.event_json(event) for event in events]


@router.delete("/events/{event_id}")
async def cancel_event(room: InRoom, event_id: Number) -> Json:
    """Calls off an event that is still to come."""
    await room.write(lambda tx: posts.cancel(tx, event_id))
    return {"cancelled": event_id}
