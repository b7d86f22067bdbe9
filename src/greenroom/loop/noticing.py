"""Reads a character's sources when they are due, and files what they yield."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sqlalchemy import bindparam, select

from greenroom.character.actor import Actor, Channel
from greenroom.core.action import Action, Change, Draft, State
from greenroom.core.clock import NEVER
from greenroom.core.errors import AccountProblem, ServiceError
from greenroom.core.observation import Cursor, Findings, Kind, Observation, Source
from greenroom.loop.admission import admitted, storable_key
from greenroom.loop.errands import Errands, waiting_for
from greenroom.loop.feature import Engine
from greenroom.loop.inbox import Inbox, unseen
from greenroom.loop.liveliness import next_wait, stir
from greenroom.loop.offers import Offers, joined_by_others
from greenroom.loop.ranking.shortlist import shortlist
from greenroom.outbox.bugs import InternalError, guarded
from greenroom.store.database import Tx, change_row, upsert
from greenroom.store.leases import Lease, think_unit, wake
from greenroom.store.tables.loop import sources

_STATES = select(sources.c.name, sources.c.cursor, sources.c.due_at, sources.c.problem).where(
    sources.c.owner == bindparam("owner")
)
_UNREAD: Sequence[Any] = ({}, 0.0, None)


@dataclass(frozen=True)
class Watch:
    """A source, with how far it has been read."""

    channel: Channel
    source: Source
    owner: str
    cursor: Cursor
    due_at: float
    problem: str | None

    @property
    def is_polled(self) -> bool:
        return self.source.every is not None or self.source.kind is Kind.POST

    @property
    def service(self) -> str:
        """What has to wait when a read of it hangs. A feature's sources have no server in common."""
        return self.channel.name if self.channel.external else self.key["name"]

    @property
    def key(self) -> dict[str, str]:
        return {"owner": self.owner, "name": f"{self.channel.name}/{self.source.name}"}

    def save(self, tx: Tx, due_at: float, cursor: Cursor | None = None, problem: str | None = None) -> None:
        values = {"cursor": dict(self.cursor if cursor is None else cursor), "due_at": due_at, "problem": problem}
        upsert(tx, sources, self.key, values)

    def bring_forward(self, tx: Tx, at: float) -> bool:
        """Returns whether that moved it. A wait after a failure is kept."""
        return self.due_at > at and not self.problem and change_row(tx, sources, self.key, {"due_at": at})


def watches(tx: Tx, actor: Actor) -> list[Watch]:
    watched = [
        (channel, source, channel.account if source.shared else actor.id)
        for channel in actor.channels.values()
        for source in channel.connection.sources
        if source.kind is not Kind.POST or actor.character.settings.posting.enabled
    ]
    states = {
        (owner, name): state
        for owner in {owner for _, _, owner in watched}
        for name, *state in tx.execute(_STATES, {"owner": owner}).all()
    }
    return [
        Watch(channel, source, owner, *states.get((owner, f"{channel.name}/{source.name}"), _UNREAD))
        for channel, source, owner in watched
    ]


