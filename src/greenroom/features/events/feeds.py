"""Reads the RSS and Atom feeds that the owner lists."""

import asyncio
import re
from urllib.parse import urljoin, urlsplit

from greenroom.core.errors import Refused
from greenroom.core.http import Http, host_of, is_confidential
from greenroom.core.text import one_line
from greenroom.features.events.headlines import Headline, read_headlines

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
    """Raises a `ServiceError`."""
    try:
        return await asyncio.to_thread(read_headlines, await _fetch(http, address), _keyless(address))
    except ValueError as error:
        raise Refused("its answer is malformed") from error
