"""Post slots. Gaps count from when a post went out, so neither a slow review nor downtime ends in a burst."""

from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import select

from greenroom.character.actor import Actor, Channel
from greenroom.character.posting import Posting
from greenroom.core.action import IN_FLIGHT, QUEUED, Action, Change, State
from greenroom.core.observation import Kind, Observation, Record
from greenroom.core.saved import PostRefs, Saved
from greenroom.loop.feature import Engine
from greenroom.loop.inbox import Inbox
from greenroom.loop.noticing import Watch, watches
from greenroom.outbox.accounts import get_account
from greenroom.store.database import Tx, unindexed
from greenroom.store.leases import Wake, think_unit, wake
from greenroom.store.tables.outbox import actions
from greenroom.store.values import load, save

_FREE_FAILURES = 2
_MAY_BE_OUT = (State.PUBLISHED, State.UNKNOWN, State.UNVERIFIED)
_FAILURES = Saved[tuple[float, int]]("last post", tuple[float, int], (0, 0))
"""The time of the last post, and how many attempts since have given none."""


class LastPost(Record):
    at: float = 0.0
    action_id: int = 0
    """0 for one that a predecessor made."""
    that_day: int = 0
    """How many posts its day had, itself included."""

    @classmethod
    def load(cls, tx: Tx, character_id: str, network: str) -> "LastPost":
        return load(tx, character_id, _LAST_POST.at(network))

    def save(self, tx: Tx, character_id: str, network: str) -> None:
        save(tx, character_id, _LAST_POST.at(network), self)


_LAST_POST = Saved("last post", LastPost, LastPost())


@dataclass(frozen=True)
class Slot:
    """One character's turn to post on one network. It is read and changed within one transaction."""

    engine: Engine
    actor: Actor
    channel: Channel
    tx: Tx

    @property
    def _posting(self) -> Posting:
        return self.actor.character.settings.posting

    @cached_property
    def _watches(self) -> list[Watch]:
        mine = (watch for watch in watches(self.tx, self.actor) if watch.channel.name == self.channel.name)
        return [watch for watch in mine if watch.source.kind is Kind.POST]

    @property
    def last(self) -> LastPost:
        return LastPost.load(self.tx, self.actor.id, self.channel.name)

    @property
    def opens_at(self) -> float:
        return min((watch.due_at for watch in self._watches), default=0.0)

    @property
    def is_spoken_for(self) -> bool:
        """A post is waiting for approval, or on its way."""
        pending = select(actions.c.id).where(
            actions.c.account == self.channel.account,
            actions.c.state.in_((*QUEUED, *IN_FLIGHT)),
            unindexed(actions.c.character) == self.actor.id,
            unindexed(actions.c.tool) == self.channel.post_tool,
            actions.c.send_at.is_(None),
        )
        return self.tx.execute(pending).first() is not None

    @property
    def earliest(self) -> float:
        """When the minimum gap ends."""
        last = self.last
        return min(last.at + self._posting.gaps[0], self._behind_target(last) or float("inf")) if last.at else 0.0

    def _behind_target(self, last: LastPost) -> float | None:
        """When the daily target next calls for a post."""
        posting = self._posting
        if not posting.daily_target:
            return None
        behind_at = last.at if last.that_day < posting.daily_target else posting.end_of_day(last.at)
        return max(behind_at, last.at + (posting.gaps[0] if posting.min_hours else 0))

    def _following(self, last: LastPost) -> float:
        drawn = self._posting.draw_next(last.at, self.engine.random)
        tool = self.actor.tools.get(self.channel.post_tool or "")
        if not tool or (wanted := self._behind_target(last)) is None:
            return drawn
        quota = get_account(self.tx, self.channel.account).quota(self.tx, self.channel, tool)
        return min(drawn, max(wanted, quota.next_slot(self.engine.clock.now())[0]))

    def _open_at(self, at: float) -> None:
        for watch in self._watches:
            watch.save(self.tx, at)
            wake(self.tx, think_unit(self.actor.id), at)

    def note_draft(self, action: Action) -> None:
        """Closes the slot, and drops the occasions that piled up while no post could be written."""
        self._open_at(self._posting.draw_next(action.created_at, self.engine.random))
        inbox = Inbox(self.engine.journal, self.actor)
        for occasion in inbox.waiting(self.tx, Kind.POST):
            if occasion.channel == self.channel.name:
                inbox.settle(self.tx, occasion.subject.key)

    def note_post(self, action: Action) -> None:
        before, at = self.last, action.updated_at
        same_day = at < self._posting.end_of_day(before.at)
        last = LastPost(at=at, action_id=action.id, that_day=before.that_day + 1 if same_day else 1)
        last.save(self.tx, self.actor.id, self.channel.name)
        self._open_at(self._following(last))

    def note_withdrawal(self, at: float) -> None:
        self._open_at(max(at + self._posting.retry_seconds, self.earliest))

    def keep_closed_until(self, at: float) -> None:
        self._open_at(max(at, self.opens_at))

    def note_failure(self, at: float) -> None:
        """Each attempt that gives no post doubles the wait, or a model that always fails would be asked all day."""
        saved = _FAILURES.at(f"{self.channel.name}/failures")
        posted_at, failures = load(self.tx, self.actor.id, saved)
        failures = failures + 1 if posted_at == self.last.at else 0
        save(self.tx, self.actor.id, saved, (self.last.at, failures))
        if failures > _FREE_FAILURES:
            wait = self._posting.retry_seconds * 2 ** min(failures - _FREE_FAILURES, 20)
            self._open_at(at + min(wait, self._posting.gaps[1]))

    def retime(self) -> None:
        """Draws again if the settings have changed so that the slot lies outside them."""
        last, latest = self.last, self.engine.clock.now() + self._posting.gaps[1]
        if last.at and (self.opens_at < self.earliest or self.opens_at > last.at + self._posting.gaps[1]):
            if not self.is_spoken_for:
                self._open_at(self._following(last))
        elif self.opens_at > latest:
            self._open_at(latest)


