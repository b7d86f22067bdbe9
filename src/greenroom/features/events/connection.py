"""A character's sources of events: its feeds, and its look at what is due."""

from functools import partial

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.errors import NotSent
from greenroom.core.http import host_of
from greenroom.core.integration import Connection
from greenroom.core.observation import Cursor, Findings, Kind, Observation, Source
from greenroom.core.saved import PostRefs
from greenroom.features.events.news import FeedReader
from greenroom.features.events.reacting import Reaction
from greenroom.features.events.records import close_event, due_events, next_event_at
from greenroom.features.events.settings import EventSettings
from greenroom.features.events.stories.files import StorylineFiles
from greenroom.features.events.stories.telling import Telling
from greenroom.features.events.timetable import ANNOUNCED, FEEDS, TIMETABLE, Draws
from greenroom.features.events.turns import Turns
from greenroom.loop.feature import Engine
from greenroom.loop.posting import slots
from greenroom.store.database import Tx

# An injection, or a change to an event's post, brings the next look forward. These cover one that lands while a look
# is being saved.
_SECOND_LOOK = 2.0
_WHILE_OWING = 5 * MINUTE
_LONGEST_WAIT = HOUR
_ANNOUNCED_EVERY = 15 * MINUTE


class EventsConnection(Connection):
    def __init__(self, engine: Engine, character: Character, files: StorylineFiles) -> None:
        self._engine = engine
        self._character = character
        self._files = files
        settings = character.section(EventSettings)
        self.own_links = [host_of(feed.url) for feed in settings.feeds]
        every = settings.news_every.total_seconds()
        often = every if "news_every" in settings.model_fields_set else _ANNOUNCED_EVERY
        feeds = [
            Source(name, Kind.TASK, partial(self._read_feeds, announced), every=seconds)
            for name, announced, seconds in ((FEEDS, False, every), (ANNOUNCED, True, often))
            if any(feed.announce == announced for feed in settings.feeds)
        ]
        # An event happens once, so a dry run must not use it up.
        self.sources = () if engine.dry_run else [*feeds, Source(TIMETABLE, Kind.TASK, self._look, every=_LONGEST_WAIT)]

    async def _read_feeds(self, announced: bool, cursor: Cursor) -> Findings:
        await FeedReader(self._engine, self._character).read(announced=announced)
        # Here, so that a single run writes about what it has just read.
        if actor := self._engine.cast.get(self._character.id):
            await self._engine.database.write(lambda tx: self._react(tx, actor))
        return Findings()

    async def _look(self, cursor: Cursor) -> Findings:
        return await self._engine.database.write(lambda tx: self._let_happen(tx, cursor), scope=[self._character.id])

    def _let_happen(self, tx: Tx, cursor: Cursor) -> Findings:
        engine, now = self._engine, self._engine.clock.now()
        if not (actor := engine.cast.get(self._character.id)):
            return Findings(again_in=0)
        upcoming = Draws(actor.character, engine.random, len(engine.cast) > 1).advance(tx, cursor, now)
        beats = Telling(engine, self._files, actor, tx).advance()
        latest = now + self._react(tx, actor)
        soonest = min(latest, next_event_at(tx, actor.id) or latest, *upcoming.values(), *beats)
        return Findings(cursor=upcoming, again_in=soonest - now)

    def _react(self, tx: Tx, actor: Actor) -> float:
        """Lets the due events happen, and moves their posts on. Returns how long the next look can wait."""
        engine, now = self._engine, self._engine.clock.now()
        due = due_events(tx, actor.id, now)
        for event in due:
            outcome = Reaction(engine, actor, event, tx).happen()
            close_event(tx, event, now, outcome)
            engine.journal.tell(tx, actor.id, f"{event.caption}: {outcome or 'a post is to be written'}")
        is_owing = Turns(engine, actor, tx).advance()
        return _SECOND_LOOK if due else _WHILE_OWING if is_owing else _LONGEST_WAIT

    async def expand(self, subject: Observation) -> Observation:
        """Puts a prompted post off if another has come since."""
        if PostRefs.of(subject).paced and (
            wait := await self._engine.database.read(lambda tx: self._wait(tx, subject))
        ):
            raise NotSent("the minimum gap between posts", wait)
        return subject

    def _wait(self, tx: Tx, subject: Observation) -> float:
        actor, posting = self._engine.cast.get(self._character.id), self._character.settings.posting
        for slot in slots(self._engine, tx, actor) if actor else ():
            if slot.channel.name == PostRefs.of(subject).paced:
                pending = min(posting.gaps[0], posting.retry_seconds) if slot.is_spoken_for else 0
                return max(slot.earliest - self._engine.clock.now(), pending)
        return 0
