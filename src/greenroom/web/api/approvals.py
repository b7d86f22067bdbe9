"""Drafts, the journal, and the pause."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BeforeValidator

from greenroom.app import mishaps, pausing
from greenroom.app.journal import JournalFilter, as_json, read_details, read_entries
from greenroom.core.action import Action, State
from greenroom.core.errors import GreenroomError
from greenroom.store.actions import get_action
from greenroom.store.database import Tx
from greenroom.web.api.bodies import Approval, Edit, Editor, Json, Rejection, Unfreezing, Whom
from greenroom.web.room import LARGEST_ID, InRoom, Number, Room

router = APIRouter(prefix="/api", tags=["Approvals and the journal"])
Short = Annotated[str, Query(max_length=200, pattern=r"^[^\x00]*$")]


async def _filter(
    character: Short = "",
    state: Annotated[State | None, BeforeValidator(lambda name: name or None), Query()] = None,
    tool: Short = "",
    q: Short = "",
    before: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None,
) -> JournalFilter:
    return JournalFilter(character or None, [state] if state else [], tool or None, before, q)


Wanted = Annotated[JournalFilter, Depends(_filter)]


@router.get("/approvals")
async def list_waiting(room: InRoom, character: Short = "") -> list[Json]:
    """The drafts that wait for a decision, oldest first."""
    return [as_json(action) for action in await room.review.waiting(character)]


@router.post("/approvals/{action_id}/approve")
async def approve(room: InRoom, action_id: Number, body: Approval) -> Json:
    """Approves one revision of a draft."""
    if body.undoable:
        approve_soon = room.runtime.approvals.approve_soon
        return as_json(await room.undo_timers.decide(lambda tx: approve_soon(tx, action_id, body.revision)))
    return as_json((await room.review.approve({action_id: body.revision}))[0])


@router.post("/approvals/{action_id}/edit")
async def edit(room: InRoom, action_id: Number, body: Edit) -> Json:
    """Makes a new revision, which passes the same checks as the model's text."""
    if not (changes := body.model_dump(include={"title", "content"}, exclude_none=True)):
        raise GreenroomError("give a title or a content.")
    edited = await room.review.edit(action_id, changes, body.revision, approve=body.approve and not body.undoable)
    if body.approve and body.undoable:
        return await approve(room, action_id, Approval(revision=edited.revision, undoable=True))
    return as_json(edited)


@router.post("/approvals/{action_id}/reject")
async def reject(room: InRoom, action_id: Number, body: Rejection | None = None) -> Json:
    """Rejects a draft, even an approved one that has not left yet."""
    given = body or Rejection()
    if not given.undoable:
        return as_json((await room.review.reject([action_id], given.reason, advises=given.advice))[0])

    def defer(tx: Tx) -> Action:
        if given.advice:
            room.review.check_advice(tx, action_id, given.reason)
        return room.runtime.approvals.reject_soon(tx, action_id, given.reason, advises=given.advice)

    return as_json(await room.undo_timers.decide(defer))


@router.post("/approvals/{action_id}/undo")
async def undo(room: InRoom, action_id: Number) -> Json:
    """Calls off an `undoable` approval or rejection. 409 once it has taken effect."""
    return as_json(await room.write(lambda tx: room.runtime.approvals.undo(tx, action_id)))


@router.post("/approvals/{action_id}/editor")
async def mark_editor(room: InRoom, action_id: Number, body: Editor) -> Json:
    """Says that a draft's editor is open, which keeps even an approved one for two minutes, or that it is closed."""
    await room.review.mark_editor(action_id, is_open=body.open)
    return {"open": body.open}


@router.post("/approvals/{action_id}/hold")
async def hold(room: InRoom, action_id: Number) -> Json:
    """Makes a draft wait for a decision: stops its `auto` countdown, or takes its approval back."""
    return as_json(await room.review.hold(action_id))


@router.post("/approvals/{action_id}/resend")
async def resend(room: InRoom, action_id: Number) -> Json:
    """Sends a `failed` action again, or an `unknown` one that you have seen is not on the network. Never a vote."""
    return as_json((await room.review.resend([action_id]))[0])


@router.post("/approvals/{action_id}/dismiss")
async def dismiss(room: InRoom, action_id: Number) -> Json:
    """Takes an `unknown` action, or one that was not sent, out of the inbox. It stays in the journal."""
    return as_json((await room.write(lambda tx: mishaps.dismiss(tx, room.runtime, [action_id])))[0])


@router.get("/journal")
async def search_journal(room: InRoom, wanted: Wanted, limit: Annotated[int, Query(ge=1, le=200)] = 50) -> Json:
    """Actions, newest first. Until `before` is null, pass it back for more: a search may give an empty page."""
    page = await room.read(lambda tx: read_entries(tx, wanted, limit))
    return {"actions": [as_json(action) for action in page.actions], "before": page.rest and page.rest.before_id}


@router.get("/journal/{action_id}")
async def read_action(room: InRoom, action_id: Number) -> Json:
    """One action, with its changes of state, its XP and its trace."""

    def read(tx: Tx) -> Json:
        action = get_action(tx, action_id)
        return as_json(action) | read_details(tx, action)

    return await room.read(read)


async def _chosen(room: Room, body: Whom | None) -> list[str]:
    return await room.read(lambda tx: pausing.concerned(tx, room.open_home.cast_files, body.characters if body else []))


@router.post("/pause")
async def pause(room: InRoom, body: Whom | None = None) -> Json:
    """Stops characters before their next write."""
    chosen = await _chosen(room, body)
    await room.write(lambda tx: pausing.pause(tx, room.runtime, chosen))
    return {"paused": chosen}


@router.post("/resume")
async def resume(room: InRoom, body: Whom | None = None) -> Json:
    """Lifts a pause. Accounts that are frozen stay so, and are listed with the cause."""
    chosen = await _chosen(room, body)
    await room.write(lambda tx: pausing.resume(tx, room.runtime, chosen))
    return {"resumed": chosen, "frozen": await room.read(lambda tx: pausing.freezes(tx, room.runtime, chosen))}


@router.post("/unfreeze")
async def unfreeze(room: InRoom, body: Unfreezing | None = None) -> Json:
    """Lifts the freezes of the characters' accounts, and answers with their causes. A pause stays."""
    chosen, only = await _chosen(room, body), body and body.account
    causes = await room.read(lambda tx: pausing.freezes(tx, room.runtime, chosen))
    lifted = {account: cause for account, cause in causes.items() if only in (None, account)}
    await room.write(lambda tx: pausing.unfreeze(tx, room.runtime, lifted))
    return {"unfrozen": lifted}
