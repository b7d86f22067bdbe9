"""One step: show the model one subject, check what it writes, and record what comes of it."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from greenroom.character.actor import Actor
from greenroom.core.action import Action, Change, Clearance, Draft, State
from greenroom.core.errors import GreenroomError, Refused, ServiceError
from greenroom.core.observation import Kind, Observation
from greenroom.loop.admission import admitted
from greenroom.loop.composing import Composer, Composition
from greenroom.loop.errands import waiting_for
from greenroom.loop.feature import Engine
from greenroom.loop.hostility import without_hostile_meaning
from greenroom.loop.inbox import Inbox, Item, Tries
from greenroom.loop.offers import Offer, Offers
from greenroom.loop.prompting.prompt import Prompt
from greenroom.loop.reviewing.reviewer import doubt_about
from greenroom.loop.sessions import Session, count_step
from greenroom.loop.setbacks import MOST_TRIES, Setbacks
from greenroom.models.backend import ModelDown
from greenroom.outbox.bugs import InternalError, bugs_as_errors
from greenroom.outbox.clearance import record_verdict
from greenroom.outbox.journal import Provenance
from greenroom.store.database import StorageError, Tx
from greenroom.store.leases import Lease

DRY_RUN = "dry run: nothing was queued"
Outcome = Callable[[Tx], object]


@dataclass
class Step:
    """One subject's turn with the model."""

    engine: Engine
    actor: Actor
    lease: Lease
    session: Session
    item: Item
    _composer: Composer = field(init=False)
    _asking: str | None = None
    """The service that was asked last, and so is behind a `ServiceError`."""
    _drafted: Action | None = None

    def __post_init__(self) -> None:
        tally = Tries(self.actor.id, self.item.subject.key)
        self._composer = Composer(
            self.engine, self.actor, self.item.tries, self.session.id, tally, on_blocked=self._record_blocked
        )

    @property
    def _tries(self) -> int:
        return self._composer.tries

    @property
    def _inbox(self) -> Inbox:
        return Inbox(self.engine.journal, self.actor)

    async def take(self) -> None:
        """Expands and screens the subject, builds the prompt, asks the model, and stores what the gate lets through."""
        async with self._confining_failures():
            if await self._ends_unread():
                return
            subject = await self.engine.features.develop(self.actor, await self._expand())
            if offers := await self._offers(subject):
                subject = await without_hostile_meaning(self.engine.embedder, subject)
            if subject.skip or not offers:
                await self._call_off(subject, offers)
                return
            written = await self._composer.compose(subject, offers)
            await self._finish(await self._outcome(written))
            await self._review(written.prompt)

    @asynccontextmanager
    async def _confining_failures(self) -> AsyncIterator[None]:
        """Lets `ModelDown` through, which leaves the subject open. Any other failure costs only this subject."""
        self.engine.models.of(self.actor.character)  # a fault in the settings is no subject's
        try:
            with bugs_as_errors():
                yield
        except (ModelDown, StorageError):
            raise
        except GreenroomError as error:
            await self.lease.write(self._setback(error))

    def _setback(self, error: GreenroomError) -> Outcome:
        setbacks, item, service = Setbacks(self.engine.monitor, self.actor, self.session), self.item, self._asking
        if service and isinstance(error, ServiceError) and not isinstance(error, InternalError):
            return lambda tx: setbacks.unavailable(tx, item, service, error, self._tries)
        return lambda tx: setbacks.failed(tx, item, str(error), max(self._tries, item.tries + 1))

    async def _ends_unread(self) -> bool:
        """Settles a subject that its first tool can never be used on, before anything is fetched for it."""
        subject = self.item.subject
        if self._tries >= MOST_TRIES:
            raise GreenroomError("the model's server, or this process, stopped during each")
        if subject.kind is Kind.FREE:
            return False
        tool = self.actor.tools[subject.tools[0]]
        reason = await self.engine.database.glance(lambda tx: Offers(self.engine, self.actor, tx).ban(tool, subject))
        if reason and subject.kind is Kind.FIND:  # nothing is owed to a find, so this is not news
            await self.lease.write(self._inbox.settle, subject.key)
        elif reason:
            await self._call_off(subject.but(skip=reason), ())
        return bool(reason)

    async def _call_off(self, subject: Observation, offers: Sequence[Offer]) -> None:
        if subject.kind is Kind.FREE and not offers:
            await self._finish(lambda tx: None)
        else:
            reason = subject.skip or "no tool fits it"
            await self.lease.write(self._inbox.skip, subject, reason, Provenance(self.session.id))

    async def _finish(self, outcome: Outcome) -> None:
        def finish(tx: Tx) -> None:
            self._inbox.settle(tx, self.item.subject.key, dry_run=self.engine.dry_run)
            count_step(tx, self.session, free=self.item.subject.kind is Kind.FREE)
            outcome(tx)

        await self.lease.write(finish)

    async def _offers(self, subject: Observation) -> list[Offer]:
        if subject.skip:
            return []
        return await self.engine.database.glance(lambda tx: Offers(self.engine, self.actor, tx).on(subject))

    async def _expand(self) -> Observation:
        if not (channel := self.actor.channels.get(self.item.channel or "")):
            return self.item.subject
        self._asking = channel.name
        try:
            with waiting_for(channel.name):
                return admitted(await channel.connection.expand(self.item.subject))
        except Refused as error:
            return self.item.subject.but(skip=str(error))

    def _provenance(self, written: Composition) -> Provenance:
        return Provenance(self.session.id, written.trace_id, written.prompt.background)

    def _ending(self, written: Composition, state: State, reason: str) -> Outcome:
        journal, provenance = self.engine.journal, self._provenance(written)
        change = Change.PASSED if state is State.SKIPPED else Change.SPOILT
        return lambda tx: journal.record(tx, self.actor, written.draft, state, reason, provenance, change)

    async def _record_blocked(self, written: Composition) -> None:
        await self.lease.write(self._ending(written, State.BLOCKED, written.reason))

    async def _outcome(self, written: Composition) -> Outcome:
        if written.is_opt_out:
            await self.actor.channel_for[written.prompt.offers[0].tool.name].connection.opt_out(written.prompt.subject)
        if written.ending:
            return self._ending(written, written.ending, written.reason)
        if self.engine.dry_run:
            return self._ending(written, State.SKIPPED, DRY_RUN)
        try:
            return await self._act(written.draft, self._provenance(written))
        except ServiceError as error:
            if isinstance(error, Refused) or written.prompt.subject.kind is Kind.FREE or self._tries >= MOST_TRIES:
                return self._ending(written, State.FAILED, str(error))
            raise

    async def _act(self, draft: Draft, provenance: Provenance) -> Outcome:
        journal, channel = self.engine.journal, self.actor.channel_for[draft.tool]
        self._asking = channel.name
        if self.actor.tools[draft.tool].uses_outbox:
            with waiting_for(channel.name):
                drafts = await channel.connection.prepare(draft)
            return lambda tx: self._propose(tx, drafts, provenance)
        with waiting_for(channel.name):
            result = await channel.connection.run(draft)
        shown_next = result.next and admitted(result.next.but(label=result.next.label | draft.label))

        def done(tx: Tx) -> None:
            stored = journal.clean(result.model_dump(mode="json"))
            journal.record(tx, self.actor, draft, State.DONE, result.summary, provenance, Change.RAN, result=stored)
            if shown_next:
                self._inbox.add(tx, channel.name, [shown_next])

        return done

    async def _review(self, prompt: Prompt) -> None:
        """The draft is stored already, so that nothing here can lose it."""
        if (action := self._drafted) and action.clearance is Clearance.PENDING:
            doubt = await doubt_about(self.engine.models, prompt, self.actor.tools[action.tool], action)
            await self.lease.write(lambda tx: record_verdict(tx, self.engine.journal, self.actor, action, doubt))

    def _propose(self, tx: Tx, drafts: Sequence[Draft], provenance: Provenance) -> None:
        engine, actor = self.engine, self.actor
        offers, first = Offers(engine, actor, tx), drafts[0]
        # A castmate may have joined the thread while the model was writing.
        if reason := offers.piling_on(actor.tools[first.tool], first.subject):
            self._drafted = engine.journal.record(tx, actor, first, State.SKIPPED, reason, provenance, Change.PASSED)
            return
        action = self._drafted = engine.journal.propose(tx, actor, first, provenance)
        if action.state is not State.WAITING:
            return
        for companion in drafts[1:]:
            if offers.on(companion.subject.but(tools=(companion.tool,), refs=companion.refs)):
                engine.journal.propose(tx, actor, companion, replace(provenance, parent_id=action.id, background=()))
