"""Everything that a draft must pass: when it is written, when it is edited, and again when it is claimed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from greenroom.character.actor import Actor
from greenroom.character.secrets import Redactor
from greenroom.core.action import QUEUED, SENT, Action, Draft, State
from greenroom.core.labels import PUBLIC, Trust
from greenroom.core.patterns import lazy_pattern
from greenroom.core.saved import PostRefs
from greenroom.core.scripts import spelt_length
from greenroom.core.tool import Effect, Example, TextRules, Tool
from greenroom.gate import writing
from greenroom.gate.addresses import forbidden_link
from greenroom.gate.duplicates import are_alike, duplicate_of
from greenroom.gate.machinery import machinery
from greenroom.gate.openings import worn_opening
from greenroom.gate.posing import posing
from greenroom.gate.repair import own_content
from greenroom.store.database import Tx

_TABLE_RULE = lazy_pattern(r"-{3}:? ?\| ?:?-{3}")


def offence_against_labels(draft: Draft, tool: Tool) -> str | None:
    if draft.label.audience != PUBLIC and not (tool.private and draft.label.visible_to(draft.subject.label.audience)):
        return "it draws on private material"
    if tool.effect is Effect.SPEND and draft.label.trust is not Trust.OWNER:
        return "it would spend on a stranger's word"
    return None


@dataclass(frozen=True)
class Written:
    """A draft as it comes from the model, with its code still marked. Only this is checked for a model's faults."""

    draft: Draft
    instructions: Sequence[str] = ()
    """The parts of the prompt that must not turn up in it."""
    examples: Sequence[Example] = ()
    """The answers that the prompt acted out."""


class FeatureRules(Protocol):
    """What the character's features add to the checks."""

    def permits(self, tx: Tx, actor: Actor, tool: Tool) -> bool: ...

    def objection(self, actor: Actor, draft: Draft, tool: Tool) -> str | None: ...

    def fault(self, actor: Actor, draft: Draft) -> str | None: ...


@dataclass(frozen=True)
class Gate:
    redactor: Redactor
    features: FeatureRules

    def objection(self, tx: Tx, actor: Actor, draft: Draft, written: Written | None = None) -> str | None:
        """What is wrong with a draft, in words that fit both the journal and a request to rewrite it."""
        return next(filter(None, self._findings(tx, actor, draft, written)), None)

    def _findings(self, tx: Tx, actor: Actor, draft: Draft, written: Written | None) -> Iterator[str | None]:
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
            yield _copied_example(written) if written else None
            return
        yield _form(draft, tool.text)
        announces = PostRefs.of(draft).announces
        if announces and draft.subject.footer:  # code supplied this link
            typed = "".join(typed.rsplit(draft.subject.footer, 1))
        yield self.features.fault(actor, written.draft) if written else None
        if link := forbidden_link(typed, actor.allowed_links, tool.text):
            yield f"it has a link that is not allowed ({link[:80]}): leave it out"
        yield from _faults_of_wording(draft)
        if written:
            yield from _faults_of_a_model(actor, written)
        yield tool.text.check(draft.arguments) if tool.text.check else None
        yield self.features.objection(actor, draft, tool)
        yield _repetition(tx, draft, tool.text)
        if written and tool.role and not announces:
            yield worn_opening(tx, actor, own_content(draft))


def _faults_of_wording(draft: Draft) -> Iterator[str | None]:
    subject, content = draft.subject, own_content(draft)
    for text in filter(None, (draft.title, content)):
        yield writing.filler(text)
        yield posing(text, subject.text)
    yield writing.broken_off(content)
    if not draft.content.endswith(subject.footer):
        yield f"it must end with “{subject.footer}”"
    own_words = f"{draft.title}\n{content}"
    yield from (why for pattern, why in subject.forbidden.items() if re.search(pattern, own_words, re.IGNORECASE))


def _faults_of_a_model(actor: Actor, written: Written) -> Iterator[str | None]:
    draft, subject = written.draft, written.draft.subject
    texts = [*filter(None, (draft.title, own_content(draft)))]
    yield from (machinery(text, actor.character.name, actor.tools) for text in texts)
    yield writing.unfinished(own_content(draft))
    if subject.label.trust is Trust.STRANGER and not PostRefs.of(draft).announces:
        yield writing.echo("\n".join(texts), [subject.title, subject.text, *(turn.text for turn in subject.context)])
    yield writing.prompt_leak(own_content(draft), written.instructions)
    yield writing.prompt_leak("\n".join(texts), written.instructions) if draft.title else None


def _copied_example(written: Written) -> str | None:
    """A copied note, search or finding would be remembered, and become the seed of a post."""
    own = written.draft.arguments
    for shown in (example.arguments for example in written.examples if not example.may_be_copied):
        main = max(shown, key=lambda name: len(str(shown[name])), default="")
        if are_alike({"content": str(own.get(main, ""))}, {"content": str(shown.get(main, ""))}):
            return "it is only the prompt's example: write your own"
    return None


def _repetition(tx: Tx, draft: Draft, rules: TextRules) -> str | None:
    stored = draft.id if isinstance(draft, Action) else None
    rejected = () if stored or draft.subject.is_requested else (State.REJECTED,)
    # An approved draft has been compared with the queue already; what counts now is what has left since.
    states = SENT if isinstance(draft, Action) and draft.state is State.APPROVED else (*SENT, *QUEUED, *rejected)
    earlier = duplicate_of(tx, draft, states, stored, spare="" if rules.punishes_repeats else draft.subject.author)
    return f"it is nearly the same as an earlier text (action {earlier})" if earlier else None


def _form(draft: Draft, rules: TextRules) -> str | None:
    length = rules.measure(draft.content.strip())
    if rules.min_length and not any(each.isalnum() or unicodedata.category(each) == "So" for each in draft.content):
        return "it is empty"
    if max(length, spelt_length(draft.content.strip())) < rules.min_length:
        return f"it is too short ({length} characters, and the least is {rules.min_length})"
    if length > (most := rules.max_length - draft.subject.reserved):
        return f"it is too long ({length} characters, and the most is {most})"
    if rules.markup == "plain" and _TABLE_RULE.search(draft.content):
        return "it has a table, which would be shown as typed: use sentences"
    if "title" in draft.arguments and not 0 < len(draft.title.strip()) <= rules.max_title:
        return f"its title must have 1 to {rules.max_title} characters"
    return None