class ReplyTimer:
    """Brings an account's sources back to their full pace when it publishes a text."""

    def hear(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if change is not State.PUBLISHED or not action.content:
            return
        for watch in watches(tx, actor):
            if watch.channel.account == action.account and watch.source.every and watch.source.slowest:
                stir(tx, watch.channel.account, action.updated_at)
                if watch.bring_forward(tx, soon := action.updated_at + watch.source.every):
                    wake(tx, think_unit(actor.id), soon)


@dataclass(frozen=True)
class Noticing:
    engine: Engine
    actor: Actor
    lease: Lease

    async def poll(self, watch: Watch) -> None:
        """Reads a source that has its own interval."""
        interval = watch.source.every or self.actor.character.settings.posting.retry_seconds
        if (findings := await self._read(watch, interval)) is None:
            return

        def file(tx: Tx) -> None:
            for recipient in {observation.recipient or self.actor.id for observation in findings.observations}:
                found = [each for each in findings.observations if (each.recipient or self.actor.id) == recipient]
                actor = self.engine.cast.get(recipient, self.actor)
                Inbox(self.engine.journal, actor).add(tx, watch.channel.name, found)
            for subject in () if self.engine.dry_run else findings.proposals:
                draft = Draft(tool=subject.tools[0], subject=subject, label=subject.label, summary=subject.heading)
                self.engine.journal.propose(tx, self.actor, draft)
            now, has_news = self.engine.clock.now(), bool(findings.observations)
            wait = next_wait(tx, watch.channel.account, watch.source, now, has_news=has_news) or interval
            watch.save(tx, now + (wait if findings.again_in is None else findings.again_in), findings.cursor)

        await self.lease.within(watch.owner).write(file)

    async def seek(self, due: list[Watch], errands: Errands) -> None:
        """Reads the sources that open a session. Their finds are ranked together, but for those that come late."""
        in_time: list[tuple[Watch, Findings]] = []
        is_late = False

        async def read(watch: Watch) -> None:
            if (findings := await self._read(watch, 0)) is None:
                return
            if is_late:
                await self._keep_best([(watch, findings)])
            else:
                in_time.append((watch, findings))

        for watch in due:
            await errands.run(partial(read, watch), watch.service)
        is_late = True
        if in_time:
            await self._keep_best(in_time)

    async def _keep_best(self, read: Sequence[tuple[Watch, Findings]]) -> None:
        channels = {each.key: watch.channel.name for watch, findings in read for each in findings.observations}
        found = {each.key: each for _, findings in read for each in findings.observations}

        def worth_ranking(tx: Tx) -> list[Observation]:
            taken = joined_by_others(tx, self.actor.id, {each.thread for each in found.values()})
            return [each for each in found.values() if each.kind is not Kind.FIND or each.thread not in taken]

        fresh = await self.engine.database.glance(worth_ranking) if found else []
        finds: list[Observation] = []
        kept: list[Observation] = []
        for observation in fresh:
            (finds if observation.kind is Kind.FIND and not observation.skip else kept).append(observation)
        kept += await self._shortlist(finds)

        def file(tx: Tx) -> None:
            for watch, findings in read:
                mine = [observation for observation in kept if channels[observation.key] == watch.channel.name]
                Inbox(self.engine.journal, self.actor).add(tx, watch.channel.name, mine)
                watch.save(tx, self.engine.clock.now() + (findings.again_in or 0), findings.cursor)

        await self.lease.write(file)

    async def _shortlist(self, finds: list[Observation]) -> list[Observation]:
        """If ranking fails, each find is tried alone, so that the one at fault can be left out."""
        ranked = await self._rank(finds)
        if isinstance(ranked, list):
            return ranked
        alone = [(find, await self._rank([find])) for find in finds]
        faulty = [find.but(skip=f"it cannot be ranked: {how}") for find, how in alone if isinstance(how, InternalError)]
        rest = await self._rank([find for find, how in alone if isinstance(how, list)])
        return [*faulty, *(rest if isinstance(rest, list) else ())]

    async def _rank(self, finds: list[Observation]) -> list[Observation] | InternalError:
        try:
            return await guarded(shortlist(self.engine, self.actor, finds))
        except InternalError as error:
            return error

    async def _admit_new(self, found: Sequence[Observation]) -> list[Observation]:
        """Leaves out what this character has met, since screening costs far more than looking."""
        mine = {storable_key(each) for each in found if each.recipient in (None, self.actor.id)}
        met = mine - await self.engine.database.glance(lambda tx: unseen(tx, self.actor.id, mine)) if mine else mine
        return [admitted(each) for each in found if each.recipient or storable_key(each) not in met]

    async def _read(self, watch: Watch, interval: float) -> Findings | None:
        engine, source = self.engine, watch.source
        if (tool := source.tool) and await engine.database.glance(
            lambda tx: Offers(engine, self.actor, tx).obstacle(tool, source.kind)
        ):
            await self.lease.write(lambda tx: watch.save(tx, engine.clock.now() + interval))
            return None
        try:
            with waiting_for():
                findings = await guarded(source.read(watch.cursor))
            return replace(findings, observations=await self._admit_new(findings.observations))
        except ServiceError as error:
            await self.lease.write(self._note_failure, watch, error, interval)
            return None

    def _note_failure(self, tx: Tx, watch: Watch, error: ServiceError, interval: float) -> None:
        if isinstance(error, AccountProblem):
            self.engine.monitor.note_failure(tx, watch.channel.account, error)
            return
        wait = max(interval, error.retry_after)
        problem = self.engine.journal.clean(f"{watch.channel.name} {watch.source.name} could not be read: {error}")
        watch.save(tx, min(self.engine.clock.now() + wait, NEVER), problem=problem)
