"""News, announcements, stories, mood shifts and prompted interactions."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import cached_property

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Change, Draft, State
from greenroom.core.clock import span
from greenroom.core.integration import Connection
from greenroom.core.labels import Fragment
from greenroom.core.observation import Kind, Observation
from greenroom.core.tool import Tool
from greenroom.features.events.announcing import keep_following
from greenroom.features.events.connection import EventsConnection
from greenroom.features.events.news import feed_key
from greenroom.features.events.posts import EventRefs, note_action, owed_posts
from greenroom.features.events.records import EVENTS, Origin, get_event, key_of, next_event_at
from greenroom.features.events.settings import EventSettings
from greenroom.features.events.stories.files import StorylineFiles
from greenroom.features.events.stories.overview import storyline_problems
from greenroom.features.events.stories.secrets import Secrets
from greenroom.features.events.stories.telling import Telling
from greenroom.features.events.timetable import ANNOUNCED, FEEDS, TIMETABLE, look_by, schedule_stories
from greenroom.features.events.turns import Turns
from greenroom.features.seeding import when_changed
from greenroom.gate.repair import own_content
from greenroom.loop.feature import Feature
from greenroom.loop.inbox import unseen
from greenroom.loop.noticing import watches
from greenroom.loop.posting import Slot
from greenroom.store import activity
from greenroom.store.database import Tx
from greenroom.store.leases import Wake

_KEPT_CLEAR = "a beat of the story is due within the minimum gap between posts"


class EventsFeature(Feature):
    name = EVENTS
    section = EventSettings

    @cached_property
    def files(self) -> StorylineFiles:
        return StorylineFiles(self.engine.home)

    def connect(self, character: Character) -> Connection:
        settings, now = character.section(EventSettings), self.engine.clock.now()

        def start_over(tx: Tx, before: object) -> None:
            schedule_stories(tx, character)
            keep_following(tx, character.id, [feed_key(feed.url) for feed in settings.feeds if feed.announce])
            for source in (TIMETABLE, FEEDS, ANNOUNCED):
                look_by(tx, character.id, now, source)

        written = settings.model_dump(mode="json", exclude_defaults=True)
        version = written and key_of(written, character.settings.posting.time_zone)
        when_changed(self.engine.database, character.id, EVENTS, version, start_over)
        self.files.refresh()
        storylines = [key_of(name, each.model_dump_json()) for name, each in self.files.of(character.id).items()]
        when_changed(
            self.engine.database, character.id, "storylines", storylines, lambda tx, _: look_by(tx, character.id, now)
        )
        connection = EventsConnection(self.engine, character, self.files)
        with self.engine.database.reading() as tx:
            connection.notices = storyline_problems(tx, self.files)
        return connection

    async def follow_files(self) -> None:
        def take_up(tx: Tx) -> None:
            for problem in storyline_problems(tx, self.files):
                self.engine.journal.tell(tx, "storylines", problem, activity.PROBLEM)
            for character_id in self.engine.cast:
                look_by(tx, character_id, self.engine.clock.now())

        if await asyncio.to_thread(self.files.refresh):
            await self.engine.database.write(take_up)

    async def develop(self, actor: Actor, subject: Observation) -> Observation:
        """Keeps the story's secrets from a step, and the time before a beat clear of other posts."""

        def developed(tx: Tx) -> Observation:
            is_real_post = subject.kind is Kind.POST and not unseen(tx, actor.id, [subject.key])  # and no mere trial
            if is_real_post and self._beat_within_gap(tx, actor):
                return subject.but(skip=_KEPT_CLEAR)
            if self.files.storylines and not EventRefs.of(subject).retells:
                return Secrets.kept_from(tx, actor.id).out_of(subject)
            return subject

        has_story = self.files.storylines or actor.character.section(EventSettings).stories
        return await self.engine.database.glance(developed) if has_story else subject

    def _beat_within_gap(self, tx: Tx, actor: Actor) -> float | None:
        now, unwritten = self.engine.clock.now(), (post for post in owed_posts(tx, actor.id) if post.is_unwritten)
        if any(get_event(tx, post.event_id).origin is Origin.SCHEDULED for post in unwritten):
            return now
        at = Telling(self.engine, self.files, actor, tx).next_post_at()
        return at if at and at - now < actor.character.settings.posting.gaps[0] else None

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        is_told = EventRefs.of(subject).event_id or self.files.of(actor.id)
        return Telling(self.engine, self.files, actor, tx).background(subject) if is_told else ()

    def polish(self, actor: Actor, draft: Draft, tool: Tool) -> Draft:
        """A model may write the link or the label itself, which would then stand twice."""
        footer = draft.subject.footer
        if not (footer and EventRefs.of(draft).event_id and footer in own_content(draft)):
            return draft
        return draft.but(
            arguments={**draft.arguments, "content": f"{own_content(draft).replace(footer, '').strip()} {footer}"}
        )

    def hold(self, tx: Tx, actor: Actor, action: Action) -> Wake | None:
        return Turns(self.engine, actor, tx).hold(action)

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if note_action(tx, action):
            look_by(tx, actor.id, self.engine.clock.now())
        elif action.reason == _KEPT_CLEAR and (at := self._beat_within_gap(tx, actor)):
            slot = Slot(self.engine, actor, actor.channel_for[action.subject.tools[0]], tx)
            slot.keep_closed_until(at + actor.character.settings.posting.retry_seconds)

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        times = (next_event_at(tx, actor.id), Telling(self.engine, self.files, actor, tx).next_post_at())
        at = min(filter(None, times), default=None)
        lines = {} if at is None else {"next event": f"in {span(at - self.engine.clock.now())}"}
        for watch in watches(tx, actor):
            if watch.source.name == ANNOUNCED and (wait := watch.due_at - self.engine.clock.now()) > 0:
                lines[ANNOUNCED] = f"read again in {span(wait)}"
        unwritten = sum(post.is_unwritten for post in owed_posts(tx, actor.id))
        return lines | ({"events' posts to write": str(unwritten)} if unwritten else {})
