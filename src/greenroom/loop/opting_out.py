"""Lets the model name an opt-out that code cannot read, such as one in another language."""

from dataclasses import replace

from greenroom.character.actor import Actor
from greenroom.core.labels import Trust
from greenroom.core.observation import Kind
from greenroom.core.scripts import pieces
from greenroom.loop.prompting.prompt import Prompt

_ENGLISH = frozenset(
    "the you your that this what how why and with it are have not but would about they there from can does if".split()
)
_ENGLISH_SHARE = 0.1


def _is_english(text: str) -> bool:
    found = pieces(text[:2000])
    return sum(word in _ENGLISH for word in found) >= _ENGLISH_SHARE * len(found)


def with_opt_out(actor: Actor, prompt: Prompt) -> Prompt:
    """Offers it where somebody addressed the character. A small model is spared it in English, which code reads."""
    subject, connection = prompt.subject, actor.channel_for[prompt.offers[0].tool.name].connection
    is_addressed = subject.kind is Kind.REPLY and bool(subject.author) and connection.keeps_opt_outs
    is_offered = is_addressed and (prompt.setting.is_open or not _is_english(f"{subject.title}\n{subject.text}"))
    return replace(prompt, setting=replace(prompt.setting, may_opt_out=is_offered))


def without_bystanders(prompt: Prompt) -> Prompt | None:
    """The prompt without what third parties wrote, who could have asked for the opt-out. None if it has none."""
    subject = prompt.subject
    context = tuple(turn for turn in subject.context if turn.author in (subject.author, "you"))
    background = [fragment for fragment in prompt.background if fragment.label.trust is Trust.OWNER]
    if (len(context), len(background)) == (len(subject.context), len(prompt.background)) and not subject.others:
        return None
    alone = subject.but(context=(), others=())
    return replace(prompt, subject=alone, background=(), setting=replace(prompt.setting, own_texts=None))
