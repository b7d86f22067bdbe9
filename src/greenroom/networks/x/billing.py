"""Reads from X, and counts its charges against the daily cap: reserved before a request, and settled after it."""

from asyncio import CancelledError
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager

from greenroom.core.clock import DAY, iso
from greenroom.core.errors import NotSent, Refused, Uncertain
from greenroom.networks.x.client import Client
from greenroom.networks.x.shapes import Page
from greenroom.social.failures import Declined, OverBudget


def _fields(names: str, *, with_authors: bool) -> dict[str, str]:
    """Under `post.fields`, whatever points at a user or another post is an expansion."""
    plain = f"conversation_id,created_at,public_metrics,note_{names}"
    pointers = f"author_id,in_reply_to_user_id,referenced_{names}s"
    if names == "post":
        return {"post.fields": plain, "expansions": pointers}
    return {"tweet.fields": f"{plain},{pointers}"} | ({"expansions": "author_id"} if with_authors else {})


def _with_pictures(fields: dict[str, str]) -> dict[str, str]:
    expansions = f"{fields['expansions']},attachments.media_keys"
    return fields | {"expansions": expansions, "media.fields": "url,preview_image_url,alt_text"}


class Meter:
    def __init__(self, client: Client) -> None:
        self._client, self._context, self._app = client, client.context, client.app

    async def page(
        self, path: str, query: Mapping[str, object], posts: int, *, with_authors: bool = False, reserved: bool = False
    ) -> Page:
        """`posts` is the most that it can return and that are still to be paid for."""
        names, prices = self._context.settings.field_names, self._context.settings.prices
        post, user = prices.read_post, prices.read_user
        most = posts * (2 * (post + user) if names == "post" else post + user * with_authors)
        fields = _fields(names, with_authors=with_authors)
        query = {**query, **(_with_pictures(fields) if with_authors else fields)}  # only a post that may be answered
        async with self.reading(f"{path} {query}", most, reserved=reserved):
            page = await self._client.call("GET", path, Page, query)
        post_ids = [each.id for each in (*page.data, *page.includes.posts)]
        await self.bill(post_ids, [each.id for each in page.includes.users], unreadable=page.size - len(page.data))
        pictures = self.unbilled("picture", [each.media_key for each in page.includes.media])
        self._app.billed |= pictures
        await self._settle(len(pictures) * prices.picture)
        return page

    async def listing(
        self,
        path: str,
        since: str | float,
        token: str | None,
        size: int,
        *,
        with_authors: bool = False,
        reserved: bool = False,
    ) -> Page:
        """One page, newest first, of the posts after an id or a time."""
        after = {"since_id": since} if isinstance(since, str) else {"start_time": iso(max(int(since), 0))[:19] + "Z"}
        query = {**after, "max_results": size, **({"pagination_token": token} if token else {})}
        return (await self.page(path, query, size, with_authors=with_authors, reserved=reserved)).sound()

    async def require(self, dollars: float) -> None:
        """Raises unless so much could be spent now."""
        async with self.paying(dollars):
            await self._settle(-dollars)

    @asynccontextmanager
    async def paying(self, dollars: float, *, force: bool = False) -> AsyncIterator[None]:
        """X bills no failed request, so only a success or a doubt keeps the charge."""
        if dollars and not await self._context.engine.charge(dollars, force=force):
            raise OverBudget("X")
        try:
            yield
        except (NotSent, Refused, Declined):
            await self._settle(-dollars)
            raise

    @asynccontextmanager
    async def reading(self, request: str, most: float, *, reserved: bool) -> AsyncIterator[None]:
        """Counts `most` for a read whose reply is lost: once a day, as X would bill its items."""
        self._turn_the_day()
        held = most if reserved and request not in self._app.doubted else 0.0
        async with self.paying(held):
            try:
                yield
            except Declined:
                raise
            except (Uncertain, CancelledError):
                if request not in self._app.doubted:
                    self._app.doubted.add(request)
                    await self._settle(most - held)
                raise
        await self._settle(-held)

    async def _settle(self, dollars: float) -> None:
        """Counts what has been billed already, whether or not it fits. A negative sum is a refund."""
        if dollars:
            await self._context.engine.charge(dollars, force=True)

    def _turn_the_day(self) -> None:
        if self._app.billing_day != (today := int(self._context.clock.now() // DAY)):
            self._app.billing_day, self._app.billed, self._app.doubted = today, set(), set()

    def unbilled(self, kind: str, ids: Iterable[str]) -> set[str]:
        self._turn_the_day()
        return {f"{kind}:{each}" for each in ids} - self._app.billed

    async def bill(self, post_ids: Iterable[str], user_ids: Iterable[str], unreadable: int = 0) -> None:
        """Counts what a read returned."""
        posts, users = self.unbilled("post", post_ids), self.unbilled("user", user_ids)
        self._app.billed |= posts | users
        prices = self._context.settings.prices
        await self._settle((len(posts) + unreadable) * prices.read_post + len(users) * prices.read_user)
