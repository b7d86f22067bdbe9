"""What a character does when an event happens. Each method returns the outcome, in words for the owner."""

from collections.abc import Iterator
from dataclasses import dataclass

from greenroom.character.actor import Actor
from greenroom.core.action import State
from greenroom.core.clock import DAY, MINUTE
from greenroom.core.http import host_of
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Kind, Observation
from greenroom.core.saved import PostRefs
from greenroom.features.backstage.talk import Cue
from greenroom.features.events.records import Event, Origin, take_in
from greenroom.features.events.settings import EventSettings, EventType, Priority
from greenroom.features.events.timetable import EVENTS
from greenroom.loop.feature import Engine
from greenroom.loop.inbox import Inbox, Status
from greenroom.loop.offers import Offers
from greenroom.loop.posting import Slot, slots
from greenroom.outbox.accounts import get_account
from greenroom.store.actions import get_action
from greenroom.store.database import Tx
from greenroom.store.tables.loop import observations

_STALE_AFTER = DAY
_AHEAD_OF_SLOT = 5 * MINUTE
_AS_NEWS = {
    r"(?m)^[^\w\n]*(?:breaking(?: news)?|just in|news ?flash|confirmed) ?[:!—–-]": "it presents a story as news"
}
_REQUESTS = {
    EventType.NEWS: "Write a post with your own view of this. Add no facts to it.",
    EventType.STORY: "Write a post about what this is like for you. It is your own story, so do not report it as news.",
    EventType.MOOD_SHIFT: "Write a post about something that you care about, in this mood.",
}


