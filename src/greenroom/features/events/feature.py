"""News, stories, mood shifts and prompted interactions."""

from collections.abc import Mapping

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.clock import HOUR, span
from greenroom.core.errors import NotSent
from greenroom.core.http import host_of
from greenroom.core.integration import Connection
from greenroom.core.observation import Cursor, Findings, Kind, Observation, Source
from greenroom.core.saved import PostRefs
from greenroom.features.events.news import gather_news
from greenroom.features.events.reacting import Reaction
from greenroom.features.events.records import close_event, due_events, key_of, next_event_at
from greenroom.features.events.settings import EventSettings
from greenroom.features.events.timetable import EVENTS, FEEDS, TIMETABLE, Draws, look_by, schedule_stories
from greenroom.features.seeding import when_changed
from greenroom.loop.feature import Engine, Feature
from greenroom.loop.posting import slots
from greenroom.store.database import Tx

# An injection brings the next look forward. These two cover one that lands while a look is being saved.
_SECOND_LOOK = 2.0
_LONGEST_WAIT = HOUR


class EventsConnection(Connection):
    def __init__(self, engine: Engine, character: Character) -> None:
        self._engine = engine
        self._character = character
        settings = character.section(EventSettings)
        self.own_links = [host_of(feed) for feed in settings.feeds]
        feeds = [Source(FEEDS, Kind.TASK, self._read_feeds, every=settings.news_every.total_seconds())]
        sources = [*(feeds if settings.feeds else ()), Source(TIMETABLE, Kind.TASK, self._look, every=_LONGEST_WAIT)]
        # An event happens once, so a dry run must not use it up.
        self.sources = () if engine.dry_run else sources

    async def _read_feeds(self, cursor: Cursor) -> Findings:
        await gather_news(self._engine, self._character)
        return Findings()

    async def _look(self, cursor: Cursor) -> Findings:
        return await self._engine.database.write(lambda tx: self._let_happen(tx, cursor))

    def _let_happen(self, tx: Tx, cursor: Cursor) -> Findings:
        engine, now = self._engine, self._engine.clock.now()
        if not (actor := engine.cast.get(self._character.id)):
            return Findings(again_in=0)
        upcoming = Draws(actor.character, engine.random, len(engine.cast) > 1).advance(tx, cursor, now)
        due = due_events(tx, actor.id, now)
        for event in due:
            outcome = Reaction(engine, actor, event, tx).happen()
            close_event(tx, event, now, outcome)
            about = f" “{event.summary}”" if event.summary else ""
            engine.journal.tell(tx, actor.id, f"{event.type.replace('_', ' ')}{about}: {outcome}")
        latest = now + (_SECOND_LOOK if due else _LONGEST_WAIT)
        soonest = min(latest, next_event_at(tx, actor.id) or latest, *upcoming.values())
        return Findings(cursor=upcoming, again_in=soonest - now)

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


class EventsFeature(Feature):
    name = EVENTS
    section = EventSettings

    def connect(self, character: Character) -> Connection:
        settings, now = character.section(EventSettings), self.engine.clock.now()

        def start_over(tx: Tx, before: object) -> None:
            schedule_stories(tx, character)
            for source in (TIMETABLE, FEEDS):
                look_by(tx, character.id, now, source)

        written = settings.model_dump(mode="json", exclude_defaults=True)
        version = written and key_of(written, character.settings.posting.time_zone)
        when_changed(self.engine.database, character.id, EVENTS, version, start_over)
        return EventsConnection(self.engine, character)

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        at = next_event_at(tx, actor.id)
        return {} if at is None else {"next event": f"in {span(at - self.engine.clock.now())}"}
