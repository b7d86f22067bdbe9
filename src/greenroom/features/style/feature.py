"""Holds a character to its style on every network."""

import re
from collections.abc import Iterator, Sequence

from greenroom.character.actor import Actor
from greenroom.core.action import Draft
from greenroom.core.labels import FROM_OWNER, Fragment
from greenroom.core.observation import Kind, Observation
from greenroom.core.saved import PostRefs
from greenroom.core.tool import Tool
from greenroom.features.backstage.talk import BACKSTAGE
from greenroom.features.style.settings import StyleSettings
from greenroom.loop.feature import Feature
from greenroom.loop.posting import is_paced
from greenroom.store.database import Tx

_ADDRESSEE = re.compile(r"^@\w+ ")


def _prose(tool: Tool) -> list[str]:
    """The arguments that the model writes freely. A value that it picks from a list has no style."""
    fields = tool.arguments.model_fields
    return [name for name, field in fields.items() if field.annotation is str and name not in tool.chosen]


def own_words(draft: Draft, tool: Tool) -> Iterator[str]:
    """Each text that the model wrote, without a footer, link or addressee that code added. A thread is several."""
    subject = draft.subject
    for name in _prose(tool):
        if isinstance(text := draft.arguments.get(name), str):
            text = _ADDRESSEE.sub("", text.removesuffix(subject.url or "").rstrip().removesuffix(subject.footer))
            yield from map(str.strip, text.split("\n") if PostRefs.of(draft).thread_length else [text])


def is_speech(actor: Actor, tool: Tool) -> bool:
    """Whether the style rules apply to a tool. Mail and articles have forms of their own."""
    channel = actor.channel_for[tool.name]
    return tool.text is not None and (channel.name == BACKSTAGE or channel.network)


class StyleFeature(Feature):
    name = "style"
    section = StyleSettings

    def persona(self, actor: Actor, subject: Observation, persona: str) -> str:
        style = actor.character.section(StyleSettings)
        if style.rotating_prompts and is_paced(subject):
            persona = self.engine.random.choice(style.rotating_prompts)
        return "\n".join(filter(None, (persona, style.told)))

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        reminder = actor.character.section(StyleSettings).reminder
        return [Fragment(reminder, FROM_OWNER, self.name)] if reminder and subject.kind is not Kind.FREE else []

    def polish(self, actor: Actor, draft: Draft, tool: Tool) -> Draft:
        style, footer = actor.character.section(StyleSettings), draft.subject.footer
        if not style.rules or not is_speech(actor, tool):
            return draft

        def mend(text: str) -> str:
            if footer and text.endswith(footer):
                return f"{style.repaired(text.removesuffix(footer).rstrip())} {footer}"
            return style.repaired(text)

        return draft.but(arguments={**draft.arguments, **{name: mend(draft.arguments[name]) for name in _prose(tool)}})

    def objection(self, actor: Actor, draft: Draft, tool: Tool) -> str | None:
        rules = actor.character.section(StyleSettings).rules
        if not rules or not is_speech(actor, tool):
            return None
        return next(filter(None, (rule.fault(text) for text in own_words(draft, tool) for rule in rules)), None)