@dataclass(frozen=True)
class Reaction:
    engine: Engine
    actor: Actor
    event: Event
    tx: Tx

    @property
    def _settings(self) -> EventSettings:
        return self.actor.character.section(EventSettings)

    @property
    def _is_asked_for(self) -> bool:
        return (
            self.event.origin in (Origin.INJECTED, Origin.SCHEDULED) or self.event.priority.rank > Priority.NORMAL.rank
        )

    def happen(self) -> str:
        now = self.engine.clock.now()
        take_in(self.tx, self.actor.character, self.event, now)
        if now - self.event.due_at > _STALE_AFTER:
            return "too late to act on"
        if self.event.type is EventType.INTERACTION:
            return self._interact()
        places = [slot for slot in self._open_slots() if self._wants_post()]
        for slot in places:
            self._prompt(slot, self._occasion(slot))
        return f"prompted a post on {' and '.join(slot.channel.name for slot in places)}" if places else "no post"

    def _open_slots(self) -> list[Slot]:
        """Chance events do not queue up behind one another."""
        mine = (observations.c.character == self.actor.id, observations.c.status == Status.OPEN)
        waiting = observations.select().where(*mine, observations.c.channel == EVENTS)
        if not self.actor.character.settings.posting.enabled:
            return []
        is_behind = not (self._is_asked_for or self._is_pressing) and self.tx.execute(waiting).first()
        return [] if is_behind else slots(self.engine, self.tx, self.actor)

    @property
    def _is_pressing(self) -> bool:
        data = self.event.data
        is_stirring = self._is_asked_for and (data.arousal or 0) > 0.3
        return (
            bool(data.post) or self.event.priority.rank > Priority.NORMAL.rank or data.importance > 0.7 or is_stirring
        )

    def _wants_post(self) -> bool:
        if self.event.data.post is not None:
            return self.event.data.post
        if self.event.priority is Priority.LOW:
            return False
        return self._is_pressing or self.engine.random.random() < self._settings.post_probability

    def _task(self, slot: Slot) -> Observation:
        return Observation(
            key=f"{EVENTS}:{self.event.id}:{slot.channel.name}",
            kind=Kind.TASK,
            tools=(slot.channel.post_tool or "",),
            label=self.event.label,
            refs=PostRefs(paced=slot.channel.name).refs,
            score=self.event.priority.rank,
        )

    def _occasion(self, slot: Slot) -> Observation:
        kind, data = self.event.type, self.event.data
        task = self._task(slot).but(title=data.text, text=data.description, request=_REQUESTS[kind])
        if kind is EventType.NEWS:
            return task.but(heading=f"News from {host_of(data.url)}:", url=data.url)
        if kind is EventType.STORY:
            footer = self._settings.story_label
            return task.but(heading="This has just happened in your story:", footer=footer, forbidden=_AS_NEWS)
        return task

    def _prompt(self, slot: Slot, task: Observation) -> None:
        """A chance event takes the place of the next post, which keeps the owner's gaps and peak hours."""
        usual = 0 if self._is_asked_for or not PostRefs.of(task).paced else slot.opens_at - _AHEAD_OF_SLOT
        ready_at = max(self.engine.clock.now(), usual, slot.earliest if PostRefs.of(task).paced else 0)
        inbox = Inbox(self.engine.journal, self.actor)
        inbox.add(self.tx, EVENTS, [task.but(expires_at=ready_at + _STALE_AFTER)], ready_at)

    def _interact(self) -> str:
        engine, data = self.engine, self.event.data
        others = sorted(engine.cast.keys() - {self.actor.id})
        if not (castmate := engine.cast.get(data.castmate or (engine.random.choice(others) if others else ""))):
            return f"{data.castmate or 'another character'} is not running"
        interests = (*self.actor.character.settings.interests, *castmate.character.settings.interests)
        topic = self.event.topic or engine.random.choice(interests or ("what is on your mind",))
        cue = Cue(self.actor, castmate, f"{self.actor.id}-{self.event.id}")
        if engine.random.random() < self._settings.public_share:
            for slot, opening in self._public_openings(castmate, topic):
                self._prompt(slot, opening)
                return f"turned to {castmate.id} on {slot.channel.name}"
        if not cue.is_allowed:
            return f"there is no way to talk with {castmate.id}"
        cue.open(self.tx, engine.journal, topic)
        return f"turned to {castmate.id} backstage"

    def _public_openings(self, castmate: Actor, topic: str) -> Iterator[tuple[Slot, Observation]]:
        theirs = {slot.channel.name: slot for slot in slots(self.engine, self.tx, castmate)}
        mentioning = {slot.channel.name for slot in self._open_slots()}
        for slot in slots(self.engine, self.tx, self.actor):
            network = slot.channel.name
            if network not in theirs or theirs[network].channel.account == slot.channel.account:
                continue
            may_mention = getattr(self.actor.character.sections[network], "may_mention_castmates", False)
            if comment := self._comment_on(slot, theirs[network]):
                yield slot, comment
            elif may_mention and network in mentioning:
                request = f"Write a post to {castmate.character.name} about {topic}, so that they can answer."
                task = self._task(slot)
                yield slot, task.but(request=request, refs={**task.refs, **PostRefs(mention=castmate.id).refs})

    def _comment_on(self, slot: Slot, theirs: Slot) -> Observation | None:
        """The castmate's last post, where the network lets a character answer a post that it has found."""
        names = (source.tool for source in slot.channel.connection.sources if source.kind is Kind.FIND)
        tools = (self.actor.tools[name] for name in names if name in self.actor.tools and name)
        tool, last = next((tool for tool in tools if tool.text and not tool.boosts), None), theirs.last
        if not (tool and tool.once and last.action_id) or self.engine.clock.now() - last.at > _STALE_AFTER:
            return None
        post, handle = get_action(self.tx, last.action_id), get_account(self.tx, theirs.channel.account).standing.handle
        if post.state is not State.PUBLISHED or not post.remote_id:
            return None
        subject = self._task(slot).but(
            tools=(tool.name,),
            heading=f"Post by {theirs.actor.character.name}:",
            author=handle,
            title=post.title,
            text=post.content,
            url=post.url,
            thread=f"{slot.channel.name}:{post.remote_id}",
            label=FROM_STRANGER,
            refs={tool.once: post.remote_id},
        )
        # Judged as a find, so that the cast does not pile onto one thread.
        return None if Offers(self.engine, self.actor, self.tx).ban(tool, subject.but(kind=Kind.FIND)) else subject
