"""When events come: those that the owner dated or injected, and those that are drawn."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from random import Random

from sqlalchemy import delete, update

from greenroom.character.dates import timestamp
from greenroom.character.model import Character
from greenroom.core.observation import Cursor
from greenroom.features.events.records import EVENTS, MOODS, Event, Origin, add_new_events, events, key_of
from greenroom.features.events.settings import EventSettings, EventType, Happening, Story
from greenroom.store.database import Tx
from greenroom.store.leases import think_unit, wake
from greenroom.store.tables.loop import sources

TIMETABLE = "timetable"
FEEDS = "feeds"
ANNOUNCED = "announced feeds"


def look_by(tx: Tx, character_id: str, at: float, source: str = TIMETABLE) -> None:
    """Brings the character's next look at its events forward."""
    later = (sources.c.owner == character_id, sources.c.name == f"{EVENTS}/{source}", sources.c.due_at > at)
    tx.execute(update(sources).where(*later), {"due_at": at})
    wake(tx, think_unit(character_id), at)


def _story_event(character: Character, story: Story, due_at: float, origin: Origin) -> Event:
    key = key_of(story.text, str(story.at))
    return Event(character.id, key, EventType.STORY, story, origin, due_at, story.priority)


def schedule_stories(tx: Tx, character: Character) -> None:
    """Replaces the dated stories that are still to come with those in the file."""
    mine = (events.c.character == character.id, events.c.origin == Origin.SCHEDULED, events.c.storyline == "")
    tx.execute(delete(events).where(*mine, events.c.happened_at.is_(None)))
    zone = character.settings.posting.time_zone
    dated = [
        _story_event(character, story, timestamp(story.at, zone), Origin.SCHEDULED)
        for story in character.section(EventSettings).stories
        if story.at
    ]
    add_new_events(tx, character.id, dated)


@dataclass(frozen=True)
class Draws:
    """Draws the events that come by chance. Each kind has one next time, so downtime leaves no backlog."""

    character: Character
    random: Random
    has_company: bool

    def _intervals(self) -> Iterator[tuple[EventType, timedelta]]:
        settings = self.character.section(EventSettings)
        if any(not story.at for story in settings.stories):
            yield EventType.STORY, settings.news_every
        if settings.random:
            yield EventType.MOOD_SHIFT, settings.mood_every
        if settings.random and self.has_company:
            yield EventType.INTERACTION, settings.interaction_every

    def advance(self, tx: Tx, cursor: Cursor, now: float) -> dict[str, float]:
        """Stores the events whose time has come, and returns the next time of each kind."""
        upcoming: dict[str, float] = {}
        for kind, interval in self._intervals():
            every, at = interval.total_seconds(), cursor.get(kind)
            if at is not None and at <= now:
                add_new_events(tx, self.character.id, self._candidates(kind, at, now), most=1)
            is_set = at is not None and now < at <= now + 1.5 * every
            upcoming[kind] = at if at and is_set else now + self.random.uniform(0.5, 1.5) * every
        return upcoming

    def _candidates(self, kind: EventType, at: float, now: float) -> list[Event]:
        character = self.character
        if kind is EventType.STORY:
            stories = character.section(EventSettings).stories
            return [_story_event(character, story, now, Origin.DRAWN) for story in stories if not story.at]
        data = self.random.choice(MOODS) if kind is EventType.MOOD_SHIFT else Happening()
        return [Event(character.id, key_of(kind.value, at), kind, data, Origin.DRAWN, now)]
