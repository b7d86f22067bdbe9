"""Everything that a draft must pass: when it is written, when it is edited, and again when it is claimed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from greenroom.character.actor import Actor
from greenroom.character.secrets import Redactor
from greenroom.core.action import QUEUED, SENT, Action, Draft, State
from greenroom.core.labels import PUBLIC, Trust
from greenroom.core.links import is_allowed, links_in
from greenroom.core.tool import Effect, TextRules, Tool
from greenroom.gate import writing
from greenroom.gate.duplicates import duplicate_of
from greenroom.store.database import Tx


def offence_against_labels(draft: Draft, tool: Tool) -> str | None:
    if draft.label.audience != PUBLIC and not (tool.private and draft.label.visible_to(draft.subject.label.audience)):
        return "it draws on private material"
    if tool.effect is Effect.SPEND and draft.label.trust is not Trust.OWNER:
        return "it would spend on a stranger's word"
    return None


class FeatureRules(Protocol):
    """What the character's features add to the checks."""

    def permits(self, tx: Tx, actor: Actor, tool: Tool) -> bool: ...

    def objection(self, actor: Actor, draft: Draft, tool: Tool) -> str | None: ...


@dataclass(frozen=True)
class Gate:
    redactor: Redactor
    features: FeatureRules

    def objection(self, tx: Tx, actor: Actor, draft: Draft, instructions: Sequence[str] = ()) -> str | None:
        """What is wrong with a draft, in words that fit both the journal and a request to rewrite it."""
        return next(filter(None, self._findings(tx, actor, draft, instructions)), None)

    def _findings(self, tx: Tx, actor: Actor, draft: Draft, instructions: Sequence[str]) -> Iterator[str | None]:
        if not actor.has_tool(draft.tool):
            yield f"{draft.tool} is turned off"
            return
        tool = actor.tools[draft.tool]
        if not self.features.permits(tx, actor, tool):
            yield f"{draft.tool} is not unlocked"
        yield offence_against_labels(draft, tool)
        typed = "\n".join(str(value) for name, value in draft.arguments.items() if name not in tool.chosen)
        if self.redactor.finds(typed):
            yield "it holds a secret"
        if not tool.text:
            return
        yield _length(draft, tool.text)
        yield _links(typed, actor, tool.text)
        subject = draft.subject
        for text in filter(None, (draft.title, draft.content)):
            yield writing.machinery(text, actor.tools)
            yield writing.filler(text)
        yield writing.broken_off(draft.content.removesuffix(subject.footer))
        whole = f"{draft.title}\n{draft.content}"
        if not draft.content.endswith(subject.footer):
            yield f"it must end with “{subject.footer}”"
        own_words = whole.removesuffix(subject.footer)
        yield from (why for pattern, why in subject.forbidden.items() if re.search(pattern, own_words, re.IGNORECASE))
        if subject.label.trust is Trust.STRANGER:
            yield writing.echo(whole, [subject.title, subject.text, *(turn.text for turn in subject.context)])
        yield writing.prompt_leak(whole, instructions)
        yield tool.text.check(draft.arguments) if tool.text.check else None
        yield self.features.objection(actor, draft, tool)
        # A stored draft has been compared with the queue already; what counts now is what has left since.
        stored = draft.id if isinstance(draft, Action) else None
        rejected = () if subject.is_requested else (State.REJECTED,)
        states = SENT if stored else (*SENT, *QUEUED, *rejected)
        if earlier := duplicate_of(tx, draft, states, stored):
            yield f"it is nearly the same as an earlier text (action {earlier})"


def _length(draft: Draft, rules: TextRules) -> str | None:
    length = rules.measure(draft.content.strip())
    if rules.min_length and not any(letter.isalnum() for letter in draft.content):
        return "it is empty"
    if length < rules.min_length:
        return f"it is too short ({length} characters, and the least is {rules.min_length})"
    if length > rules.max_length:
        return f"it is too long ({length} characters, and the most is {rules.max_length})"
    if "title" in draft.arguments and not 0 < len(draft.title.strip()) <= rules.max_title:
        return f"its title must have 1 to {rules.max_title} characters"
    return None


def _links(text: str, actor: Actor, rules: TextRules) -> str | None:
    allowlist = actor.allowed_links if rules.links == "allowed" else []
    for link in links_in(text):
        if not is_allowed(link, allowlist):
            return f"it has a link that is not allowed ({link[:80]})"
    return None
