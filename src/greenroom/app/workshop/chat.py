"""A private talk with a character. It is kept only by whoever holds it, so no public step can come upon it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, takewhile
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from greenroom.app.opening import OpenHome
from greenroom.app.workshop.offline import OfflineRuntime
from greenroom.character.model import Character
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import FOR_OWNERS_EYES, FROM_OWNER, FROM_STRANGER, OWNER_ONLY, Label, Trust
from greenroom.core.observation import Kind, Observation
from greenroom.core.settings import Settings
from greenroom.core.tool import Role
from greenroom.features.memory.memories import Category, remember
from greenroom.features.memory.settings import MAX_MEMORY_CHARACTERS
from greenroom.loop.prompting.gathering import is_open_for
from greenroom.loop.prompting.room import admit, shown
from greenroom.loop.templates import exports_beside
from greenroom.models.asking import plain_question
from greenroom.models.backend import Message
from greenroom.models.queue import Priority
from greenroom.store.derivations import trace_source

LONGEST_LINE = 8000
_ROOM = {True: (12_000, 800), False: (2000, 300)}
"""Characters of the talk so far, and tokens of background, for a large model and a small one."""
_ANSWER_TOKENS = 800


class Line(Settings):
    model_config = ConfigDict(defer_build=False, use_attribute_docstrings=True, str_strip_whitespace=True)

    speaker: Literal["owner", "character"]
    content: str = Field(min_length=1, max_length=LONGEST_LINE)
    trace_id: int | None = Field(default=None, ge=1, le=2**53)
    """The call that wrote it. What is saved of the line is erased with whatever that call drew on."""

    @property
    def sources(self) -> list[str]:
        return [trace_source(self.trace_id)] if self.trace_id else []


class _Answer(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    content: str


def _said(answer: object) -> _Answer:
    if not 0 < len((said := _Answer.model_validate(answer)).content) <= LONGEST_LINE:
        raise ValueError("the answer is empty, or too long")
    return said


def _latest(lines: Sequence[Line], room: int) -> Sequence[Line]:
    """As many as fit, beginning with one of the owner's, as some models insist."""
    fitting = len([*takewhile(lambda size: size <= room, accumulate(len(each.content) for each in reversed(lines)))])
    kept = lines[len(lines) - fitting :]
    return kept[1:] if kept and kept[0].speaker == "character" else kept


def _message(line: Line) -> Message:
    if line.speaker == "owner":
        return {"role": "user", "content": line.content}
    return {"role": "assistant", "content": json.dumps({"content": line.content}, ensure_ascii=False)}


async def answer(engine: OfflineRuntime, character: Character, talk: Sequence[Line]) -> Line:
    """The character's answer to the owner's last line. It may recall anything, private mail included."""
    if not talk or talk[-1].speaker != "owner":
        raise GreenroomError("the last line of a talk must be the owner's.")
    room, tokens = _ROOM[await is_open_for(character, engine.models.of(character)[0])]
    earlier, text, persona = _latest(talk[:-1], room), talk[-1].content, character.persona
    async with engine.playing(character, None) as (actor, channel):
        tools = tuple(tool.name for tool in channel.connection.tools if tool.role is Role.REPLY)
        subject = Observation(key="chat", kind=Kind.REPLY, tools=tools, text=text, label=Label(Trust.OWNER, OWNER_ONLY))
        background = admit(await engine.features.background(actor, subject), subject, (), tokens)
        for feature in engine.features.of(character):
            persona = feature.persona(actor, subject, persona)
    wording, today = exports_beside(__file__, "chat"), character.settings.posting.local(engine.clock.now())
    last = wording.turn(today, map(shown, background), text, character.settings.language)
    messages: list[Message] = [
        {"role": "system", "content": wording.system(persona, character.name)},
        *map(_message, earlier),
        {"role": "user", "content": last},
    ]
    sources = (*(s for each in background for s in each.label.sources), *(s for each in earlier for s in each.sources))
    question = plain_question("chat", "", _Answer, FOR_OWNERS_EYES.drawn_from(*sources))
    question = replace(question, messages=messages, parse=_said, max_tokens=_ANSWER_TOKENS, priority=Priority.REPLY)
    said = await engine.models.ask(character, question)
    if not said.value:
        raise GreenroomError(f"{character.name} gave no answer: {said.problem}.")
    return Line(speaker="character", content=engine.redactor.scrub(said.value.content), trace_id=said.trace_id)


async def save_as_memory(open_home: OpenHome, character_id: str, line: Line) -> int:
    """The owner's word makes a line public. The character's own may repeat a stranger, and is trusted no further."""
    if len(line.content) > MAX_MEMORY_CHARACTERS:
        raise GreenroomError(f"a memory holds up to {MAX_MEMORY_CHARACTERS:,} characters.")
    runtime, label = open_home.runtime, (FROM_OWNER if line.speaker == "owner" else FROM_STRANGER)
    text, label, now = runtime.journal.clean(line.content), label.drawn_from(*line.sources), runtime.clock.now()
    return await runtime.database.write(
        lambda tx: remember(
            tx, character_id, text, category=Category.OBSERVATIONS, label=label, origin="chat", now=now, importance=0.7
        )
    )
