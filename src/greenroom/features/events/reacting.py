"""What a character does when an event happens. Each method returns the outcome, in words for the owner."""

from collections.abc import Iterator
from dataclasses import dataclass

from greenroom.character.actor import Actor
from greenroom.core.action import State
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Kind, Observation
from greenroom.core.saved import PostRefs
from greenroom.features.backstage.talk import Cue
from greenroom.features.events.posts import EventPost, EventRefs, event_posts, owe_post
from greenroom.features.events.records import EVENTS, STALE_AFTER, Event, take_in
from greenroom.features.events.settings import EventSettings, EventType, Priority
from greenroom.features.events.turns import ready_time
from greenroom.loop.feature import Engine
from greenroom.loop.inbox import Inbox, Status
from greenroom.loop.offers import Offers
from greenroom.loop.posting import Slot, slots
from greenroom.outbox.accounts import get_account
from greenroom.store.actions import get_action
from greenroom.store.database import Tx
from greenroom.store.tables.loop import observations


@dataclass(frozen=True)
class Reaction:
    engine: Engine
    actor: Actor
    event: Event
    tx: Tx

    @property
    def _settings(self) -> EventSettings:
        return self.actor.character.section(EventSettings)

    def happen(self) -> str:
        """Returns nothing if posts are now owed, since only they can say what came of it."""
        event, now = self.event, self.engine.clock.now()
        take_in(self.tx, self.actor.character, event, now)
        if now - event.due_at > STALE_AFTER and event.type is not EventType.ANNOUNCEMENT:
            return "too late to act on"
        if event.type is EventType.INTERACTION:
            return self._interact()
        if reason := self._why_not():
            return f"no post: {reason}"
        if not (places := [slot for slot in self._slots() if self._is_pressing or self._by_chance()]):
            return f"no post: it was not drawn (`post_probability` is {self._settings.post_probability:g})"
        for slot in places:
            owe_post(self.tx, event, slot.channel.name)
        return ""

    def _by_chance(self) -> bool:
        return self.engine.random.random() < self._settings.post_probability

    def _slots(self) -> list[Slot]:
        every = slots(self.engine, self.tx, self.actor)
        return [slot for slot in every if self.actor.has_tool(slot.channel.post_tool or "")]

    def _why_not(self) -> str | None:
        event = self.event
        if event.data.post is False:
            return "the character only learns of it" if event.storyline else "`post` is false"
        if event.data.post is None and event.priority is Priority.LOW:
            return "its priority is low"
        return self._hindrance() or (None if self._slots() else "the character has nowhere to post")

    def _hindrance(self) -> str | None:
        """Chance events do not queue up behind one another."""
        event = self.event
        if not (
            self.actor.character.settings.posting.enabled or event.type is EventType.ANNOUNCEMENT or event.storyline
        ):
            return "`posting` is turned off"
        if event.is_asked_for or self._is_pressing:
            return None
        mine = (observations.c.character == self.actor.id, observations.c.status == Status.OPEN)
        waiting = observations.select().where(*mine, observations.c.channel == EVENTS)
        unoffered = (event_posts.c.character == self.actor.id, event_posts.c.is_owed, event_posts.c.attempts == 0)
        is_behind = self.tx.execute(waiting).first() or self.tx.execute(event_posts.select().where(*unoffered)).first()
        return "an earlier event's post is still to be written" if is_behind else None

    @property
    def _is_pressing(self) -> bool:
        event, data = self.event, self.event.data
        is_urgent = event.is_promised or event.priority.rank > Priority.NORMAL.rank or data.importance > 0.7
        return bool(data.post) or is_urgent or (event.is_asked_for and (data.arousal or 0) > 0.3)

    def _task(self, slot: Slot) -> Observation:
        return Observation(
            key=EventPost(self.event.id, slot.channel.name, self.actor.id).subject_key,
            kind=Kind.TASK,
            tools=(slot.channel.post_tool or "",),
            label=self.event.label,
            refs=PostRefs(paced=slot.channel.name).refs,
            score=self.event.priority.rank,
        )

    def _prompt(self, slot: Slot, task: Observation) -> None:
        ready_at = ready_time(slot, self.event, is_paced=bool(PostRefs.of(task).paced))
        refs = {**task.refs, **EventRefs(event_id=self.event.id, event_network=slot.channel.name).refs}
        inbox = Inbox(self.engine.journal, self.actor)
        inbox.add(self.tx, EVENTS, [task.but(expires_at=ready_at + STALE_AFTER, refs=refs)], ready_at)
        owe_post(self.tx, self.event, slot.channel.name, attempts=1)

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
                return f"chose to turn to {castmate.id} in public"
        if not cue.is_allowed:
            return f"there is no way to talk with {castmate.id}"
        cue.open(self.tx, engine.journal, topic)
        return f"turned to {castmate.id} backstage"

    def _public_openings(self, castmate: Actor, topic: str) -> Iterator[tuple[Slot, Observation]]:
        theirs = {slot.channel.name: slot for slot in slots(self.engine, self.tx, castmate)}
        mentioning = {slot.channel.name for slot in self._slots() if not self._hindrance()}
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
        if not (tool and tool.once and last.action_id) or self.engine.clock.now() - last.at > STALE_AFTER:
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
