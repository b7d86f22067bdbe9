"""The one way to ask a model: queued, budgeted, validated, tried twice and traced."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from greenroom.character.model import Character
from greenroom.character.secrets import Redactor
from greenroom.core.clock import Clock
from greenroom.core.errors import GreenroomError
from greenroom.core.flaws import first_flaw
from greenroom.core.integration import AnswerT
from greenroom.core.labels import Label
from greenroom.core.text import estimate_tokens, map_strings, printable
from greenroom.models.backend import CUT_OFF, Completion, Message, ModelDown, Request
from greenroom.models.budget import price, spend
from greenroom.models.providers import Model
from greenroom.models.queue import CallQueue, Priority
from greenroom.models.schema import read_json, strict_schema
from greenroom.store.database import Database, Tx, insert_row
from greenroom.store.tables.models import traces

T = TypeVar("T")
Resolve = Callable[[str | None, str], Model]


@dataclass(frozen=True)
class Question(Generic[T]):
    purpose: str
    messages: Sequence[Message]
    schema: Mapping[str, Any]
    parse: Callable[[Any], T]
    """Takes the decoded JSON, and raises `ValueError` if it does not fit."""
    label: Label
    max_tokens: int = 400
    priority: Priority = Priority.ROUTINE
    temperature: float | None = None
    session_id: int | None = None
    calls: int = 2
    """The most calls that this question may cost, those to a fallback model included."""


def plain_question(purpose: str, prompt: str, answer: type[AnswerT], label: Label) -> Question[AnswerT]:
    """One message, with no persona, whose answer has the fields of a model."""
    return Question(purpose, [{"role": "user", "content": prompt}], strict_schema(answer), answer.model_validate, label)


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T | None
    """None when both tries failed."""
    problem: str | None
    trace_id: int
    calls: int = 1
    """How many were spent on this prompt."""
    may_pass: bool = False
    """Whether the failure may be temporary, so that asking later is worthwhile."""


class Models:
    def __init__(self, resolve: Resolve, database: Database, clock: Clock, redactor: Redactor) -> None:
        self._resolve = resolve
        self._database = database
        self._clock = clock
        self._redactor = redactor
        self._queues: dict[str, CallQueue] = {}

    def of(self, character: Character) -> list[Model]:
        """The character's model, then its fallback if it names one."""
        specs = {"model": character.settings.model}
        if character.settings.fallback_model:
            specs["fallback_model"] = character.settings.fallback_model
        found = []
        for field, spec in specs.items():
            try:
                found.append(self._resolve(spec, character.id))
            except GreenroomError as error:
                raise GreenroomError(f"{character.path}: {field}: {error}") from error
        return found

    async def ask(self, character: Character, question: Question[T]) -> Answer[T]:
        """Raises `ModelDown` when no model answers or the budget is spent."""
        *preferred, last = self.of(character)
        for model in preferred:
            try:
                return await self._ask_twice(character, model, question)
            except ModelDown:
                continue
        return await self._ask_twice(character, last, question)

    async def _ask_twice(self, character: Character, model: Model, question: Question[T]) -> Answer[T]:
        answer = await self._call(character, model, question)
        if answer.problem is None or question.calls < 2:
            return answer
        *earlier, last = question.messages
        advice = "Be much briefer." if answer.problem == CUT_OFF else "Answer in the JSON form asked for."
        again: Message = {"role": "user", "content": f"{last['content']}\n{advice}"}
        return replace(await self._call(character, model, replace(question, messages=[*earlier, again])), calls=2)

    async def _call(self, character: Character, model: Model, question: Question[T]) -> Answer[T]:
        messages = map_strings(question.messages, self._redactor.scrub)
        temperature = character.settings.temperature if question.temperature is None else question.temperature
        request = Request(messages, question.schema, question.max_tokens + model.extra_tokens, temperature)
        prompt_tokens = sum(estimate_tokens(message["content"]) for message in messages)
        budget = character.settings.budget
        # The schema is billed as prompt on most servers.
        most = Completion("", prompt_tokens + estimate_tokens(str(question.schema)), request.max_tokens)
        reserved = price(model, budget, most)
        urgent = question.priority is Priority.URGENT
        outage = None
        async with self._queues.setdefault(model.queue, CallQueue(model.concurrency)).turn(question.priority):
            at = self._clock.now()
            await self._database.write(lambda tx: spend(tx, character, at, reserved, force=urgent))
            started = time.perf_counter()
            try:
                completion = await model.backend.complete(request)
            except ModelDown as error:
                outage = ModelDown(self._redactor.scrub(str(error)), error.retry_after)
                completion = Completion("", problem=str(outage))
            seconds = time.perf_counter() - started
        if not completion.prompt_tokens and not outage:
            completion = replace(
                completion, prompt_tokens=prompt_tokens, answer_tokens=estimate_tokens(completion.text)
            )
        value, problem = _read(completion, question)
        cost = price(model, budget, completion)
        trace = {
            "character": character.id,
            "session_id": question.session_id,
            "at": at,
            "purpose": question.purpose,
            "model": model.name,
            "messages": messages,
            "answer": self._redactor.scrub(printable(completion.text)),
            "problem": problem and self._redactor.scrub(problem),
            "prompt_tokens": completion.prompt_tokens,
            "answer_tokens": completion.answer_tokens,
            "cached_tokens": completion.cached_tokens,
            "dollars": cost.dollars,
            "seconds": seconds,
            **question.label.columns,
        }

        def settle(tx: Tx) -> int:
            spend(tx, character, at, -reserved if outage else cost + -reserved, force=True)
            return insert_row(tx, traces, trace)

        trace_id = await self._database.write(settle)
        if outage:
            raise outage
        return Answer(value, problem, trace_id)


def _read(completion: Completion, question: Question[T]) -> tuple[T | None, str | None]:
    if completion.problem:
        return None, completion.problem
    try:
        return question.parse(map_strings(read_json(completion.text), printable)), None
    except ValidationError as failure:
        return None, f"the answer does not fit: {first_flaw(failure)}"
    except ValueError as error:
        return None, str(error)
