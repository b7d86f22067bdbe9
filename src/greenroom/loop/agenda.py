"""Orders a session's steps: replies owed, a post, tasks, the best finds, and the character's own time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from greenroom.character.actor import Actor
from greenroom.core.clock import NEVER
from greenroom.core.observation import Kind
from greenroom.loop.errands import Errands
from greenroom.loop.feature import Engine
from greenroom.loop.inbox import Inbox, Item
from greenroom.loop.offers import Offers
from greenroom.loop.sessions import Session
from greenroom.store.database import Tx

URGENT_KINDS = (Kind.REPLY, Kind.POST, Kind.TASK)


def first_usable(engine: Engine, actor: Actor, tx: Tx, kinds: Sequence[Kind], taken: Collection[str]) -> Item | None:
    """Passes over the services and lanes that are `taken`."""
    inbox, offers = Inbox(engine.journal, actor), Offers(engine, actor, tx)
    present = inbox.open_kinds(tx)
    for kind in (kind for kind in kinds if kind in present):
        for item in inbox.waiting(tx, kind):
            if item.channel in taken or item.lane in taken:
                continue
            if offers.on(item.subject) if kind is Kind.FREE else not offers.obstacle(item.subject.tools[0], kind):
                return item
    return None


def next_try_at(engine: Engine, actor: Actor, tx: Tx) -> float:
    """When to come back to urgent subjects that were put off, or that have no room. A slowed poll may be too late."""
    now, present = engine.clock.now(), Inbox(engine.journal, actor).open_kinds(tx)
    if (ready_at := min(present.get(kind, NEVER) for kind in URGENT_KINDS)) > now:
        return ready_at
    sources = (source for channel in actor.channels.values() for source in channel.connection.sources)
    return min((now + source.every for source in sources if source.every and source.slowest), default=NEVER)


@dataclass(frozen=True)
class Agenda:
    engine: Engine
    actor: Actor
    session: Session
    errands: Errands
    under_way: int
    """Steps that wait for a service, which the session has yet to count."""

    @property
    def steps_left(self) -> int:
        return self.actor.character.settings.sessions.steps - self.session.steps - self.under_way

    @property
    def _free_share(self) -> float:
        """What remains of the share of steps that is kept for the character's own time."""
        features, settings = self.engine.features.of(self.actor.character), self.actor.character.settings
        if not (self.session.scheduled and any(feature.takes_free_steps for feature in features)):
            return 0
        return max(settings.sessions.steps * settings.sessions.free_share - self.session.free_steps, 0)

    async def next_item(self) -> Item | None:
        if self.steps_left <= 0:
            return None
        # What a tool has just turned up comes first, while the character still has its purpose in mind.
        kinds, free_share = [Kind.FREE, *URGENT_KINDS], self._free_share
        if self.steps_left > free_share:
            return await self._first([*kinds, Kind.FIND]) or (await self._own_time() if free_share else None)
        # Finds get back whatever the character has no use for.
        return await self._first(kinds) or await self._own_time() or await self._first([Kind.FIND])

    async def _first(self, kinds: Sequence[Kind]) -> Item | None:
        taken = self.errands.taken
        return await self.engine.database.glance(lambda tx: first_usable(self.engine, self.actor, tx, kinds, taken))

    async def _own_time(self) -> Item | None:
        # Its screens show every service, so it waits while any is stuck.
        if self.errands.taken:
            return None
        subject = await self.engine.features.free_subject(self.actor, self.session)
        return Item(subject) if subject else None
