"""One step: show the model one subject, check what it writes, and record what comes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from greenroom.character.actor import Actor
from greenroom.core.action import Draft, State
from greenroom.core.clock import MINUTE
from greenroom.core.errors import AccountProblem, NotSent, Refused, ServiceError
from greenroom.core.observation import Kind, Observation
from greenroom.core.tool import PASS
from greenroom.gate.screen import screened
from greenroom.loop.agenda import Item
from greenroom.loop.inbox import Inbox
from greenroom.loop.offers import Offer, Offers
from greenroom.loop.prompt import Prompt, admit
from greenroom.loop.screening import screened_by_meaning
from greenroom.loop.sessions import Session, count_step
from greenroom.models.asking import Answer, Question
from greenroom.models.queue import Priority
from greenroom.outbox.journal import Provenance
from greenroom.store.database import Tx
from greenroom.store.leases import Lease

if TYPE_CHECKING:
    from greenroom.loop.runtime import Runtime

DRY_RUN = "dry run: nothing was queued"
Outcome = Callable[[Tx], object]


@dataclass(frozen=True)
class Step:
    runtime: "Runtime"
    actor: Actor
    lease: Lease
    session: Session

    @property
    def _inbox(self) -> Inbox:
        return Inbox(self.runtime.journal, self.actor)

    async def take(self, item: Item) -> None:
        """Raises `ModelDown`, leaving the subject open for later."""
        database = self.runtime.database
        subject = item.subject
        reason = await database.glance(lambda tx: self._ban(tx, item.subject))
        if reason and subject.kind is Kind.FIND:  # nothing is owed to a find, so this is not news
            await self.lease.write(database, lambda tx: self._inbox.settle(tx, item.subject.key))
            return
        if not reason:
            if (expanded := await self._expand(item)) is None:
                return
            subject, reason = expanded, expanded.skip
        offers = [] if reason else await database.glance(lambda tx: Offers(self.runtime, self.actor, tx).on(subject))
        if offers:
            subject = await screened_by_meaning(self.runtime.embedder, subject)
            reason = subject.skip
        is_free = subject.kind is Kind.FREE
        if (offers and reason) or (not offers and not is_free):
            why, provenance = reason or "no tool fits it", Provenance(self.session.id)
            await self.lease.write(database, lambda tx: self._inbox.skip(tx, subject, why, provenance))
            return
        outcome = await self._decide(await self._prompt(subject, offers)) if offers else None

        def finish(tx: Tx) -> None:
            self._inbox.settle(tx, item.subject.key, dry_run=self.runtime.dry_run)
            count_step(tx, self.session, free=is_free)
            if outcome:
                outcome(tx)

        await self.lease.write(database, finish)

    def _ban(self, tx: Tx, subject: Observation) -> str | None:
        if subject.kind is Kind.FREE:
            return None
        return Offers(self.runtime, self.actor, tx).ban(self.actor.tools[subject.tools[0]], subject)

    async def _expand(self, item: Item) -> Observation | None:
        """None when the service cannot be read for now."""
        if not (link := self.actor.links.get(item.link or "")):
            return item.subject
        try:
            return screened(await link.connection.expand(item.subject))
        except Refused as error:
            return item.subject.but(skip=str(error))
        except ServiceError as error:
            failure = error

        def postpone(tx: Tx) -> None:
            if isinstance(failure, AccountProblem):
                self.runtime.keeper.note_failure(tx, link.account, failure)
            now = self.runtime.clock.now()
            if isinstance(failure, NotSent):
                self._inbox.postpone(tx, link.name, now + max(failure.retry_after, 1))
            else:  # it may be this one thread that the service chokes on
                self._inbox.postpone(tx, link.name, now + 15 * MINUTE, item.subject.key)
                self.runtime.journal.tell(
                    tx, self.actor.id, f"{item.subject.url or link.name} could not be read: {failure}"
                )

        await self.lease.write(self.runtime.database, postpone)
        return None

    async def _prompt(self, subject: Observation, offers: Sequence[Offer]) -> Prompt:
        character = self.actor.character
        fragments = await self.runtime.background(self.actor, subject)
        background = admit(fragments, subject, offers, character.settings.sessions.background_tokens)
        for faculty in self.runtime.faculties_of(character):
            character = replace(character, persona=faculty.persona(self.actor, subject, character.persona))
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
        )
        return await self.runtime.models.ask(self.actor.character, question)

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
        for faculty in runtime.faculties_of(actor.character):
            draft = faculty.polish(actor, draft, actor.tools[draft.tool])
        objection = await runtime.database.glance(
            lambda tx: runtime.gate.objection(tx, actor, draft, prompt.instructions)
        )
        if objection and earlier_objection:
            return ends_as(State.BLOCKED, objection)
        if objection:
            await self.lease.write(runtime.database, ends_as(State.BLOCKED, objection))
            return await self._decide(prompt, objection)
        if runtime.dry_run:
            return ends_as(State.SKIPPED, DRY_RUN)
        try:
            return await self._act(draft, provenance)
        except ServiceError as error:
            return ends_as(State.FAILED, str(error))

    async def _act(self, draft: Draft, provenance: Provenance) -> Outcome:
        journal, link = self.runtime.journal, self.actor.link_for[draft.tool]
        if self.actor.tools[draft.tool].uses_outbox:
            drafts = await link.connection.prepare(draft)
            return lambda tx: self._propose(tx, drafts, provenance)
        result = await link.connection.run(draft)

        def done(tx: Tx) -> None:
            stored = journal.clean(result.model_dump(mode="json"))
            journal.record(tx, self.actor, draft, State.DONE, result.summary, provenance, result=stored)
            if result.next:
                self._inbox.add(tx, link.name, [screened(result.next.but(label=result.next.label | draft.label))])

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
