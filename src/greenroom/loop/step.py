"""One step: show the model one subject, check what it writes, and record what comes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from greenroom.character.actor import Actor
from greenroom.core.action import Draft, State
from greenroom.core.errors import GreenroomError, Refused, ServiceError
from greenroom.core.observation import Kind, Observation
from greenroom.core.tool import PASS
from greenroom.loop.admission import admitted
from greenroom.loop.hostility import without_hostile_meaning
from greenroom.loop.inbox import Inbox, Item
from greenroom.loop.offers import Offer, Offers
from greenroom.loop.prompt import Prompt, admit
from greenroom.loop.sessions import Session, count_step
from greenroom.loop.setbacks import MOST_TRIES, Setbacks
from greenroom.models.asking import Answer, Question
from greenroom.models.backend import ModelDown
from greenroom.models.queue import Priority
from greenroom.outbox.bugs import InternalError, guarded
from greenroom.outbox.journal import Provenance
from greenroom.store.database import StorageError, Tx
from greenroom.store.leases import Lease

if TYPE_CHECKING:
    from greenroom.loop.runtime import Runtime

DRY_RUN = "dry run: nothing was queued"
Outcome = Callable[[Tx], object]


@dataclass
class Step:
    runtime: "Runtime"
    actor: Actor
    lease: Lease
    session: Session
    item: Item
    _tries: int = field(init=False)
    _asking: str | None = None
    """The service that was asked last, and so is behind a `ServiceError`."""

    def __post_init__(self) -> None:
        self._tries = self.item.tries

    @property
    def _inbox(self) -> Inbox:
        return Inbox(self.runtime.journal, self.actor)

    async def _write(self, work: Outcome) -> None:
        await self.lease.write(self.runtime.database, work)

    async def take(self) -> None:
        """Raises `ModelDown`, leaving the subject open for later. Any other failure costs only this subject."""
        self.runtime.models.of(self.actor.character)  # a fault in the settings is no subject's
        try:
            await guarded(self._write(await guarded(self._outcome())))
        except (ModelDown, StorageError):
            raise
        except GreenroomError as error:
            await self._write(self._setback(error))

    def _setback(self, error: GreenroomError) -> Outcome:
        setbacks, item, service = Setbacks(self.runtime.monitor, self.actor, self.session), self.item, self._asking
        if service and isinstance(error, ServiceError) and not isinstance(error, InternalError):
            return lambda tx: setbacks.unavailable(tx, item, service, error, self._tries)
        return lambda tx: setbacks.failed(tx, item, str(error), max(self._tries, item.tries + 1))

    async def _outcome(self) -> Outcome:
        subject = self.item.subject
        if self._tries >= MOST_TRIES:
            raise GreenroomError("the model's server, or this process, stopped during each")
        if reason := await self.runtime.database.glance(self._ban):
            if subject.kind is Kind.FIND:  # nothing is owed to a find, so this is not news
                return lambda tx: self._inbox.settle(tx, subject.key)
            return self._skipping(subject, reason)
        subject = await self._expand()
        if not (offers := [] if subject.skip else await self._offers(subject)):
            if subject.kind is Kind.FREE:
                return self._finishing(lambda tx: None)
            return self._skipping(subject, subject.skip or "no tool fits it")
        subject = await without_hostile_meaning(self.runtime.embedder, subject)
        if subject.skip:
            return self._skipping(subject, subject.skip)
        return self._finishing(await self._decide(await self._prompt(subject, offers)))

    def _skipping(self, subject: Observation, reason: str) -> Outcome:
        return lambda tx: self._inbox.skip(tx, subject, reason, Provenance(self.session.id))

    def _finishing(self, outcome: Outcome) -> Outcome:
        def finish(tx: Tx) -> None:
            self._inbox.settle(tx, self.item.subject.key, dry_run=self.runtime.dry_run)
            count_step(tx, self.session, free=self.item.subject.kind is Kind.FREE)
            outcome(tx)

        return finish

    def _ban(self, tx: Tx) -> str | None:
        if (subject := self.item.subject).kind is Kind.FREE:
            return None
        return Offers(self.runtime, self.actor, tx).ban(self.actor.tools[subject.tools[0]], subject)

    async def _offers(self, subject: Observation) -> list[Offer]:
        return await self.runtime.database.glance(lambda tx: Offers(self.runtime, self.actor, tx).on(subject))

    async def _expand(self) -> Observation:
        if not (channel := self.actor.channels.get(self.item.channel or "")):
            return self.item.subject
        self._asking = channel.name
        try:
            return admitted(await channel.connection.expand(self.item.subject))
        except Refused as error:
            return self.item.subject.but(skip=str(error))

    async def _prompt(self, subject: Observation, offers: Sequence[Offer]) -> Prompt:
        character = self.actor.character
        fragments = await self.runtime.background(self.actor, subject)
        background = admit(fragments, subject, offers, character.settings.sessions.background_tokens)
        for feature in self.runtime.features_of(character):
            character = replace(character, persona=feature.persona(self.actor, subject, character.persona))
        return Prompt(character, subject, offers, background)

    async def _ask(self, prompt: Prompt, objection: str | None) -> Answer[Draft]:
        question = Question(
            purpose=prompt.subject.kind,
            messages=prompt.messages(objection),
            schema=prompt.schema,
            parse=prompt.parse,
            label=prompt.label,
            max_tokens=prompt.max_tokens,
            priority=Priority.REPLY if prompt.subject.kind is Kind.REPLY else Priority.ROUTINE,
            session_id=self.session.id,
            calls=min(2, MOST_TRIES - self._tries),
            tally=partial(self._inbox.count_tries, self.item.subject.key),
        )
        answer = await self.runtime.models.ask(self.actor.character, question)
        self._tries += answer.calls
        if answer.may_pass:
            raise GreenroomError(answer.problem)
        return answer

    async def _decide(self, prompt: Prompt, earlier_objection: str | None = None) -> Outcome:
        """Asks, and asks once more if the gate objects."""
        runtime, actor = self.runtime, self.actor
        answer = await self._ask(prompt, earlier_objection)
        provenance = Provenance(self.session.id, answer.trace_id, prompt.background)
        draft = answer.value or Draft(tool=PASS.name, subject=prompt.subject, label=prompt.label)

        def ends_as(state: State, reason: str) -> Outcome:
            return lambda tx: runtime.journal.record(tx, actor, draft, state, reason, provenance)

        if answer.problem:
            return ends_as(State.DROPPED, answer.problem)
        if draft.tool == PASS.name:
            return ends_as(State.SKIPPED, "the character passed")
        for feature in runtime.features_of(actor.character):
            draft = feature.polish(actor, draft, actor.tools[draft.tool])
        objection = await runtime.database.glance(
            lambda tx: runtime.gate.objection(tx, actor, draft, prompt.instructions)
        )
        if objection and (earlier_objection or self._tries >= MOST_TRIES):
            return ends_as(State.BLOCKED, objection)
        if objection:
            await self._write(ends_as(State.BLOCKED, objection))
            return await self._decide(prompt, objection)
        if runtime.dry_run:
            return ends_as(State.SKIPPED, DRY_RUN)
        try:
            return await self._act(draft, provenance)
        except ServiceError as error:
            if isinstance(error, Refused) or prompt.subject.kind is Kind.FREE or self._tries >= MOST_TRIES:
                return ends_as(State.FAILED, str(error))
            raise

    async def _act(self, draft: Draft, provenance: Provenance) -> Outcome:
        journal, channel = self.runtime.journal, self.actor.channel_for[draft.tool]
        self._asking = channel.name
        if self.actor.tools[draft.tool].uses_outbox:
            drafts = await channel.connection.prepare(draft)
            return lambda tx: self._propose(tx, drafts, provenance)
        result = await channel.connection.run(draft)
        shown_next = result.next and admitted(result.next.but(label=result.next.label | draft.label))

        def done(tx: Tx) -> None:
            stored = journal.clean(result.model_dump(mode="json"))
            journal.record(tx, self.actor, draft, State.DONE, result.summary, provenance, result=stored)
            if shown_next:
                self._inbox.add(tx, channel.name, [shown_next])

        return done

    def _propose(self, tx: Tx, drafts: Sequence[Draft], provenance: Provenance) -> None:
        runtime, actor = self.runtime, self.actor
        action = runtime.journal.propose(tx, actor, drafts[0], provenance)
        if action.state is not State.WAITING:
            return
        offers = Offers(runtime, actor, tx)
        for companion in drafts[1:]:
            if offers.on(companion.subject.but(tools=(companion.tool,), refs=companion.refs)):
                runtime.journal.propose(tx, actor, companion, replace(provenance, parent_id=action.id, background=()))
