"""Looks facts up before a draft is written.

A query leaves without approval, so the call that writes it is shown only the public subject: no persona, memory, note
or earlier result. The model chooses among the owner's look-ups, and code supplies everything but the query.
"""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from greenroom.character.actor import Actor
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import FROM_STRANGER, PUBLIC, Fragment, Label, Trust
from greenroom.core.look_ups import ANSWERED, LEAD, ORIGIN, LookUp
from greenroom.core.quoting import plain, quoted
from greenroom.core.saved import PostRefs
from greenroom.core.text import clip, one_line, printable
from greenroom.core.tool import Effect
from greenroom.gate.hostility.screening import REMOVED, hostility
from greenroom.loop.errands import waiting_for
from greenroom.loop.feature import Engine
from greenroom.loop.prompting.prompt import SPEECH, Prompt
from greenroom.loop.prompting.room import GUIDED
from greenroom.loop.sources import sources_of
from greenroom.loop.templates import render_beside
from greenroom.models.asking import Question
from greenroom.models.queue import Priority
from greenroom.models.schema import strict_object
from greenroom.outbox.bugs import guarded
from greenroom.store.derivations import trace_source

MOST_LOOK_UPS = 2
LONGEST_QUERY = 100
LONGEST_RESULT = {True: 2000, False: 600}
"""In characters, for a large model and a small one."""
FAILED = "No answer came, so do not guess at it."
_ANSWER_TOKENS = 200
_ADDRESS = re.compile(r"[a-z]:[/\\]|^[/\\~]|\.\.[/\\]|\bwww\.", re.IGNORECASE)
Chosen = tuple[LookUp, str]


def _option(look_up: LookUp) -> dict[str, Any]:
    query = {"type": "string", "enum": [*look_up.choices]} if look_up.choices else {"type": "string"}
    name = {"type": "string", "enum": [look_up.name]}
    return strict_object({"name": name, **({"query": query} if look_up.takes_query else {})})


def _may_look_up(prompt: Prompt) -> bool:
    tool, spends = prompt.offers[0].tool, any(offer.tool.effect is Effect.SPEND for offer in prompt.offers)
    is_writing = bool(tool.text) and tool.effect is Effect.PUBLISH and prompt.wants_facts
    return is_writing and not spends and prompt.label.audience == PUBLIC


@dataclass(frozen=True)
class LookingUp:
    """The look-ups for one draft. They are chosen in one call, so that no result can steer a query."""

    engine: Engine
    actor: Actor
    priority: Priority
    session_id: int | None = None

    async def informed(self, prompt: Prompt) -> Prompt:
        """The prompt, with what was found. Raises only `ModelDown`: a look-up that fails costs nothing else."""
        if not (self.actor.look_ups and _may_look_up(prompt)):
            return prompt
        answer = await self.engine.models.ask(self.actor.character, self._question(prompt))
        label, room = FROM_STRANGER.drawn_from(trace_source(answer.trace_id)), LONGEST_RESULT[prompt.setting.is_open]
        with waiting_for():
            found = await asyncio.gather(*(self._fragment(*each, label, room) for each in answer.value or ()))
        return replace(prompt, background=[*prompt.background, *found])

    def _question(self, prompt: Prompt) -> Question[Sequence[Chosen]]:
        character, subject, role = self.actor.character, prompt.subject, prompt.offers[0].tool.role
        show = plain if subject.label.trust is Trust.OWNER else quoted
        asked = subject.request or (getattr(character.settings.requests, str(role)) if role in SPEECH else "")
        brief, text = (
            "\n".join(filter(None, (PostRefs.of(subject).topic, subject.form, asked))),
            GUIDED.text_of(subject),
        )
        today = character.settings.posting.local(prompt.setting.now)
        content = render_beside(
            __file__,
            "looking_up",
            name=character.name,
            kind=role if role in SPEECH else "text",
            today=f"{today:%A} {today.day} {today:%B %Y}",
            look_ups=self.actor.look_ups.values(),
            context=GUIDED.context_of(subject),
            text=text and show(text),
            brief=brief and show(brief.replace("{name}", character.name)),
            interests=character.settings.interests,
            most=MOST_LOOK_UPS,
        )
        options = {"anyOf": [*map(_option, self.actor.look_ups.values())]}
        return Question(
            purpose=ORIGIN,
            messages=[{"role": "user", "content": content}],
            schema=strict_object({"look_ups": {"type": "array", "items": options, "maxItems": MOST_LOOK_UPS}}),
            parse=self._read,
            label=subject.label.drawn_from(*sources_of(subject, context=True)),
            max_tokens=_ANSWER_TOKENS,
            priority=self.priority,
            session_id=self.session_id,
        )

    def _read(self, answer: Mapping[str, Any]) -> Sequence[Chosen]:
        """Keeps what was offered and nothing else, since not every server enforces the schema."""
        if not isinstance(entries := answer.get("look_ups"), list):
            raise ValueError("the answer has no list of look-ups")
        chosen = (self._chosen(entry) for entry in entries if isinstance(entry, dict))
        return [*dict.fromkeys(filter(None, chosen))][:MOST_LOOK_UPS]

    def _chosen(self, entry: Mapping[str, Any]) -> Chosen | None:
        if not (look_up := self.actor.look_ups.get(str(entry.get("name")))):
            return None
        if not look_up.takes_query:
            return look_up, ""
        if not isinstance(query := entry.get("query"), str):
            return None
        if look_up.choices:
            return (look_up, query) if query in look_up.choices else None
        query = " ".join(query.replace(ANSWERED.strip(), " ").split())
        is_fit = 0 < len(query) <= LONGEST_QUERY and not (
            _ADDRESS.search(query) or self.engine.journal.redactor.finds(query)
        )
        return (look_up, query) if is_fit else None

    async def _fragment(self, look_up: LookUp, query: str, label: Label, room: int) -> Fragment:
        engine = self.engine
        try:
            result = self._screened(await guarded(look_up.fetch(query)), room)
        except GreenroomError as error:
            # The feed outlasts the erasure of the post from which the query was made.
            cause = engine.journal.clean(str(error).replace(query, "…") if query else str(error))
            news, result = f"the look-up {look_up.name} failed: {one_line(cause, 300)}", FAILED
            await engine.database.write(lambda tx: engine.journal.tell(tx, self.actor.id, news))
        lead, asked = f"{LEAD}{look_up.name}:", f"{query} {ANSWERED}".lstrip()
        return Fragment(f"{lead}\n{asked}{result}", label, ORIGIN, lead=lead)

    def _screened(self, result: str, room: int) -> str:
        # Scrubbed before the last cut, which could leave too little of a secret to know it by.
        text = clip(self.engine.journal.redactor.scrub(printable(result.strip()[: room * 2])), room)
        if hostility(text, by_words=False):  # the classifiers know posts, and take a manual's instructions for orders
            return REMOVED
        return text or "(nothing)"
