"""Reads the RSS and Atom feeds that the owner lists."""

import asyncio
import calendar
import html
import io
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin, urlsplit

from greenroom.core.errors import Refused
from greenroom.core.http import Http, host_of
from greenroom.core.text import one_line, printable
from greenroom.mind.events.settings import MAX_TEXT, web_address

MAX_FEED_BYTES = 3_000_000
_ENTRIES = 50
_REDIRECTS = 3


@dataclass(frozen=True)
class Headline:
    title: str
    summary: str
    url: str
    published_at: float | None


def _is_same_site(one: str, other: str) -> bool:
    first, second = urlsplit(one), urlsplit(other)
    return (host_of(one), first.port) == (host_of(other), second.port) and second.scheme in (first.scheme, "https")


async def _fetch(http: Http, address: str) -> bytes:
    """A feed may move within its own site. Anywhere else is the owner's decision."""
    for _ in range(_REDIRECTS + 1):
        reply = await http.request("GET", address, seconds=15, max_bytes=MAX_FEED_BYTES)
        if reply.status == 200:
            return reply.body
        if not (300 <= reply.status < 400 and "location" in reply.headers):
            raise Refused(f"it answered with status {reply.status}")
        moved = urljoin(address, reply.headers["location"])
        if not _is_same_site(address, moved):
            raise Refused(f"it has moved to {one_line(moved, 200)}. If that is right, put it in `events.feeds`")
        address = moved
    raise Refused("it keeps redirecting")


def _plain(markup: str, length: int) -> str:
    return printable(one_line(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", " ", markup)), length))


def _headline(entry: Any, address: str) -> Headline | None:
    published = entry.get("published_parsed") or entry.get("updated_parsed")
    try:
        url = web_address(urljoin(address, entry.link)) if entry.get("link") else ""
    except ValueError:
        return None
    title, summary = _plain(entry.get("title", ""), 200), _plain(entry.get("summary", ""), 400)
    if not (title or summary) or len(url) > MAX_TEXT:
        return None
    return Headline(title or summary, summary if title else "", url, calendar.timegm(published) if published else None)


def _parse(body: bytes, address: str) -> list[Headline]:
    import feedparser  # type: ignore[import-untyped]

    # Given bytes or a string rather than a stream, it would try them as a path or an address.
    feed = feedparser.parse(io.BytesIO(body), resolve_relative_uris=False)
    if not feed.get("version"):
        raise Refused("it is not an RSS or Atom feed")
    return [headline for entry in feed.entries[:_ENTRIES] if (headline := _headline(entry, address))]


async def read_feed(http: Http, address: str) -> list[Headline]:
    """Raises a `ServiceError`."""
    try:
        return await asyncio.to_thread(_parse, await _fetch(http, address), address)
    except ValueError as error:
        raise Refused("its answer is malformed") from error
