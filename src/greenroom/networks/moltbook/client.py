"""Moltbook's API. Every call returns a typed reply or raises a `ServiceError`."""

from collections import deque
from collections.abc import AsyncIterator, Mapping
from typing import Any, TypeVar
from urllib.parse import quote

from greenroom.core.clock import MINUTE, Clock
from greenroom.core.errors import RateLimited
from greenroom.core.http import Http, Reply
from greenroom.networks.moltbook import shapes
from greenroom.networks.moltbook.failures import NoRoute, Rejected, failure_in
from greenroom.networks.moltbook.settings import MoltbookSettings
from greenroom.social.reading import MAX_REPLY_BYTES, pruned

ShapeT = TypeVar("ShapeT", bound=shapes.Shape)
PageT = TypeVar("PageT", bound=shapes.Page)
READS_PER_MINUTE = 60
MAX_PAGES = 10


def parse(reply: Reply, shape: type[ShapeT], *, is_write: bool = False) -> ShapeT:
    reply = pruned(reply)
    if failure := failure_in(reply, is_write=is_write):
        raise failure
    return reply.read_as(shape, "Moltbook")


class Client:
    """One for each key, since Moltbook counts requests by key."""

    def __init__(self, http: Http, clock: Clock, settings: MoltbookSettings, key: str | None) -> None:
        self._http = http
        self._clock = clock
        self._base_url = settings.base_url
        self._seconds = settings.timeout_seconds
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._reads: deque[float] = deque(maxlen=READS_PER_MINUTE)
        self._closed_until = {"read": 0.0, "write": 0.0}

    async def call(self, method: str, path: str, shape: type[ShapeT], *, retry: bool = False, **options: Any) -> ShapeT:
        lane, now = "read" if method == "GET" else "write", self._clock.now()
        opens_at = self._closed_until[lane]
        if lane == "read" and len(self._reads) == READS_PER_MINUTE:
            opens_at = max(opens_at, self._reads[0] + MINUTE)
        # Answers to challenges have an allowance of their own.
        if now < opens_at and path != "/verify":
            raise RateLimited(f"Moltbook's limit on {lane}s", opens_at - now)
        if lane == "read":
            self._reads.append(now)
        reply = await self._http.request(
            method,
            self._base_url + path,
            headers=self._headers,
            seconds=self._seconds,
            max_bytes=MAX_REPLY_BYTES,
            **options,
        )
        reset = reply.headers.get("x-ratelimit-reset", "")
        if reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            self._closed_until[lane] = min(float(reset), now + MINUTE)
        if reply.status >= 500 and retry:  # one stray error must not cost a whole session
            return await self.call(method, path, shape, **options)
        try:
            return parse(reply, shape, is_write=lane == "write")
        except RateLimited as limit:
            if lane == "read":
                self._closed_until[lane] = now + limit.retry_after
            raise

    async def get(self, path: str, shape: type[ShapeT], **query: str | int) -> ShapeT:
        return await self.call("GET", path, shape, retry=True, params=query)

    async def pages(
        self, path: str, shape: type[PageT], most: int = MAX_PAGES, /, **query: str | int
    ) -> AsyncIterator[PageT]:
        for _ in range(most):
            page = await self.get(path, shape, **query)
            yield page
            if not page.has_more or not page.next_cursor or page.next_cursor == query.get("cursor"):
                return
            query["cursor"] = page.next_cursor

    async def register(self, name: str, description: str) -> shapes.Registered:
        body = {"name": name, "description": description}
        return await self.call("POST", "/agents/register", shapes.Registered, json=body)

    async def claim_status(self) -> str | None:
        """None where the server does not say."""
        try:
            return (await self.get("/agents/status", shapes.ClaimStatus)).status
        except (NoRoute, Rejected):
            return None

    async def activity(self) -> list[shapes.Activity]:
        return (await self.get("/home", shapes.Home)).activity_on_your_posts

    async def me(self) -> shapes.Agent:
        return (await self.get("/agents/me", shapes.AgentReply)).agent

    async def profile(self, name: str) -> shapes.AgentReply:
        return await self.get("/agents/profile", shapes.AgentReply, name=name)

    async def posts(self, **query: str | int) -> list[shapes.Post]:
        return (await self.get("/posts", shapes.PostPage, **query)).posts

    async def submolt(self, name: str) -> shapes.Submolt:
        return (await self.get(f"/submolts/{name}", shapes.SubmoltReply)).submolt

    async def post(self, post_id: str) -> shapes.Post:
        return (await self.get(f"/posts/{post_id}", shapes.PostReply)).post

    async def thread(self, post_id: str, pages: int = MAX_PAGES) -> AsyncIterator[tuple[shapes.Comment, ...]]:
        """For each comment, newest root first, the chain from its root down to it."""
        async for page in self.pages(f"/posts/{post_id}/comments", shapes.CommentPage, pages, sort="new", limit=100):
            for root in page.comments:
                for path in root.paths():
                    yield path

    async def comments_by(self, name: str) -> list[shapes.Comment]:
        return (await self.get(f"/agents/{quote(name, safe='')}/comments", shapes.CommentPage, limit=50)).comments

    async def create(self, path: str, body: Mapping[str, Any]) -> shapes.Created:
        # Moltbook refuses a null where it expects a string.
        return await self.call("POST", path, shapes.Created, json={k: v for k, v in body.items() if v is not None})

    async def act(self, path: str, method: str = "POST") -> shapes.Acknowledgement:
        return await self.call(method, path, shapes.Acknowledgement)

    async def verify(self, code: str, answer: str) -> None:
        await self.call("POST", "/verify", shapes.Acknowledgement, json={"verification_code": code, "answer": answer})
