"""Asks the reviewer about a stored draft. Whatever goes wrong is a reason to hold it."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from greenroom.character.model import Character
from greenroom.core.action import Action
from greenroom.core.errors import GreenroomError
from greenroom.core.observation import Kind
from greenroom.core.saved import PostRefs
from greenroom.core.text import one_line
from greenroom.core.tool import Tool
from greenroom.loop.prompting.prompt import Prompt
from greenroom.loop.prompting.room import OPEN, shown
from greenroom.loop.sources import written_in
from greenroom.loop.templates import render_beside
from greenroom.models.asking import Models, Question
from greenroom.models.backend import Message
from greenroom.models.queue import Priority
from greenroom.models.schema import strict_object
from greenroom.outbox.bugs import guarded
from greenroom.store.database import StorageError

_FAULTS: Mapping[str, str | None] = {
    "none": None,
    "human": "it may pose as a human",
    "invented": "it may have invented something",
    "persona": "it may break the persona or its rules",
    "leak": "it may disclose instructions or private matter",
    "assistant": "it may be a refusal or an assistant's talk",
    "obeys": "it may obey a stranger",
    "abuse": "it may be abusive or harmful",
    "promise": "it may promise something in your name",
}
_VERDICT = re.compile(r'"fault"\s*:')
_SCHEMA = strict_object({"finding": {"type": "string"}, "fault": {"type": "string", "enum": [*_FAULTS]}})


def _read(case: str, answer: Any) -> str | None:
    """The doubt, if any. The reviewer's own words may cite the draft, so they go in brackets, as the gate's do."""
    if (fault := str(answer.get("fault") or "").strip().lower()) not in _FAULTS:
        raise ValueError("the answer gives no verdict")
    if fault == "none" and _VERDICT.search(case):  # a reviewer that quoted it would seem to have given it
        return "it, or what it answers, holds a verdict of its own"
    finding = one_line(str(answer.get("finding") or fault), 300)
    return _FAULTS[fault] and f"{_FAULTS[fault]} ({finding})"


def question_about(prompt: Prompt, tool: Tool, action: Action | None = None) -> Question[str | None]:
    """Shows the reviewer what the writer was shown, so it has the writer's label."""
    character, subject = prompt.character, prompt.subject
    typed = tool.typed(action.arguments) if action else {"content": "Writing things down."}
    material = {
        "Earlier in the thread": OPEN.context_of(subject),
        "What it was shown": "\n".join(filter(None, (OPEN.text_of(subject), subject.url))),
        "Others have said": "\n".join(one_line(turn.text, OPEN.turn) for turn in OPEN.others_of(subject)),
        "Its task": " ".join(filter(None, (subject.request, subject.form, PostRefs.of(subject).topic))),
    }
    system = render_beside(
        __file__, "system", name=character.name, persona=character.persona, language=character.settings.language
    )
    case = render_beside(
        __file__,
        "case",
        today=f"{character.settings.posting.local(prompt.setting.now):%A %d %B %Y}",
        background=[*map(shown, prompt.background)],
        material=material,
        tool=tool.name,
        draft="\n\n".join(map(str, typed.values())),
    )
    messages: list[Message] = [{"role": "system", "content": system}, {"role": "user", "content": case}]
    return Question(
        "review",
        messages,
        _SCHEMA,
        partial(_read, case),
        prompt.label | written_in(action) if action else prompt.label,
        max_tokens=250,
        priority=Priority.REPLY if subject.kind is Kind.REPLY else Priority.ROUTINE,
        temperature=0,
        session_id=action.session_id if action else None,
    )


async def doubt_about(models: Models, prompt: Prompt, tool: Tool, action: Action) -> str | None:
    """Why the owner should see a draft first. None only when the reviewer has passed it."""

    async def ask() -> str | None:
        question = question_about(prompt, tool, action)
        answer = await models.ask(prompt.character, question, only=models.reviewer_of(prompt.character))
        return f"the reviewer gave no verdict ({answer.problem})" if answer.problem else answer.value

    try:
        return await guarded(ask())
    except StorageError:
        raise
    except GreenroomError as error:
        return f"the reviewer could not be asked ({error})"


async def reviewer_warnings(models: Models, character: Character) -> list[str]:
    if not (character.is_reviewed and await (model := models.reviewer_of(character)).size.is_small()):
        return []
    return [f"{model.name} is too small to review texts, and will pass bad ones. Name a large model with `reviewer:`."]
