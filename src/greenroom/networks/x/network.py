"""The kit's calls, in X's terms."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import suppress
from typing import Any

from greenroom.core.clock import HOUR
from greenroom.core.errors import AccountProblem, NotSent, RateLimited, Refused, Unreadable
from greenroom.core.integration import Context, Standing
from greenroom.core.links import find_links
from greenroom.core.observation import Cursor, Record
from greenroom.core.pictures import PictureFile
from greenroom.networks.x.allowance import ANCESTORS, FEWEST, Allowance
from greenroom.networks.x.billing import Meter
from greenroom.networks.x.client import Client
from greenroom.networks.x.rules import MENTIONS_LISTED, RULES
from greenroom.networks.x.settings import XSettings
from greenroom.networks.x.shapes import Created, Deleted, Liked, Me, Uploaded
from greenroom.social.failures import Declined, before_sending
from greenroom.social.network import Found, Heard, MentionPage, Post, Target
from greenroom.social.reading import Shape

_FEW, _MOST_PAGES = 20, 25


class Place(Record):
    """How far the mentions have been read. `since_id` stays fixed until the last page is stored."""

    user_id: str = ""
    start: float = 0.0
    since_id: str | None = None
    token: str | None = None
    newest_id: str | None = None
    count: int = 0


class XNetwork:
    rules = RULES

    def __init__(self, context: Context[XSettings], client: Client) -> None:
        self._context, self._client, self._prices = context, client, context.settings.prices
        self._meter = Meter(client)
        self._allowance = allowance = Allowance(context, self._meter)
        self.afford, self.set_aside, self.release = allowance.afford, allowance.set_aside, allowance.release

    async def me(self) -> Standing:
        async with self._meter.reading(f"me {self._context.profile.id}", self._prices.read_user, reserved=False):
            user = (await self._client.call("GET", "/users/me", Me)).data
        await self._meter.bill((), [user.id])
        return Standing(handle=user.username, remote_id=user.id, url=f"https://x.com/{user.username}/with_replies")

    async def mentions(self, cursor: Cursor) -> MentionPage:
        context, place = self._context, Place.model_validate(cursor)
        if place.user_id != (me := (await context.engine.standing()).remote_id):
            place = Place(user_id=me, start=context.clock.now() - context.settings.first_look_hours * HOUR)
        size = await self._allowance.page_size(is_first=not place.token)
        restart, since = place.but(token=None, newest_id=None, count=0), place.since_id or place.start
        try:
            # A first page is nearly always empty and free, so nothing is reserved for it.
            page = await self._meter.listing(
                f"/users/{me}/mentions", since, place.token, size, with_authors=True, reserved=bool(place.token)
            )
        except Declined as error:
            if not (place.token and error.status == 400):
                raise
            return MentionPage((), restart.model_dump())  # the token is stale; what was filed is not filed twice
        if page.size:
            await self._allowance.note_reading()
        newest_id = max(filter(None, (place.newest_id, page.newest_id)), key=int, default=None)
        place = place.but(token=page.meta.next_token, newest_id=newest_id, count=place.count + page.size)
        if place.token:
            return MentionPage(page.posts, place.model_dump(), has_more=True)
        done = restart.but(since_id=newest_id or place.since_id).model_dump()
        return MentionPage(page.posts, done, overflow_id=newest_id if place.count >= MENTIONS_LISTED else None)

    async def unheard(self, heard: Heard, post: Target) -> AsyncIterator[MentionPage]:
        """Of a flood, only this author's posts are paid for, if X can search."""
        me, place = await self._context.engine.standing(), Place.model_validate(heard.cursor)
        is_flood, may_search, token, newest = heard.has_backlog, bool(post.author_id), None, None
        while True:
            if is_flood and may_search:
                may_search = False
                with suppress(Declined):
                    query = {"query": f"from:{post.author_id} @{me.handle}", "max_results": _FEW}
                    yield MentionPage((await self._meter.page("/tweets/search/recent", query, _FEW)).sound().posts, {})
                    return
            since = place.since_id or post.post_id
            page = await self._meter.listing(f"/users/{me.remote_id}/mentions", since, token, FEWEST)
            newest, token, is_flood = newest or page.newest_id, page.meta.next_token, True
            reached = place.but(since_id=newest).model_dump() if place.since_id and newest else {}
            yield MentionPage(page.posts, reached, has_more=bool(token))
            if not token:
                return

    async def look_up(self, ids: Collection[str], *, with_authors: bool = False) -> Found:
        unpaid, query = len(ids) if with_authors else len(self._meter.unbilled("post", ids)), {"ids": ",".join(ids)}
        page = await self._meter.page("/tweets", query, unpaid, with_authors=with_authors, reserved=True)
        return Found(page.posts, page.gone)

    async def ancestors(self, post: Target) -> Sequence[Post] | None:
        """The thread's first post and the latest few."""
        parent_id = post.parent_id
        found = await self.look_up(sorted(set(filter(None, (post.post_id, post.root_id, parent_id)))))
        if post.post_id in found.gone:
            return None
        posts = {each.id: each for each in found.posts if each.id != post.post_id}
        for _ in range(ANCESTORS - 1):
            parent_id = posts[parent_id].parent_id if parent_id in posts else None
            if parent_id and parent_id not in posts:
                posts |= {each.id: each for each in (await self.look_up([parent_id])).posts}
        return [*posts.values()]

    async def publish(self, text: str, reply_to: Target | None, pictures: Sequence[PictureFile], key: str) -> str:
        # The account's own post, in a thread, comes without an author.
        price = self._prices.reply if reply_to and reply_to.author_id else self._prices.post
        extras: dict[str, Any] = {"reply": {"in_reply_to_tweet_id": reply_to.post_id}} if reply_to else {}
        if pictures:
            await self._meter.require(self._price_of(text, price) + len(pictures) * self._prices.picture)
            async with before_sending(self._context.settings.timeout_seconds):
                extras["media"] = {"media_ids": [await self._upload(picture) for picture in pictures]}
        return await self._create(text, price, extras)

    async def _upload(self, picture: PictureFile) -> str:
        form: dict[str, Any] = {
            "data": {"media_category": "tweet_image"},
            "files": {"media": ("picture", picture.data, picture.media_type)},
        }
        media_id = (await self._client.call("POST", "/media/upload", Uploaded, **form)).id
        async with self._meter.paying(self._prices.picture):
            described = {"id": media_id, "metadata": {"alt_text": {"text": picture.alt}}}
            await self._client.call("POST", "/media/metadata", Shape, body=described)
        return media_id

    async def delete(self, post_id: str) -> None:
        """X is asked for a post that it did not delete, since it has several ways of saying that one is gone."""
        try:
            async with self._meter.paying(self._prices.delete, force=True):
                if not (await self._client.call("DELETE", f"/tweets/{post_id}", Deleted)).deleted:
                    raise NotSent("X did not delete the post")
        except (RateLimited, AccountProblem):
            raise
        except (NotSent, Refused, Unreadable):
            if post_id not in (await self._meter.page("/tweets", {"ids": post_id}, 1)).gone:
                raise

    async def quote(self, text: str, post: Target, key: str) -> str:
        return await self._create(text, self._prices.post, {"quote_tweet_id": post.post_id})

    def _price_of(self, text: str, usual: float) -> float:
        return self._prices.post_with_link if any(find_links(text, any_ending=True)) else usual

    async def _create(self, text: str, price: float, target: dict[str, Any]) -> str:
        async with self._meter.paying(self._price_of(text, price)):
            return (await self._client.call("POST", "/tweets", Created, body={"text": text, **target})).data.id

    async def like(self, post: Target) -> None:
        path = f"/users/{(await self._context.engine.standing()).remote_id}/likes"
        async with self._meter.paying(self._prices.like):
            if not (await self._client.call("POST", path, Liked, body={"tweet_id": post.post_id})).liked:
                raise Refused("X did not record the like")

    async def find_sent(self, key: str, text: str, since: float) -> Sequence[Post]:
        """Reads whatever the budget says, since a lost write must be settled."""
        path, token = f"/users/{(await self._context.engine.standing()).remote_id}/tweets", None
        posts: list[Post] = []
        for _ in range(_MOST_PAGES):
            page = await self._meter.listing(path, since, token, _FEW)
            posts += page.posts
            if not (token := page.meta.next_token):
                break
        return posts
