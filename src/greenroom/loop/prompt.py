"""Builds a step's prompt and schema. What is stable comes first, so that servers can cache it.

Whatever has a stranger's trust is put in quotation here, so no feature or integration has to remember to.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from greenroom.character.model import Character
from greenroom.core.action import Draft
from greenroom.core.labels import Fragment, Label, Trust, strictest
from greenroom.core.observation import Observation
from greenroom.core.quoting import plain, quoted, quoted_inline
from greenroom.core.text import clip, estimate_tokens, one_line
from greenroom.core.tool import PASS, Effect
from greenroom.loop.offers import Offer
from greenroom.loop.sources import sources_of
from greenroom.loop.templates import render_beside
from greenroom.models.backend import Message
from greenroom.models.schema import strict_object, strict_schema

SUBJECT_CHARACTERS = 2000
CONTEXT_TURNS = 4
TURN_CHARACTERS = 300
DEFAULT_ANGLE = "your own view of one detail, and one question for them"
_TOKENS_WITHOUT_TEXT = 300
_NAME = re.compile(r"[\w@./:#-]{0,40}", re.ASCII)


def render(template: str, **values: Any) -> str:
    return render_beside(__file__, f"prompts/{template}", **values)


def system_message(character: Character) -> Message:
    return {"role": "system", "content": render("system", persona=character.persona, name=character.name)}


def _shown(fragment: Fragment) -> str:
    if fragment.label.trust is Trust.OWNER:
        return plain(fragment.text)
    return f"{fragment.lead} {quoted_inline(fragment.text.removeprefix(fragment.lead))}".lstrip()


def admit(fragments: Iterable[Fragment], subject: Observation, offers: Sequence[Offer], tokens: int) -> list[Fragment]:
    """The background that this step may see and has room for."""
    spends = any(offer.tool.effect is Effect.SPEND for offer in offers)
    admitted = []
    for fragment in sorted(fragments, key=lambda fragment: -fragment.priority):
        allowed = fragment.label.visible_to(subject.label.audience) and not (
            spends and fragment.label.trust is not Trust.OWNER
        )
        if allowed and (cost := estimate_tokens(_shown(fragment))) <= tokens:
            admitted.append(fragment)
            tokens -= cost
    return admitted


@dataclass(frozen=True)
class Prompt:
    character: Character
    subject: Observation
    offers: Sequence[Offer]
    background: Sequence[Fragment] = ()

    @property
    def label(self) -> Label:
        label = strictest((self.subject.label, *(fragment.label for fragment in self.background)))
        return label.drawn_from(*sources_of(self.subject, context=True))

    @property
    def max_tokens(self) -> int:
        return max(offer.tool.text.max_tokens if offer.tool.text else _TOKENS_WITHOUT_TEXT for offer in self.offers)

    @property
    def instructions(self) -> list[str]:
        """The parts of the prompt that must not turn up in a draft."""
        example = [message["content"] for message in self._example()]
        return [system_message(self.character)["content"], *example, self._request]

    @property
    def _request(self) -> str:
        """A small model takes its voice from the last line far more than from the persona."""
        angles = self.character.settings.angles or (DEFAULT_ANGLE,)
        angle = angles[crc32(self.subject.key.encode()) % len(angles)]
        return self.subject.request.replace("{name}", self.character.name).replace("{angle}", angle)

    def _example(self) -> list[Message]:
        tool = self.offers[0].tool
        if not tool.example:
            return []
        answer = json.dumps({"action": {"tool": tool.name, **tool.example.arguments}}, ensure_ascii=False)
        return [{"role": "user", "content": tool.example.situation}, {"role": "assistant", "content": answer}]

    def messages(self, objection: str | None = None) -> list[Message]:
        subject = self.subject
        turns = subject.context
        if len(turns) > CONTEXT_TURNS:
            turns = (turns[0], *turns[1 - CONTEXT_TURNS :])
        parts = (one_line(subject.heading, 200), one_line(subject.title, 300), clip(subject.text, SUBJECT_CHARACTERS))
        text = "\n".join(filter(None, parts))
        context = "\n".join(f"{one_line(turn.author, 40)}: {one_line(turn.text, TURN_CHARACTERS)}" for turn in turns)
        # A heading names its author, and an objection may cite the draft.
        if objection and self.label.trust is Trust.STRANGER:
            objection = quoted_inline(objection)
        step = render(
            "step",
            background=[*map(_shown, self.background)],
            context=context,
            text=text and (plain if subject.label.trust is Trust.OWNER else quoted)(text),
            tools=[offer.tool for offer in self.offers],
            request=self._request,
            objection=objection,
        )
        return [system_message(self.character), *self._example(), {"role": "user", "content": step}]

    @property
    def schema(self) -> dict[str, Any]:
        options = []
        for offer in (*self.offers, Offer(PASS, {})):
            chosen = {
                name: {"type": "string", "enum": [*self._worded(values)]} for name, values in offer.choices.items()
            }
            arguments = {**strict_schema(offer.tool.arguments)["properties"], **chosen}
            options.append(strict_object({"tool": {"type": "string", "enum": [offer.tool.name]}, **arguments}))
        return strict_object({"action": {"anyOf": options}})

    def _worded(self, values: Sequence[str]) -> dict[str, str]:
        """Each choice by its form in the schema, which the model reads too. A stranger's phrase is quoted there."""
        is_trusted = self.subject.label.trust is Trust.OWNER
        return {value if is_trusted or _NAME.fullmatch(value) else quoted_inline(value): value for value in values}

    def parse(self, answer: Any) -> Draft:
        """Holds the answer to what was offered, since not every server enforces the schema."""
        action = answer.get("action") if isinstance(answer.get("action"), dict) else answer
        offer = next((o for o in (*self.offers, Offer(PASS, {})) if o.tool.name == action.get("tool")), None)
        if not offer:
            raise ValueError("the answer names no tool that was offered")
        for name, values in offer.choices.items():
            if isinstance(choice := action.get(name), str):
                action = {**action, name: self._worded(values).get(choice, choice)}
        arguments = offer.tool.arguments.model_validate(action).model_dump(mode="json")
        for name, values in offer.choices.items():
            if arguments.get(name) not in values:
                raise ValueError(f"the answer's {name} is not one of those offered")
        subject = self.subject
        if subject.footer and arguments.get("content"):
            arguments["content"] += f" {subject.footer}"
        return Draft(tool=offer.tool.name, arguments=arguments, subject=subject, label=self.label, refs=subject.refs)
