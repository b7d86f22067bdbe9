"""The reads that X offers, each paid for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from greenroom.core.clock import iso
from greenroom.core.errors import Uncertain
from greenroom.networks.x.billing import Meter
from greenroom.networks.x.client import Client
from greenroom.networks.x.shapes import Me, Page, User

MOST_AT_ONCE = 100
FEWEST = 5
_FEW = 20


def _time(at: float) -> str:
    return iso(max(int(at), 0)).replace(".000", "")


def _sound(page: Page) -> Page:
    """A page of errors has no token either, so it would pass for the last one."""
    if page.errors and not page.size:
        raise Uncertain("X sent errors in place of the posts")
    return page


def _fields(names: str, *, with_authors: bool) -> dict[str, str]:
    """Under `post.fields`, whatever points at a user or another post is an expansion."""
    plain = f"conversation_id,created_at,public_metrics,note_{names}"
    pointers = f"author_id,in_reply_to_user_id,referenced_{names}s"
    if names == "post":
        return {"post.fields": plain, "expansions": pointers}
    return {"tweet.fields": f"{plain},{pointers}"} | ({"expansions": "author_id"} if with_authors else {})


@dataclass(frozen=True)
class Reads:
    client: Client
    meter: Meter

    def _most(self, posts: int, *, with_authors: bool) -> float:
        """The most that so many posts can cost, with all that is expanded."""
        settings = self.client.context.settings
        post, user = settings.prices.read_post, settings.prices.read_user
        return posts * (2 * (post + user) if settings.field_names == "post" else post + user * with_authors)

    async def _page(
        self,
        path: str,
        query: Mapping[str, str | int],
        posts: int,
        *,
        with_authors: bool = False,
        reserved: bool = True,
    ) -> Page:
        """`posts` is the most that it can return and that are still to be paid for."""
        settings = self.client.context.settings
        query = {**query, **_fields(settings.field_names, with_authors=with_authors)}
        async with self.meter.reading(
            f"{path} {query}", self._most(posts, with_authors=with_authors), reserved=reserved
        ):
            page = await self.client.call("GET", path, Page, query)
        cost = self.meter.bill(
            (post.id for post in (*page.data, *page.includes.posts)), (user.id for user in page.includes.users)
        )
        await self.meter.settle(cost + (page.size - len(page.data)) * settings.prices.read_post)
        return page

    async def me(self) -> User:
        request = f"me {self.client.context.profile.id}"
        async with self.meter.reading(request, self.client.context.settings.prices.read_user, reserved=False):
            user = (await self.client.call("GET", "/users/me", Me)).data
        await self.meter.settle(self.meter.bill((), [user.id]))
        return user

    async def mentions(
        self, user_id: str, since: str | float, token: str | None, size: int, *, with_authors: bool = True
    ) -> Page:
        """One page, newest first, of those after a post's id or a time."""
        query: dict[str, str | int] = {"since_id": since} if isinstance(since, str) else {"start_time": _time(since)}
        query |= {"max_results": size, **({"pagination_token": token} if token else {})}
        # A first page is nearly always empty and free, so nothing is reserved for it.
        path = f"/users/{user_id}/mentions"
        return _sound(await self._page(path, query, size, with_authors=with_authors, reserved=bool(token)))

    async def mentions_by(self, author_id: str, handle: str) -> Page:
        """One person's latest posts to the account, without paying for anybody else's."""
        query: dict[str, str | int] = {"query": f"from:{author_id} @{handle}", "max_results": _FEW}
        return _sound(await self._page("/tweets/search/recent", query, _FEW, reserved=False))

    async def posts(self, ids: Collection[str], *, with_authors: bool = False) -> Page:
        unpaid = len(ids) if with_authors else self.meter.unpaid(ids)
        return await self._page("/tweets", {"ids": ",".join(ids)}, unpaid, with_authors=with_authors)

    async def own_posts(self, user_id: str, start: float, token: str | None) -> Page:
        """Read whatever the budget says, since a lost write must be settled."""
        query: dict[str, str | int] = {"start_time": _time(start), "max_results": _FEW}
        query |= {"pagination_token": token} if token else {}
        return _sound(await self._page(f"/users/{user_id}/tweets", query, _FEW, reserved=False))
