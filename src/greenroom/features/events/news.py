"""Reads the RSS and Atom feeds that the owner lists, and picks one new item from them."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from pydantic import ValidationError

from greenroom.character.model import Character
from greenroom.core.clock import DAY
from greenroom.core.errors import Refused, ServiceError
from greenroom.core.http import Http, host_of, is_confidential
from greenroom.core.keywords import Keywords
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import one_line
from greenroom.features.events.headlines import Headline, read_headlines
from greenroom.features.events.records import Event, Origin, add_new_events, key_of
from greenroom.features.events.settings import EventSettings, EventType, Happening
from greenroom.features.events.timetable import look_by
from greenroom.features.style.settings import StyleSettings
from greenroom.gate.hostility.screen import without_hostility
from greenroom.loop.feature import Engine
from greenroom.store import activity
from greenroom.store.database import Tx

_FRESH_FOR = 2 * DAY
MAX_FEED_BYTES = 3_000_000
_REDIRECTS = 3
_NAMES_A_KEY = re.compile("key|token|secret|pass|auth|sig", re.IGNORECASE)


def _carries_key(address: str) -> bool:
    parts = urlsplit(address)
    names = (pair.partition("=")[0] for pair in parts.query.split("&"))
    return "@" in parts.netloc or any(map(_NAMES_A_KEY.search, names))


def _keyless(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _is_same_site(one: str, other: str) -> bool:
    first, second = urlsplit(one), urlsplit(other)
    return (host_of(one), first.port) == (host_of(other), second.port) and second.scheme in (first.scheme, "https")


async def _fetch(http: Http, address: str) -> bytes:
    """A feed may move within its own site. Anywhere else is the owner's decision."""
    for _ in range(_REDIRECTS + 1):
        if _carries_key(address) and not is_confidential(address):
            raise Refused("its address holds a key or password, so write it with https:// in `events.feeds`")
        reply = await http.request("GET", address, seconds=15, max_bytes=MAX_FEED_BYTES)
        if reply.status == 200:
            return reply.body
        if not (300 <= reply.status < 400 and "location" in reply.headers):
            raise Refused(f"it answered with status {reply.status}")
        moved = urljoin(address, reply.headers["location"])
        if not _is_same_site(address, moved):
            shown = one_line(_keyless(moved) if _carries_key(moved) else moved, 200)
            raise Refused(f"it has moved to {shown}. If that is right, put it in `events.feeds`")
        address = moved
    raise Refused("it keeps redirecting")


async def read_feed(http: Http, address: str) -> list[Headline]:
    """A feed's headlines. Raises a `ServiceError`."""
    try:
        return await asyncio.to_thread(read_headlines, await _fetch(http, address), _keyless(address))
    except ValueError as error:
        raise Refused("its answer is malformed") from error


def _is_welcome(character: Character, headline: Headline, now: float) -> bool:
    as_read = Observation(key="", kind=Kind.FIND, tools=(), title=headline.title, text=headline.summary)
    avoided = character.section(StyleSettings).avoids(f"{headline.title} {headline.summary}")
    return now - (headline.published_at or now) < _FRESH_FOR and not avoided and not without_hostility(as_read).skip


def _candidates(engine: Engine, character: Character, read: Mapping[str, list[Headline]]) -> list[Event]:
    """The best first."""
    now, candidates = engine.clock.now(), []
    welcome = [(feed, each) for feed, found in read.items() for each in found if _is_welcome(character, each, now)]
    keywords = Keywords(character.settings.interests)
    interest = {each: keywords.points(each.title, each.summary) for _, each in welcome}
    welcome.sort(key=lambda pair: (interest[pair[1]], pair[1].published_at or 0), reverse=True)
    for feed, each in welcome:
        # An item without a link must not bring the feed's own address, which can hold a token, into a post.
        told = {"text": each.title, "description": each.summary, "url": each.url or f"https://{host_of(feed)}"}
        with suppress(ValidationError):
            data = Happening(**engine.journal.clean(told), importance=0.6 if interest[each] else 0.4)
            key = key_of(each.url or each.title)
            candidates.append(Event(character.id, key, EventType.NEWS, data, Origin.FEED, now, label=FROM_STRANGER))
    return candidates


async def gather_news(engine: Engine, character: Character) -> None:
    """Stores the best new item as an event. A failed feed costs only its own items, unless all fail."""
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
        if add_new_events(tx, character.id, candidates, most=1):
            look_by(tx, character.id, engine.clock.now())

    await engine.database.write(file)
