"""Shaping a draft: its time, its takes and its pictures; writing one, and deleting a published text."""

from fastapi import APIRouter
from pydantic import Base64Bytes, Field

from greenroom.app.directing.examples import keep_as_example
from greenroom.app.directing.pictures import Pictures
from greenroom.app.directing.takes import LONGEST_NOTE, Takes
from greenroom.app.directing.week import scheduled
from greenroom.app.directing.writing import Commission, Writing
from greenroom.app.journal import as_json
from greenroom.core.action import Action
from greenroom.core.errors import GreenroomError
from greenroom.core.stripping import MOST_BYTES
from greenroom.features.learning.corrections import forget_advice, standing_advice
from greenroom.store.database import Tx
from greenroom.web.api.approvals import Short
from greenroom.web.api.bodies import Approval, Body, Json, Line, Name, Revision, Text, Verdict
from greenroom.web.room import InRoom, Named, Number

router = APIRouter(prefix="/api", tags=["Directing"])


class Timing(Approval):
    at: Name
    """Such as `2027-03-14T18:30:00Z`, `fri 9am` or `in 2h`."""


class Revising(Body):
    revision: Revision
    """The revision that was read. If the draft has been changed since, the answer is 409."""


class Redo(Revising):
    note: str = Field(default="", max_length=LONGEST_NOTE)
    """What to do differently. It applies to this draft alone."""


class Choice(Revising):
    number: Revision
    """Counted from 1."""


class Attachment(Revising):
    data: Base64Bytes | None = None
    """A JPEG, PNG, WebP, GIF or AVIF file, in base64."""
    prompt: Line = ""
    """In place of `data`: what to have painted."""
    alt: Text = ""
    """What it shows. For a painted one it defaults to the prompt."""


class NewPost(Body):
    content: Text = ""
    title: Line = ""
    topic: Line = ""
    """In place of `content`: what the character should write about."""
    networks: list[Name] = Field(default=[], max_length=50)
    adapt: bool = False
    """Has the model fit `content` to each network. Without `networks`, to all."""


@router.get("/schedule")
async def list_scheduled(room: InRoom, character: Short = "") -> list[Json]:
    """The drafts that have a time, soonest first."""
    return [*map(as_json, await room.read(lambda tx: scheduled(tx, character)))]


@router.post("/approvals/{action_id}/schedule")
async def schedule(room: InRoom, action_id: Number, body: Timing) -> Json:
    """Approves one revision of a draft for a time, or moves an approved one."""
    if not body.undoable:
        return as_json((await room.review.schedule({action_id: body.revision}, body.at))[0])

    def defer(tx: Tx) -> Action:
        at = room.review.time_for(tx, action_id, body.at)
        return room.runtime.approvals.approve_soon(tx, action_id, body.revision, at)

    return as_json(await room.undo_timers.decide(defer))


@router.post("/approvals/{action_id}/withdraw")
async def withdraw(room: InRoom, action_id: Number, body: Verdict | None = None) -> Json:
    """Takes back a draft's approval and its time, so that it waits again."""
    if body and body.undoable:
        return as_json(await room.undo_timers.decide(lambda tx: room.runtime.approvals.withdraw_soon(tx, action_id)))
    return as_json((await room.review.withdraw([action_id]))[0])


@router.post("/approvals/{action_id}/redo")
async def redo(room: InRoom, action_id: Number, body: Redo) -> Json:
    """Has the model write a draft again, and answers when it has."""
    return as_json(await Takes(room.runtime, action_id, body.revision).redo(body.note))


@router.post("/approvals/{action_id}/take")
async def bring_back(room: InRoom, action_id: Number, body: Choice) -> Json:
    """Brings back one of a draft's `takes`."""
    return as_json(await Takes(room.runtime, action_id, body.revision).bring_back(body.number))


@router.post("/approvals/{action_id}/attach", max_body_size=MOST_BYTES * 4 // 3 + 100_000)
async def attach(room: InRoom, action_id: Number, body: Attachment) -> Json:
    """Attaches a picture without its metadata. The draft needs approval again."""
    if (body.data is None) == (not body.prompt):
        raise GreenroomError("give either a file or a prompt.")
    pictures = Pictures(room.runtime, action_id, body.revision)
    made = pictures.generate(body.prompt, body.alt) if body.data is None else pictures.attach(body.data, body.alt)
    return as_json(await made)


@router.post("/approvals/{action_id}/detach")
async def detach(room: InRoom, action_id: Number, body: Choice) -> Json:
    """Takes one picture off a draft."""
    return as_json(await Pictures(room.runtime, action_id, body.revision).detach(body.number))


@router.post("/agents/{character_id}/drafts", status_code=201)
async def write_post(room: InRoom, actor: Named, body: NewPost) -> Json:
    """Drafts a post now, for one network or several. `problems` says why a network got none."""
    written = await Writing(room.runtime, actor).write(Commission(**body.model_dump()))
    return {"drafts": [*map(as_json, written.drafts)], "problems": written.problems}


@router.post("/journal/{action_id}/delete", status_code=202)
async def delete_text(room: InRoom, action_id: Number, body: Verdict | None = None) -> Json:
    """Queues the deletion of a published text, and answers with that action. `undo` takes its id."""
    if not (body and body.undoable):
        return as_json((await room.review.delete([action_id]))[0])
    return as_json(await room.undo_timers.decide(lambda tx: room.review.queue_deletion(tx, action_id, undoable=True)))


@router.post("/journal/{action_id}/keep")
async def keep(room: InRoom, action_id: Number) -> Json:
    """Adds an edited and approved text to its character's `examples`."""
    room.refuse_in_rehearsal()
    return {"added": await keep_as_example(room.open_home, await room.review.get(action_id))}


@router.get("/advice")
async def list_advice(room: InRoom, character: Short = "") -> list[Json]:
    """The standing advice, each under the id of the rejection that gave it."""
    return [each.as_json() for each in await room.read(lambda tx: standing_advice(tx, character))]


@router.delete("/advice/{action_id}")
async def drop_advice(room: InRoom, action_id: Number) -> Json:
    """Drops a piece of standing advice."""
    await room.write(lambda tx: forget_advice(tx, action_id))
    return {"forgotten": action_id}
