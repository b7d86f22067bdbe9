"""Puts the posts that events call for on the agenda: in their order, and again if an attempt comes to nothing."""

from collections import Counter
from dataclasses import dataclass

from greenroom.character.actor import Actor
from greenroom.core.action import IN_FLIGHT, QUEUED, Action, State
from greenroom.core.clock import DAY, MINUTE
from greenroom.core.saved import PostRefs
from greenroom.features.events.occasions import occasion
from greenroom.features.events.posts import EventPost, EventRefs, owed_posts
from greenroom.features.events.records import EVENTS, STALE_AFTER, Event, get_event
from greenroom.features.events.settings import EventType
from greenroom.loop.feature import Engine
from greenroom.loop.inbox import Inbox
from greenroom.loop.posting import Slot
from greenroom.outbox.journal import RESTORED_AT
from greenroom.store.database import Tx
from greenroom.store.leases import Wake
from greenroom.store.values import HOME, load

_ATTEMPTS = 3
_ATTEMPTS_WHILE_EXPIRING = 7
_WRITTEN_AHEAD = 10
_UNSENT = (*QUEUED, *IN_FLIGHT)
_CAME_TO_NOTHING = (State.BLOCKED, State.DROPPED, State.SKIPPED, State.EXPIRED)
_AHEAD_OF_SLOT = 5 * MINUTE
_ANNOUNCEMENT_KEEPS = 30 * DAY
_MAY_BE_OUT = "it may have gone out after the restored backup, or this copy of the home, was taken"


def _line(post: EventPost, event: Event) -> object:
    return post.network, (event.type, event.storyline) if event.is_promised else event.id


def _is_on_its_way(action: Action) -> bool:
    """Whether it will go as soon as it can, with no word from the owner."""
    is_owners = (action.state is State.WAITING and action.auto_at is None) or action.send_at
    return action.state in _UNSENT and not is_owners


@dataclass(frozen=True)
class Turns:
    """One character's owed posts. On each network, announcements form one line, and each storyline another."""

    engine: Engine
    actor: Actor
    tx: Tx

    def advance(self) -> bool:
        """Returns whether any was owed. In each line one is written at a time, and a few ahead of those going out."""
        ahead: Counter[object] = Counter()
        owed = owed_posts(self.tx, self.actor.id)
        for post in owed:
            event = get_event(self.tx, post.event_id)
            if post.action and post.action.state in _UNSENT and not post.is_on_agenda:
                ahead[_line(post, event)] += _is_on_its_way(post.action)
            elif ahead[line := _line(post, event)] < _WRITTEN_AHEAD and (post.is_on_agenda or self._serve(post, event)):
                ahead[line] = _WRITTEN_AHEAD
        return bool(owed)

    def hold(self, action: Action) -> Wake | None:
        """Keeps an approved draft behind those before it in its line, unless they wait for the owner."""
        refs = EventRefs.of(action.subject)
        if not refs.event_id or action.send_at or action.progress:
            return None
        event = get_event(self.tx, refs.event_id)
        for post in owed_posts(self.tx, self.actor.id, refs.event_network, before=event.id):
            is_coming = post.is_on_agenda or (post.action and _is_on_its_way(post.action))
            if is_coming and _line(post, get_event(self.tx, post.event_id)) == _line(post, event):
                return Wake(self.engine.clock.now() + MINUTE, f"the post of event {post.event_id} to go first")
        return None

    def _serve(self, post: EventPost, event: Event) -> bool:
        """Puts a post on the agenda, or else closes it. Returns whether it is to be written."""
        action = post.action
        most = _ATTEMPTS if not action or action.state is not State.EXPIRED else _ATTEMPTS_WHILE_EXPIRING
        is_worth_another = action and action.state in _CAME_TO_NOTHING and not action.progress
        is_wanted = not post.attempts or (is_worth_another and event.is_promised and post.attempts < most)
        reason = self._hindrance(post, event) if is_wanted else ""
        if not is_wanted or reason:
            post = post.changed(self.tx, is_owed=False, reason="" if action else reason)
            if not action or action.state is not State.PUBLISHED:
                self.engine.journal.tell(self.tx, self.actor.id, f"{event.caption}: {post.outcome}")
            return False
        self._offer(post.changed(self.tx, attempts=post.attempts + 1), event)
        return True

    def _hindrance(self, post: EventPost, event: Event) -> str:
        channel = self.actor.channels.get(post.network)
        if not (channel and self.actor.has_tool(channel.post_tool or "")):
            return "the character can no longer post there"
        if event.is_promised and event.due_at <= load(self.tx, HOME, RESTORED_AT):
            return _MAY_BE_OUT
        is_late = event.type is not EventType.ANNOUNCEMENT and self.engine.clock.now() - event.due_at > STALE_AFTER
        return "its turn came too late" if is_late else ""

    def _offer(self, post: EventPost, event: Event) -> None:
        slot = Slot(self.engine, self.actor, self.actor.channels[post.network], self.tx)
        task = occasion(self.actor, event, post)
        ready_at = ready_time(slot, event, is_paced=bool(PostRefs.of(task).paced))
        keeps = _ANNOUNCEMENT_KEEPS if event.type is EventType.ANNOUNCEMENT else STALE_AFTER
        Inbox(self.engine.journal, self.actor).add(self.tx, EVENTS, [task.but(expires_at=ready_at + keeps)], ready_at)


def ready_time(slot: Slot, event: Event, *, is_paced: bool) -> float:
    """A chance event takes the place of the next post, which keeps the owner's gaps and peak hours."""
    usual = 0 if event.is_asked_for else slot.opens_at - _AHEAD_OF_SLOT
    return max(slot.engine.clock.now(), max(usual, slot.earliest) if is_paced else 0)
