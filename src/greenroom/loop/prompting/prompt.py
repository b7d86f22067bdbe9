"""A step's prompt. What is stable comes first, so that servers can cache it.

An open prompt states facts, and leaves manner and length to the persona. A guided one gives a small model an example
and a narrow request. Whatever has a stranger's trust is put in quotation here, so nothing else has to remember to.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any
from zlib import crc32

from greenroom.character.model import Character
from greenroom.core.action import Draft
from greenroom.core.labels import Fragment, Label, Trust, strictest
from greenroom.core.observation import Observation
from greenroom.core.quoting import plain, quoted, quoted_inline
from greenroom.core.saved import PostRefs
from greenroom.core.text import one_line
from greenroom.core.tool import OPT_OUT, Example, Role, Tool
from greenroom.loop.offers import Offer
from greenroom.loop.prompting.choices import Choices
from greenroom.loop.prompting.room import GUIDED, OPEN, Room, shown
from greenroom.loop.sources import sources_of
from greenroom.loop.templates import exports_beside, render_beside
from greenroom.models.backend import Message

SPEECH = (Role.COMMENT, Role.REPLY, Role.POST)
_TOKENS_WITHOUT_TEXT = 300
_OPEN_TOKENS = 2
"""Times a tool's usual room for its answer: a text may use the whole limit, in a language that costs more tokens."""


@dataclass(frozen=True)
class Setting:
    """When, where and with what kind of model a step is taken."""

    now: float
    is_open: bool
    venue: str = ""
    own_texts: Fragment | None = None
    """How the character's latest texts began."""
    may_opt_out: bool = False


@dataclass(frozen=True)
class Prompt:
    character: Character
    subject: Observation
    offers: Sequence[Offer]
    setting: Setting
    background: Sequence[Fragment] = ()

    @property
    def _room(self) -> Room:
        return OPEN if self.setting.is_open else GUIDED

    @property
    def _tool(self) -> Tool:
        return self.offers[0].tool

    @property
    def _role(self) -> Role | None:
        return self._tool.role if self._tool.role in SPEECH else None

    @property
    def label(self) -> Label:
        fragments = (*self.background, *filter(None, [self.setting.own_texts]))
        label = strictest((self.subject.label, *(fragment.label for fragment in fragments)))
        return label.drawn_from(*sources_of(self.subject, context=True))

    @property
    def wants_facts(self) -> bool:
        """Whether anything that is looked up could go into the text."""
        return True

    @property
    def max_tokens(self) -> int:
        usual = max(offer.tool.text.max_tokens if offer.tool.text else _TOKENS_WITHOUT_TEXT for offer in self.offers)
        return usual * (_OPEN_TOKENS if self.setting.is_open and self._role else 1)

    @property
    def instructions(self) -> list[str]:
        """The parts of the prompt that must not turn up in a draft."""
        exchange = [message["content"] for message in self._exchange()]
        return [self._system, *exchange, self._request, *self.character.settings.examples]

    @cached_property
    def _system(self) -> str:
        template = "open_system" if self.setting.is_open else "guided_system"
        return render_beside(__file__, template, persona=self.character.persona, name=self.character.name)

    @cached_property
    def _request(self) -> str:
        """It comes last, because a small model takes its voice from the last line far more than from the persona."""
        subject, settings, wording = self.subject, self.character.settings, exports_beside(__file__, "wording")
        angle = settings.angles[crc32(subject.key.encode()) % len(settings.angles)] if settings.angles else ""
        usual_angle = wording.open_angle if self.setting.is_open else wording.guided_angle
        post = PostRefs.of(subject)
        asked = subject.request or (getattr(settings.requests, self._role) if self._role else "")
        for name, value in (("name", self.character.name), ("angle", angle or usual_angle)):
            asked = asked.replace(f"{{{name}}}", value)
        return render_beside(
            __file__,
            "request",
            asked=asked.replace("{topic}", post.topic or "this"),
            is_open=self.setting.is_open,
            role=self._role,
            name=self.character.name,
            angle=angle,
            post=post,
            rules=self._tool.text,
            form=subject.form,
            guidance=subject.guidance,
            has_text=bool(subject.text or subject.title),
            language=settings.language if self._tool.text else None,
            may_upvote="upvote" in self._tool.arguments.model_fields,
            wording=wording,
        )

    @property
    def acted_examples(self) -> list[Example]:
        """The exchanges that show a small model the form of an answer."""
        tool, by_role = self._tool, exports_beside(__file__, "wording").guided_examples
        example = tool.example or (Example(*by_role[self._role]) if self._role else None)
        return [] if self.setting.is_open else [*(self.subject.examples or filter(None, [example]))]

    def _exchange(self) -> list[Message]:
        return [message for each in self.acted_examples for message in self._acted_out(each)]

    def _acted_out(self, example: Example) -> list[Message]:
        tool = self._tool
        arguments = {name: value for name, value in example.arguments.items() if name in tool.arguments.model_fields}
        answer = json.dumps({"action": {"tool": tool.name, **arguments}}, ensure_ascii=False)
        return [{"role": "user", "content": example.situation}, {"role": "assistant", "content": answer}]

    def _examples(self) -> list[str]:
        """A few of the owner's, and others for each subject, so that none becomes a mould."""
        examples = self.character.settings.examples if self._role else ()
        return Random(self.subject.key).sample(examples, min(len(examples), self._room.examples))

    def messages(self, objection: str | None = None) -> list[Message]:
        subject, setting, room = self.subject, self.setting, self._room
        text, today = room.text_of(subject), self.character.settings.posting.local(setting.now)
        # A heading names its author, and an objection may cite the draft.
        if objection and self.label.trust is Trust.STRANGER:
            objection = quoted_inline(objection)
        step = render_beside(
            __file__,
            "step",
            is_open=setting.is_open,
            today=f"{today:%A} {today.day} {today:%B %Y}",
            setting=setting,
            rules=self._role and self._tool.text,
            reserved=subject.reserved,
            examples=self._examples(),
            links=self.character.settings.links if setting.is_open and self._role else (),
            background=[*map(shown, self.background)],
            own_texts=setting.own_texts and shown(setting.own_texts),
            context=room.context_of(subject),
            text=text and (plain if subject.label.trust is Trust.OWNER else quoted)(text),
            others="\n".join(f"- {one_line(turn.text, room.turn)}" for turn in room.others_of(subject)),
            tools=[offer.tool for offer in self.offers],
            opt_out=setting.may_opt_out and OPT_OUT,
            request=self._request,
            objection=objection,
            wording=exports_beside(__file__, "wording"),
        )
        return [{"role": "system", "content": self._system}, *self._exchange(), {"role": "user", "content": step}]

    @cached_property
    def _choices(self) -> Choices:
        return Choices(self.offers, self.subject.label.trust, self.setting.may_opt_out)

    @property
    def schema(self) -> dict[str, Any]:
        return self._choices.schema

    def parse(self, answer: Any) -> Draft:
        subject, (tool, arguments) = self.subject, self._choices.read(answer)
        if subject.footer and arguments.get("content"):
            arguments["content"] += f" {subject.footer}"
        draft = Draft(tool=tool.name, arguments=arguments, subject=subject, label=self.label, refs=subject.refs)
        return draft.but(background=tuple((each.origin, each.text) for each in self.background))
