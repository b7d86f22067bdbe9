"""Tuning a voice: a character's file, takes, comparisons and a private chat."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, NoReturn, TypeVar

from fastapi import APIRouter, BackgroundTasks, Depends, Path, Request
from pydantic import Field
from starlette.exceptions import HTTPException

from greenroom.app.workshop import chat
from greenroom.app.workshop.comparing import Pair, compare, previous_version, with_model
from greenroom.app.workshop.creating import Created, create_character
from greenroom.app.workshop.cues import Cue
from greenroom.app.workshop.editing import CharacterFile, Remark, SavedText
from greenroom.app.workshop.permissions import check_model
from greenroom.app.workshop.takes import Take, take, warm_up
from greenroom.character.model import LONGEST_EXAMPLE, Character
from greenroom.core.errors import GreenroomError
from greenroom.core.tasks import started
from greenroom.core.text_files import MAX_FILE_BYTES, read_text
from greenroom.web.api.bodies import Body, Json, Name
from greenroom.web.room import InRoom, NotFound

T = TypeVar("T")
router = APIRouter(prefix="/api/workshop", tags=["Workshop"])
FileText = Annotated[str, Field(max_length=MAX_FILE_BYTES)]
_CLIENT_LEFT = 499


class NewFromExample(Body):
    id: Name
    example: Name
    """A bundled character, such as `wren`."""


class Written(Body):
    text: FileText


class Saving(Written):
    version: Name
    """The one that was read. If the file has changed since, the answer is 409."""


class Unsaved(Body):
    text: FileText | None = None
    """Used in place of the saved file. It may permit nothing that the saved one does not."""


class Trial(Unsaved):
    cue: Cue = Cue()


class Side(Unsaved):
    character: Name | None = None
    """Defaults to the one in the address."""
    previous: bool = False
    """Its previous version."""
    model: Name | None = None


class Comparison(Body):
    a: Side = Side()
    b: Side
    cue: Cue = Cue()


class Talk(Unsaved):
    lines: list[chat.Line] = Field(min_length=1, max_length=1000)
    """The talk so far, which the server does not keep. The owner's line comes last."""


class Example(Unsaved):
    content: str = Field(min_length=1, max_length=LONGEST_EXAMPLE)


@dataclass(frozen=True)
class OpenFile:
    text: str
    version: str
    has_previous: bool
    read_only: str | None
    """Why it cannot be edited here."""


async def _file(room: InRoom, character_id: Annotated[str, Path(max_length=200)]) -> CharacterFile:
    return await asyncio.to_thread(CharacterFile.of, room.open_home, character_id)


File = Annotated[CharacterFile, Depends(_file)]


def _character(file: CharacterFile, text: str | None) -> Character:
    return file.load() if text is None else file.permitted(text)


def _side(file: CharacterFile, side: Side) -> Character:
    file = CharacterFile.of(file.open_home, side.character) if side.character else file
    if side.previous and side.text is not None:
        raise GreenroomError("a side is a text or the previous version, and not both.")
    character = previous_version(file) if side.previous else _character(file, side.text)
    if side.model:
        check_model(file.load(), side.model)
    return with_model(character, side.model) if side.model else character


async def _unless_abandoned(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Stops the model when the caller hangs up, which is how a page cancels."""

    async def hang_up() -> NoReturn:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        raise HTTPException(_CLIENT_LEFT, "it was cancelled.")

    async with started([work, hang_up()]) as tasks:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return done.pop().result()


@router.post("", status_code=201)
async def create_from_example(room: InRoom, body: NewFromExample) -> Created:
    """Writes a new character's file, with manual approval, no links, and no service but the networks."""
    room.refuse_in_rehearsal()
    return await asyncio.to_thread(create_character, room.open_home, body.id.strip(), body.example)


@router.get("/{character_id}/file")
def read_file(room: InRoom, file: File, afterwards: BackgroundTasks) -> OpenFile:
    """The text of a character's file, and its version."""
    with suppress(GreenroomError):  # `check` says what is wrong
        afterwards.add_task(warm_up, room.offline, file.load())
    saved = file.read()
    return OpenFile(saved.text, saved.version, bool(file.versions.previous()), file.why_not_editable(saved.text))


@router.post("/{character_id}/file")
def save_file(room: InRoom, file: File, body: Saving) -> SavedText:
    """Saves the file, and keeps the previous version. A text that raises a permission is refused."""
    room.refuse_in_rehearsal()
    return file.save(body.text, body.version)


@router.get("/{character_id}/previous")
def read_previous_file(file: File) -> Written:
    """The text of the version before this one."""
    if not (copy := file.versions.previous()):
        raise NotFound(f"no earlier version of {file.path.name} is kept.")
    return Written(text=read_text(copy))


@router.post("/{character_id}/check")
def check_file(file: File, body: Written) -> list[Remark]:
    """What is wrong with a text of the file, and at which line."""
    return file.remarks(body.text)


@router.post("/{character_id}/take")
async def make_take(request: Request, room: InRoom, file: File, body: Trial) -> Take:
    """Drafts an answer or a post, and stores nothing but its cost. Hanging up cancels it."""
    character = await asyncio.to_thread(_character, file, body.text)
    return await _unless_abandoned(request, take(room.offline, character, body.cue))


@router.post("/{character_id}/compare")
async def make_pair(request: Request, room: InRoom, file: File, body: Comparison) -> Pair:
    """Two takes on one post, by two characters, texts or models."""
    a, b = [await asyncio.to_thread(_side, file, side) for side in (body.a, body.b)]
    return await _unless_abandoned(request, compare(room.offline, a, b, body.cue))


@router.post("/{character_id}/chat")
async def chat_with(request: Request, room: InRoom, file: File, body: Talk) -> chat.Line:
    """The character's next line in a private talk."""
    character = await asyncio.to_thread(_character, file, body.text)
    return await _unless_abandoned(request, chat.answer(room.offline, character, body.lines))


@router.post("/{character_id}/memories", status_code=201)
async def remember_line(room: InRoom, file: File, body: chat.Line) -> Json:
    """Keeps a line of a talk as a memory, which public steps may recall."""
    character = await asyncio.to_thread(file.load)
    return {"id": await chat.save_as_memory(room.open_home, character.id, body)}


@router.post("/{character_id}/examples")
def add_example(room: InRoom, file: File, body: Example) -> Written:
    """Adds to the `examples` of the saved file, or of an unsaved text, and returns the new text."""
    if body.text is not None:
        return Written(text=file.with_example(body.text, body.content))
    room.refuse_in_rehearsal()
    file.add_example(body.content)
    return Written(text=file.read().text)