def is_paced(subject: Observation) -> bool:
    return subject.kind is Kind.POST or PostRefs.of(subject).paced is not None


def _slot_of(engine: Engine, tx: Tx, actor: Actor, action: Action) -> Slot | None:
    channel = actor.channel_for.get(action.tool)
    is_post = channel and (action.subject.kind is Kind.POST or action.tool == channel.post_tool)
    return Slot(engine, actor, channel, tx) if channel and is_post and action.parent_id is None else None


@dataclass(frozen=True)
class PostTimer:
    """Moves a post slot as its posts are drafted, sent or withdrawn."""

    engine: Engine

    def hear(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if action.subject.kind is Kind.POST and action.state in (State.BLOCKED, State.DROPPED, State.SKIPPED):
            if channel := actor.channel_for.get(action.subject.tools[0]):
                Slot(self.engine, actor, channel, tx).note_failure(action.updated_at)
        elif slot := _slot_of(self.engine, tx, actor, action):
            if change is Change.DRAFTED:
                slot.note_draft(action)
            elif change in _MAY_BE_OUT:
                slot.note_post(action)
            elif change in (State.REJECTED, State.EXPIRED):
                slot.note_withdrawal(action.updated_at)


def too_soon(engine: Engine, tx: Tx, actor: Actor, action: Action) -> Wake | None:
    """Holds an approved post for the minimum gap. A gap that the owner set binds free posts and follow-ups too."""
    if action.send_at:
        return None
    is_bound = actor.character.settings.posting.min_hours and action.subject.kind is not Kind.TASK
    slot = _slot_of(engine, tx, actor, action) if is_bound or is_paced(action.subject) else None
    if slot and (earliest := slot.earliest) > engine.clock.now():
        return Wake(earliest, "the minimum gap between posts", busy=True)
    return None


def slots(engine: Engine, tx: Tx, actor: Actor) -> list[Slot]:
    return [Slot(engine, actor, channel, tx) for channel in actor.channels.values() if channel.post_tool]
