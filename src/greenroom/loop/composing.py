"""From a subject to a checked draft: prompt, ask, repair, check. Whoever calls it decides what is stored."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from greenroom.character.actor import Actor
from greenroom.core.action import Draft, State
from greenroom.core.errors import GreenroomError
from greenroom.core.observation import Kind, Observation
from greenroom.core.opt_outs import OPTED_OUT
from greenroom.core.pictures import PictureFile
from greenroom.core.tool import OPT_OUT, PASS
from greenroom.gate import repair
from greenroom.gate.checks import Written
from greenroom.loop.feature import Engine
from greenroom.loop.looking_up import LookingUp
from greenroom.loop.offers import Offer
from greenroom.loop.opting_out import without_bystanders
from greenroom.loop.prompting.gathering import prompt_for
from greenroom.loop.prompting.prompt import Prompt
from greenroom.loop.seeing import pictures_of
from greenroom.loop.setbacks import MOST_TRIES
from greenroom.models.asking import Answer, Question
from greenroom.models.calling import Tally
from greenroom.models.queue import Priority


@dataclass(frozen=True)
class Composition:
    """What the model wrote, and what the gate made of it."""

    prompt: Prompt
    draft: Draft
    trace_id: int
    ending: State | None = None
    """`dropped`, `skipped` or `blocked`. None for a draft that may be used."""
    reason: str = ""

    @property
    def is_opt_out(self) -> bool:
        return self.ending is State.SKIPPED and self.reason == OPTED_OUT


@dataclass
class Composer:
    """Has the model write about one subject, in at most `MOST_TRIES` calls."""

    engine: Engine
    actor: Actor
    tries: int = 0
    """The calls spent on the subject so far."""
    session_id: int | None = None
    tally: Tally | None = None
    purpose: str | None = None
    """Names the calls in the traces, where the owner asked for them and waits. They go ahead of routine ones."""
    on_blocked: Callable[[Composition], Awaitable[object]] | None = None
    """Hears of a blocked draft before the model is asked for another."""
    _pictures: Sequence[PictureFile] = ()

    async def compose(self, subject: Observation, offers: Sequence[Offer]) -> Composition:
        """Raises `ModelDown` for an outage or a spent budget, and `GreenroomError` for a call that may work later."""
        return await self.answer(await prompt_for(self.engine, self.actor, subject, offers))

    async def answer(self, prompt: Prompt) -> Composition:
        """Looks up what is needed, asks, and asks once more if the gate objects."""
        prompt = await LookingUp(self.engine, self.actor, self._priority(prompt), self.session_id).informed(prompt)
        self._pictures = await pictures_of(self.engine, self.actor, prompt.subject)
        first = await self._checked(prompt, await self._ask(prompt, None))
        if first.ending is not State.BLOCKED or self.tries >= MOST_TRIES:
            return first
        if self.on_blocked:
            await self.on_blocked(first)
        return await self._checked(prompt, await self._ask(prompt, first.reason))

    def _priority(self, prompt: Prompt) -> Priority:
        return Priority.REPLY if self.purpose or prompt.subject.kind is Kind.REPLY else Priority.ROUTINE

    async def _ask(self, prompt: Prompt, objection: str | None) -> Answer[Draft]:
        question = Question(
            purpose=self.purpose or prompt.subject.kind,
            messages=prompt.messages(objection),
            schema=prompt.schema,
            parse=prompt.parse,
            label=prompt.label,
            max_tokens=prompt.max_tokens,
            priority=self._priority(prompt),
            session_id=self.session_id,
            calls=min(2, max(MOST_TRIES - self.tries, 1)),
            tally=self.tally,
            pictures=self._pictures,
        )
        answer = await self.engine.models.ask(self.actor.character, question)
        self.tries += answer.calls
        if answer.may_pass:
            raise GreenroomError(answer.problem)
        return answer

    async def _is_their_own_wish(self, prompt: Prompt) -> bool:
        """Whether the model names the opt-out also when it is shown nobody's words but the author's."""
        if not (alone := without_bystanders(prompt)):
            return True
        draft = (await self._ask(alone, None)).value
        return draft is not None and draft.tool == OPT_OUT.name

    async def _checked(self, prompt: Prompt, answer: Answer[Draft]) -> Composition:
        engine, actor = self.engine, self.actor
        draft = answer.value or Draft(tool=PASS.name, subject=prompt.subject, label=prompt.label)
        if answer.problem:
            return Composition(prompt, draft, answer.trace_id, State.DROPPED, answer.problem)
        if draft.tool == OPT_OUT.name:
            draft = draft.but(tool=PASS.name)
            if await self._is_their_own_wish(prompt):
                return Composition(prompt, draft, answer.trace_id, State.SKIPPED, OPTED_OUT)
        written = Written(repair.without_wrappers(actor, draft), prompt.instructions, prompt.acted_examples)
        if reason := repair.reason_to_pass(actor, written.draft):
            return Composition(prompt, draft, answer.trace_id, State.SKIPPED, reason)
        draft = repair.without_markup(actor, written.draft)
        for feature in engine.features.of(actor.character):
            draft = feature.polish(actor, draft, actor.tools[draft.tool])
        objection = await engine.database.glance(lambda tx: engine.gate.objection(tx, actor, draft, written))
        return Composition(prompt, draft, answer.trace_id, State.BLOCKED if objection else None, objection or "")
