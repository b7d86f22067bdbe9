"""Feeds, search and the list of submolts, as one character reads them."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cachetools import LRUCache

from greenroom.core.clock import HOUR, MINUTE, NEVER
from greenroom.core.errors import RateLimited, Refused, Uncertain
from greenroom.core.integration import Context
from greenroom.networks.moltbook.client import Client
from greenroom.networks.moltbook.failures import NoRoute, Rejected
from greenroom.networks.moltbook.settings import GENERAL, MoltbookSettings
from greenroom.networks.moltbook.shapes import Post, PostPage, SearchPage, Shape, Submolt, SubmoltPage, SubmoltReply

ShapeT = TypeVar("ShapeT", bound=Shape)
FRESH_SECONDS = 5 * MINUTE
_LARGEST_PAGE = 50
_HIGHLIGHT = re.compile("⟦/?HL⟧")


@dataclass
class _Read:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    at: float = -NEVER
    value: Any = None
    refusal: NoRoute | Rejected | None = None


SharedReads = LRUCache[str, _Read]
"""Public reads, made once for all the characters of a process."""


@dataclass(frozen=True)
class Listings:
    """One character's public reads. `after` is when the caller last looked. It is never handed the same copy twice."""

    context: Context[MoltbookSettings]
    client: Client
    shared_reads: SharedReads

    async def _get(self, path: str, shape: type[ShapeT], seconds: float, after: float, **query: str | int) -> ShapeT:
        """A route that the server lacks is not asked for again within the hour."""
        newer_than = max(self.context.clock.now() - seconds, after)
        read = self.shared_reads.setdefault(f"{path} {query}", _Read())
        async with read.lock:
            now = self.context.clock.now()
            if read.refusal and now < read.at + HOUR:
                raise read.refusal.with_traceback(None)
            if read.refusal or read.at <= newer_than:
                try:
                    read.value = await self.client.get(path, shape, **query)
                except (NoRoute, Rejected) as refusal:
                    # Other refusals may concern this one key, and must not silence the rest of the cast.
                    if refusal.status == 404:
                        read.at, read.refusal = now, refusal
                    raise
                read.at, read.refusal = now, None
            value: ShapeT = read.value
            return value

    @property
    def _limit(self) -> int:
        return min(self.context.settings.posts_per_feed, _LARGEST_PAGE)

    async def feed(self, sort: str, after: float = 0.0, **query: str) -> list[Post]:
        return (await self._get("/posts", PostPage, FRESH_SECONDS, after, sort=sort, limit=self._limit, **query)).posts

    async def personal(self) -> list[Post]:
        return (await self.client.get("/feed", PostPage, sort="new", limit=self._limit)).posts

    async def search(self, words: str) -> list[Post]:
        limit = min(self.context.settings.search_results, _LARGEST_PAGE)
        page = await self._get("/search", SearchPage, 15 * MINUTE, 0, q=words[:500], type="posts", limit=limit)
        return [
            hit.model_copy(update={"title": _HIGHLIGHT.sub("", hit.title), "content": _HIGHLIGHT.sub("", hit.content)})
            for hit in page.results
            if hit.type == "post"
        ]

    async def submolts(self) -> Mapping[str, Submolt]:
        """Empty when the list cannot be had. Moltbook lists only the largest."""
        try:
            page = await self._get("/submolts", SubmoltPage, self.context.settings.submolt_cache_seconds, 0)
        except (Refused, Uncertain, RateLimited):
            return {}
        return {submolt.name.lower(): submolt for submolt in page.submolts}

    async def submolt(self, name: str, *, presume: bool = True) -> Submolt | None:
        """None when it does not exist. `presume` settles it where the server cannot tell."""
        listed = await self.submolts()
        if name in listed or name == GENERAL:
            return listed.get(name, Submolt(name=name))
        try:
            if listed:
                return (await self._get(f"/submolts/{name}", SubmoltReply, 6 * HOUR, 0)).submolt
        except (Rejected, Uncertain, RateLimited) as failure:
            if isinstance(failure, Rejected) and failure.status == 404:
                return None
        return Submolt(name=name) if presume else None
