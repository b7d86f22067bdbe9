"""Picks one new item from a character's feeds."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from pydantic import ValidationError

from greenroom.character.model import Character
from greenroom.core.clock import DAY
from greenroom.core.errors import Refused, ServiceError
from greenroom.core.http import host_of
from greenroom.core.keywords import Keywords
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Kind, Observation
from greenroom.features.events.feeds import read_feed
from greenroom.features.events.headlines import Headline
from greenroom.features.events.records import Event, Origin, add_event, key_of, known_keys
from greenroom.features.events.settings import EventSettings, EventType, Happening
from greenroom.features.events.timetable import look_by
from greenroom.features.style.settings import StyleSettings
from greenroom.gate.hostility.screen import without_hostility
from greenroom.loop.feature import Engine
from greenroom.store import activity
from greenroom.store.database import Tx

_FRESH_FOR = 2 * DAY


def _is_welcome(character: Character, headline: Headline, now: float) -> bool:
    as_read = Observation(key="", kind=Kind.FIND, tools=(), title=headline.title, text=headline.summary)
    avoided = character.section(StyleSettings).avoids(f"{headline.title} {headline.summary}")
    return now - (headline.published_at or now) < _FRESH_FOR and not avoided and not without_hostility(as_read).skip


def _interest(character: Character, headline: Headline) -> float:
    return Keywords(character.settings.interests).points(headline.title, headline.summary)


def _candidates(engine: Engine, character: Character, read: Mapping[str, list[Headline]]) -> dict[str, Happening]:
    """By key, the best first."""
    now, candidates = engine.clock.now(), {}
    welcome = [(feed, each) for feed, found in read.items() for each in found if _is_welcome(character, each, now)]
    welcome.sort(key=lambda pair: (_interest(character, pair[1]), pair[1].published_at or 0), reverse=True)
    for feed, each in welcome:
        # An item without a link must not bring the feed's own address, which can hold a token, into a post.
        told = {"text": each.title, "description": each.summary, "url": each.url or f"https://{host_of(feed)}"}
        with suppress(ValidationError):
            data = Happening(**engine.journal.clean(told), importance=0.6 if _interest(character, each) else 0.4)
            candidates[key_of(each.url or each.title)] = data
    return candidates


def _file_best(tx: Tx, character: Character, candidates: Mapping[str, Happening], now: float) -> None:
    known = known_keys(tx, character.id, list(candidates))
    if key := next((key for key in candidates if key not in known), None):
        add_event(tx, Event(character.id, key, EventType.NEWS, candidates[key], Origin.FEED, now, label=FROM_STRANGER))
        look_by(tx, character.id, now)


async def gather_news(engine: Engine, character: Character) -> None:
    """One feed's failure costs only its own items. Raises when none can be read."""
    read: dict[str, list[Headline]] = {}
    problems = []

    async def fetch(feed: str) -> None:
        try:
            read[feed] = await read_feed(engine.http, feed)
        except ServiceError as error:
            problems.append(f"the feed at {host_of(feed)}: {error}")

    feeds = character.section(EventSettings).feeds
    await asyncio.gather(*map(fetch, feeds))
    if not read:
        raise Refused("; ".join(sorted(problems)))
    candidates = _candidates(engine, character, {feed: read[feed] for feed in feeds if feed in read})

    def file(tx: Tx) -> None:
        for problem in problems:
            engine.journal.tell(tx, character.id, problem, activity.PROBLEM)
        _file_best(tx, character, candidates, engine.clock.now())

    await engine.database.write(file)
