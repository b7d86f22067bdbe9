"""Reads the RSS and Atom feeds that the owner lists, and stores the best new item as news, or each to announce."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from greenroom.character.model import Character
from greenroom.core.clock import DAY
from greenroom.core.errors import Refused, ServiceError
from greenroom.core.http import Http, host_of, is_confidential
from greenroom.core.keywords import Keywords
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Kind, Observation
from greenroom.core.saved import Saved
from greenroom.core.text import ends, one_line
from greenroom.features.events.announcing import to_announce
from greenroom.features.events.headlines import Headline, read_headlines
from greenroom.features.events.novelty import Item, items_of, meet, met_as_events, unmet
from greenroom.features.events.records import Event, Origin, add_new_events, key_of
from greenroom.features.events.settings import MAX_DESCRIPTION, MAX_TEXT, EventSettings, EventType, Happening
from greenroom.features.events.timetable import look_by
from greenroom.features.style.settings import StyleSettings
from greenroom.gate.hostility.screening import without_hostility
from greenroom.loop.feature import Engine
from greenroom.store import activity
from greenroom.store.database import Tx
from greenroom.store.values import load, save

_FRESH_FOR = 2 * DAY
MAX_FEED_BYTES = 3_000_000
_SUMMARY = 400
_IDS_ARE_KEPT = Saved("feed known by ids", bool, False)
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


def feed_key(address: str) -> str:
    """Names a feed, whatever key its address holds today."""
    query = [pair for pair in urlsplit(address).query.split("&") if not _NAMES_A_KEY.search(pair.partition("=")[0])]
    return key_of(_keyless(address).partition("://")[2], sorted(query))


@dataclass(frozen=True)
class FeedReader:
    engine: Engine
    character: Character

    async def read(self, *, announced: bool) -> None:
        """Stores what is new in the feeds of one kind. A failed feed costs only its own items, unless all fail."""
        engine, character_id = self.engine, self.character.id
        read: dict[str, list[Item]] = {}
        problems = []

        async def fetch(feed: str) -> None:
            try:
                read[feed] = items_of(feed_key(feed), await read_feed(engine.http, feed))
            except ServiceError as error:
                problems.append(f"the feed at {host_of(feed)}: {error}")

        listed = self.character.section(EventSettings).feeds
        feeds = [feed.url for feed in listed if announced == any(e.announce for e in listed if e.url == feed.url)]
        await asyncio.gather(*map(fetch, feeds))
        if problems and not read:
            raise Refused("; ".join(sorted(problems)))
        read = {feed: read[feed] for feed in feeds if feed in read}
        best = None if announced else await self._best(read)

        def file(tx: Tx) -> None:
            for problem in problems:
                engine.journal.tell(tx, character_id, problem, activity.PROBLEM)
            if best:
                meet(tx, character_id, [best[0]])
            found = self._announcements(tx, read) if announced else [best[1]] if best else []
            if add_new_events(tx, character_id, found):
                look_by(tx, character_id, engine.clock.now())

        await engine.database.write(file)

    def _event(self, kind: EventType, item: Item, due_at: float, url: str, length: int, importance: float) -> Event:
        told = self.engine.journal.clean({"text": item.headline.title, "description": item.headline.text, "url": url})
        told["topic"] = self.engine.journal.clean(item.headline.feed_title) if kind is EventType.ANNOUNCEMENT else ""
        told["description"], told["url"] = ends(told["description"], length - 10), told["url"][:MAX_TEXT]
        data = Happening(**told, importance=importance)
        return Event(self.character.id, item.keys[0], kind, data, Origin.FEED, due_at, label=FROM_STRANGER)

    def _announcements(self, tx: Tx, read: Mapping[str, list[Item]]) -> list[Event]:
        now = self.engine.clock.now()
        due = [each for feed in read for each in to_announce(tx, self.character.id, feed_key(feed), read[feed], now)]
        due.sort(key=lambda each: each[0].headline.published_at or float("inf"))
        return [
            self._event(EventType.ANNOUNCEMENT, item, at, item.headline.url, MAX_DESCRIPTION, 0.6) for item, at in due
        ]

    async def _best(self, read: Mapping[str, list[Item]]) -> tuple[Item, Event] | None:
        """The fresh item that is closest to the character's interests, and then the newest."""
        now, keywords = self.engine.clock.now(), Keywords(self.character.settings.interests)
        new = await self.engine.database.write(lambda tx: [(f, i) for f in read for i in self._unmet(tx, f, read[f])])
        fresh = [(feed, item) for feed, item in new if now - (item.headline.published_at or now) < _FRESH_FOR]

        def rank(found: tuple[str, Item]) -> tuple[float, float]:
            each = found[1].headline
            return keywords.points(each.title, each.text[:_SUMMARY]), each.published_at or 0

        def choose() -> tuple[Item, Event] | None:
            for feed, item in sorted(fresh, key=rank, reverse=True):
                # An item without a link must not bring the feed's own address, which can hold a token, into a post.
                url, importance = item.headline.url or f"https://{host_of(feed)}", 0.6 if rank((feed, item))[0] else 0.4
                if self._is_welcome((event := self._event(EventType.NEWS, item, now, url, MAX_TEXT, importance)).data):
                    return item, event
            return None

        return await asyncio.to_thread(choose)

    def _unmet(self, tx: Tx, feed: str, items: list[Item]) -> list[Item]:
        character_id, is_known = self.character.id, _IDS_ARE_KEPT.at(feed_key(feed))
        if items and not load(tx, character_id, is_known):
            meet(tx, character_id, met_as_events(tx, character_id, items))
            save(tx, character_id, is_known, True)
        return unmet(tx, character_id, items)

    def _is_welcome(self, data: Happening) -> bool:
        as_read = Observation(key="", kind=Kind.FIND, tools=(), title=data.text, text=data.description)
        avoided = self.character.section(StyleSettings).avoids(f"{data.text} {data.description[:_SUMMARY]}")
        return not avoided and not without_hostility(as_read).skip
