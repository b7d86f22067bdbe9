"""One call to a model: queued, reserved against the budget, settled and traced."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, Protocol, TypeVar

from greenroom.character.model import Character
from greenroom.character.secrets import Redactor
from greenroom.core.clock import Clock
from greenroom.core.text import map_strings, printable
from greenroom.models.backend import Completion, ModelDown, Request
from greenroom.models.budget import Cost, billable, foreseen, price, spend
from greenroom.models.providers import Model
from greenroom.models.queue import CallQueue, Priority
from greenroom.store.database import Database, Tx, insert_row
from greenroom.store.derivations import derive, trace_source
from greenroom.store.tables.models import traces

T = TypeVar("T")


class Tally(Protocol):
    def count(self, tx: Tx, calls: int) -> None:
        """Counts a call in the transaction that reserves it, so that no crash can hide it. A free one is taken back."""


@dataclass(frozen=True)
class Call(Generic[T]):
    character: Character
    model: Model
    request: Request
    priority: Priority
    read: Callable[[str], T]
    """Takes the answer's text, and raises `ValueError` if it is unusable."""
    about: Mapping[str, Any]
    """The columns of the trace that say what was asked for."""
    sources: tuple[str, ...] = ()
    """What the prompt was drawn from, so that the trace can be erased with any of it."""
    tally: Tally | None = None


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T | None
    completion: Completion
    trace_id: int


class Caller:
    def __init__(self, database: Database, clock: Clock, redactor: Redactor) -> None:
        self._database = database
        self._clock = clock
        self._redactor = redactor
        self._queues: dict[str, CallQueue] = {}

    def _clean(self, text: str) -> str:
        return self._redactor.scrub(text.encode(errors="replace").decode())

    async def make(self, call: Call[T]) -> Outcome[T]:
        """Raises `ModelDown` for an outage or a spent budget."""
        character, model = call.character, call.model
        call = replace(call, request=replace(call.request, messages=map_strings(call.request.messages, self._clean)))
        reserved = price(model, character.settings.budget, foreseen(call.request))
        urgent = call.priority is Priority.URGENT

        def reserve(tx: Tx) -> None:
            spend(tx, character, at, reserved, force=urgent)
            if call.tally:
                call.tally.count(tx, 1)

        async with self._queues.setdefault(model.queue, CallQueue(model.concurrency)).turn(call.priority):
            at = self._clock.now()
            await self._database.write(reserve, scope=[character.id])
            started, failure = time.perf_counter(), None
            try:
                completion = await model.backend.complete(call.request)
            except ModelDown as error:
                failure = ModelDown(self._clean(str(error)), error.retry_after)
                completion = Completion("", problem=str(failure), is_free=True)
            except asyncio.CancelledError:
                abandoned = Completion("", None, None, problem="the call was abandoned before its answer came")
                await self._settle(call, abandoned, reserved, at, time.perf_counter() - started)
                raise
            seconds = time.perf_counter() - started
        value, problem = None, completion.problem
        try:
            value = None if problem else call.read(completion.text)
        except ValueError as error:
            problem = str(error)
        finally:
            completion = replace(completion, problem=problem and self._clean(printable(problem)))
            trace_id = await self._settle(call, completion, reserved, at, seconds)
        if failure:
            raise failure
        return Outcome(value, completion, trace_id)

    async def _settle(self, call: Call[T], completion: Completion, reserved: Cost, at: float, seconds: float) -> int:
        """Puts what the call cost in the place of what was reserved, and returns the id of its trace."""
        usage = billable(call.request, completion)
        cost = Cost() if completion.is_free else price(call.model, call.character.settings.budget, usage)
        trace = {
            **call.about,
            "character": call.character.id,
            "at": at,
            "model": call.model.name,
            "messages": call.request.messages,
            "answer": self._clean(printable(completion.text)),
            "problem": completion.problem,
            "prompt_tokens": usage.prompt_tokens,
            "answer_tokens": usage.answer_tokens,
            "cached_tokens": usage.cached_tokens,
            "dollars": cost.dollars,
            "seconds": seconds,
        }

        def settle(tx: Tx) -> int:
            spend(tx, call.character, at, cost + -reserved, force=True)
            if call.tally and completion.is_free:
                call.tally.count(tx, -1)
            trace_id = insert_row(tx, traces, trace)
            derive(tx, trace_source(trace_id), call.sources)
            return trace_id

        return await self._database.write(settle, scope=[call.character.id])
