"""Finds posts worth joining, in every place that lists them."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.errors import RateLimited, Refused, ServiceError, Uncertain
from greenroom.core.observation import Cursor, Findings, Observation, Record, ScoreCard
from greenroom.networks.moltbook.listings import Listings
from greenroom.networks.moltbook.shapes import Post
from greenroom.networks.moltbook.subjects import Targets, post_subject

Read = Callable[[], Awaitable[list[Post]]]
PARTIAL_SOURCES = frozenset({"feed", "search"})
"""These give no spam flag, and a search gives only a snippet."""
_LIVELY_SECONDS = 20 * MINUTE
_SECONDS_A_LISTING = HOUR
"""Beside the new feed, a look reads one more listing for so much time since the last."""


class _Rotation(Record):
    turn: int = 0
    """How many listings have had their turn."""


class Headline(NamedTuple):
    """What browsing needs of a find, at a tenth of the memory. Each character keeps a feed's worth."""

    key: str
    post_id: str
    title: str
    opening: str
    author: str
    place: str
    upvotes: float

    @classmethod
    def of(cls, find: Observation) -> "Headline":
        post_id, upvotes = Targets.of(find).post_id, find.card.signals["upvotes"]
        return cls(find.key, post_id, find.title, find.text[:300], find.author, find.place, upvotes)


class Discovery:
    def __init__(self, listings: Listings) -> None:
        self._listings = listings
        self._context = listings.context
        self._looked_at = 0.0
        self._newest: set[str] | None = None
        self._lively_until = 0.0
        self.latest: Sequence[Headline] | None = None
        """What the last look found."""

    async def finds(self, cursor: Cursor) -> Findings:
        turn, clock = _Rotation.model_validate(cursor).turn, self._context.clock
        me = (await self._context.engine.standing()).handle
        listed: dict[str, list[Post]] = {}
        failures: list[ServiceError] = []
        turns = min(max(round((clock.now() - self._looked_at) / _SECONDS_A_LISTING), 1), len(self._others(0)))
        for source, read in self._reads(range(turn, turn + turns)):
            try:
                listed[source] = await read()
            except (Refused, Uncertain, RateLimited) as failure:
                failures.append(failure)
                continue
            if source == "new" and not self._is_lively([post for post in listed[source] if post.author != me]):
                self._looked_at, self.latest = clock.now(), ()
                return Findings()
        if not listed:
            raise failures[0]
        self._looked_at = clock.now()
        finds = await self._merged(listed, me)
        self.latest = [*map(Headline.of, finds)]
        return Findings(finds, _Rotation(turn=turn + turns).model_dump())

    def _reads(self, turns: range) -> Iterator[tuple[str, Read]]:
        """The new feed, and those of the other listings whose turn it is. They change slowly, and overlap."""
        if "new" in self._context.settings.feeds:
            yield "new", partial(self._listings.feed, "new", self._looked_at)
        count = len(self._others(0))
        for place, lap in sorted((turn % count, turn // count) for turn in turns):
            yield self._others(lap)[place]

    def _others(self, lap: int) -> list[tuple[str, Read]]:
        """Each lap has another submolt and another search."""
        listings, settings = self._listings, self._context.settings
        feed = partial(listings.feed, after=self._looked_at)
        others: list[tuple[str, Read]] = [(sort, partial(feed, sort)) for sort in settings.feeds if sort != "new"]
        if places := settings.special_submolts:
            others.append(("submolt", partial(feed, "new", submolt=places[lap % len(places)])))
        others.append(("feed", listings.personal))
        if settings.search_results and (queries := (*settings.searches, *self._context.profile.interests)):
            others.append(("search", partial(listings.search, queries[lap % len(queries)])))
        return others

    def _is_lively(self, newest: Sequence[Post]) -> bool:
        """Once nothing new appears, what is left has lost to better posts before, and is not worth a model call."""
        now, ids = self._context.clock.now(), {post.id for post in newest}
        if self._newest is None or ids - self._newest:
            self._lively_until = now + _LIVELY_SECONDS
        self._newest = ids
        return now < self._lively_until

    async def _merged(self, listed: Mapping[str, list[Post]], me: str) -> list[Observation]:
        posts: dict[str, Post] = {}
        sources: dict[str, dict[str, None]] = {}
        closed: set[str] = set()
        posted_at: dict[str, float] = {}
        for source, found in listed.items():
            for post in found:
                posts.setdefault(post.id, post)
                sources.setdefault(post.id, {})[source] = None
                posted_at[post.submolt] = max(posted_at.get(post.submolt, 0), post.created_at or 0)
                if post.is_hidden or post.is_locked:
                    closed.add(post.id)
        submolts = await self._listings.submolts() if posts else {}
        now, unwanted = self._context.clock.now(), {me.casefold(), *self._context.settings.blocked_authors} - {""}
        finds = []
        for post in posts.values():
            if post.id in closed or post.author.casefold() in unwanted or not (post.title or post.content):
                continue
            find = post_subject(post)
            signals = dict(find.card.signals)
            if (submolt := submolts.get(post.submolt)) and submolt.subscriber_count is not None:
                signals["subscribers"] = submolt.subscriber_count
            if posted_at[post.submolt]:
                signals["idle_hours"] = max(now - posted_at[post.submolt], 0) / HOUR
            finds.append(find.but(card=ScoreCard(sources=tuple(sources[post.id]), signals=signals)))
        return finds
