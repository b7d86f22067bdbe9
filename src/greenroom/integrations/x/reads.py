"""The reads that X offers, each paid for."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from greenroom.core.clock import iso
from greenroom.core.errors import Uncertain
from greenroom.integrations.x.billing import Meter, OverCap
from greenroom.integrations.x.client import Client
from greenroom.integrations.x.shapes import Me, Page, User

MOST_AT_ONCE = 100
_FEWEST = 5


def _time(at: float) -> str:
    return iso(max(int(at), 0)).replace(".000", "")


def _sound(page: Page) -> Page:
    """A page of errors has no token either, so it would pass for the last one."""
    if page.errors and not page.data:
        raise Uncertain("X sent errors in place of the mentions")
    return page


@dataclass(frozen=True)
class Reads:
    client: Client
    meter: Meter

    async def _page(self, path: str, query: Mapping[str, str | int], reserve: float = 0.0) -> Page:
        name = self.client.context.settings.field_names
        fields = f"author_id,conversation_id,created_at,in_reply_to_user_id,public_metrics,referenced_{name}s"
        async with self.meter.paying(reserve):
            page = await self.client.call("GET", path, Page, {**query, f"{name}.fields": fields})
        cost = self.meter.bill((post.id for post in page.data), (user.id for user in page.includes.users))
        await self.meter.settle(cost - reserve)
        return page

    async def me(self) -> User:
        user = (await self.client.call("GET", "/users/me", Me)).data
        await self.meter.settle(self.meter.bill((), [user.id]))
        return user

    async def mentions(self, user_id: str, since_id: str | None, start: float, token: str | None) -> Page:
        """One page, newest first. `start` counts only while there is no `since_id`."""
        query = {"expansions": "author_id"} | ({"since_id": since_id} if since_id else {"start_time": _time(start)})
        read = partial(self._page, f"/users/{user_id}/mentions")
        prices = self.client.context.settings.prices
        each = prices.read_post + prices.read_user
        if await self.meter.is_overdrawn():
            await self.meter.require(_FEWEST * each)  # the owner may have raised the cap since
        if not token:
            # Nearly always empty and free, so nothing is reserved. Its small size bounds the overdraft.
            return _sound(await read({**query, "max_results": _FEWEST}))
        for size in (MOST_AT_ONCE, 20, _FEWEST):
            with suppress(OverCap):
                further: dict[str, str | int] = {**query, "pagination_token": token, "max_results": size}
                return _sound(await read(further, size * each))
        raise OverCap

    async def posts(self, ids: Collection[str]) -> Page:
        return await self._page("/tweets", {"ids": ",".join(ids)}, self.meter.quote(ids))

    async def post_with_author(self, post_id: str) -> Page:
        reserve = self.meter.quote([post_id]) + self.client.context.settings.prices.read_user
        return await self._page("/tweets", {"ids": post_id, "expansions": "author_id"}, reserve)

    async def own_posts(self, user_id: str, start: float, token: str | None) -> Page:
        """Read whatever the budget says, since a lost write must be settled."""
        query: dict[str, str | int] = {"start_time": _time(start), "max_results": MOST_AT_ONCE}
        return await self._page(f"/users/{user_id}/tweets", query | ({"pagination_token": token} if token else {}))
