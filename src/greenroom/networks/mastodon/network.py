"""The kit's calls, in Mastodon's terms."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from cachetools import LRUCache

from greenroom.core.errors import NotSent, Refused, Withheld
from greenroom.core.integration import Context, Standing
from greenroom.core.observation import Cursor
from greenroom.core.pictures import PictureFile
from greenroom.core.text import one_line
from greenroom.networks.mastodon import shapes
from greenroom.networks.mastodon.client import Client
from greenroom.networks.mastodon.rules import Terms, rules_for
from greenroom.networks.mastodon.settings import MastodonSettings
from greenroom.networks.mastodon.shapes import Created, Status
from greenroom.social.failures import Absent, before_sending, unless_unsupported
from greenroom.social.mentions import is_overheard
from greenroom.social.network import Found, MentionPage, Post, Target
from greenroom.social.paging import Listed, read_backwards
from greenroom.social.reading import Shape

_FIRST_PAGE, _PAGE, _MOST_PAGES, _MOST_RULES = 15, 40, 10, 50
_OVERHEARD = "its author is talking to somebody else, and the mention was only carried along"
_ME = "/v1/accounts/verify_credentials"


class MastodonNetwork:
    def __init__(self, context: Context[MastodonSettings], client: Client) -> None:
        self._context, self._settings, self._call = context, context.settings, client.call
        self._urls: LRUCache[str, str] = LRUCache(4 * _PAGE)
        self._uploads: LRUCache[tuple[str, int], Created] = LRUCache(_PAGE)
        self.adopt({})

    def adopt(self, terms: Mapping[str, Any]) -> None:
        self.rules = rules_for(Terms.model_validate(terms), self._settings.content_warning, self._url)

    def _url(self, post_id: str) -> str:
        url = self._urls.get(post_id, "")
        return url if re.fullmatch(r"https?://\S{1,500}", url) else f"{self._settings.base_url}/web/statuses/{post_id}"

    async def _terms(self) -> Terms:
        return Terms.model_validate((await self._context.engine.standing()).terms or (await self.me()).terms)

    def _post(self, status: Status, terms: Terms, position: int = 0) -> Post:
        self._urls[status.id] = status.url
        return status.post(terms, position)

    async def _instance(self) -> shapes.Instance:
        for version in ("v2", "v1"):
            with unless_unsupported():
                return await self._call("GET", f"/{version}/instance", shapes.Instance)
        return shapes.Instance()

    async def me(self) -> Standing:
        account = await self._call("GET", _ME, shapes.Account)
        instance = await self._instance()
        terms = instance.terms(account.id, self._settings.base_url)
        listed = [one_line(f"{rule.text} {rule.hint}", 600) for rule in instance.rules[:_MOST_RULES]]
        where = "Its rules follow." if listed else "It lists no rules, so ask its administrator."
        notices = (
            f"{terms.domain} allows {terms.max_characters:,} characters. Some servers ban AI accounts. {where}",
            *(f"rule {number}: {rule}" for number, rule in enumerate(listed, 1)),
        )
        me = account.person(terms.domain).id
        return Standing(handle=me, remote_id=me, url=account.url, terms=terms.model_dump(), notices=notices)

    async def mentions(self, cursor: Cursor) -> MentionPage:
        """Backwards, and filtered here too, since some servers ignore `min_id`, `since_id` and `types`."""
        return await read_backwards(self._context, cursor, self._notifications, self.rules.mentions_listed)

    async def _notifications(self, below: str | None) -> Listed:
        query = {"types[]": "mention", "include_filtered": "true", "limit": str(_PAGE if below else _FIRST_PAGE)}
        query |= {"max_id": below} if below else {}
        page = (await self._call("GET", "/v1/notifications", shapes.Notifications, params=query)).root
        terms = await self._terms()
        self._urls.update({each.status.id: each.status.url for each in page if each.status})
        posts = [each.post(terms) for each in page]
        return Listed(posts, {post.id for post in posts if post.author.id}, page[-1].id if page else None)

    async def _status(self, post_id: str) -> Status | None:
        with suppress(Absent):
            return await self._call("GET", f"/v1/statuses/{post_id}", Status)
        return None

    async def _thread(self, post_id: str) -> shapes.Thread:
        with suppress(Absent):
            return await self._call("GET", f"/v1/statuses/{post_id}/context", shapes.Thread)
        return shapes.Thread()

    async def look_up(self, ids: Collection[str], *, with_authors: bool = False) -> Found:
        terms, found = await self._terms(), {each: await self._status(each) for each in ids}
        return Found([self._post(each, terms) for each in found.values() if each], [e for e in ids if not found[e]])

    async def ancestors(self, post: Target) -> Sequence[Post] | None:
        if not (status := await self._status(post.post_id)):
            return None
        above = (await self._thread(status.id)).ancestors if status.in_reply_to_id else []
        terms, by_id, chain = await self._terms(), {each.id: each for each in above}, [status]
        while parent := by_id.pop(chain[-1].in_reply_to_id or "", None):
            chain.append(parent)
        said, *earlier = (self._post(each, terms, -index) for index, each in enumerate(chain))
        if is_overheard(self.rules, said, earlier, (await self._context.engine.standing()).remote_id):
            raise Refused(_OVERHEARD)
        return earlier

    async def _upload(self, picture: PictureFile, place: tuple[str, int]) -> str:
        """What was uploaded is kept for the next try, so that a slow line or server gets there in the end."""
        if not (media := self._uploads.pop(place, None)):
            file = (picture.media_type.replace("/", "."), picture.data, picture.media_type)
            form = {"description": picture.alt}
            media = await self._call("POST", "/v2/media", Created, files={"file": file}, data=form)
        elif not media.url:
            media = await self._call("GET", f"/v1/media/{media.id}", Created)
        self._uploads[place] = media
        if not media.url:
            raise NotSent("the server is still processing its picture", retry_after=2)
        return media.id

    async def _reply(self, text: str, target: Target, terms: Terms) -> dict[str, Any]:
        """A reply inherits nothing, and some servers publish one to a missing post as a post of its own."""
        if not (parent := await self._status(target.post_id)):
            raise Withheld("the post that it answers has been deleted, or is hidden from the account")
        # Not `private`, which would reach the account's own followers.
        visibility = "direct" if parent.is_private or target.is_private else "unlisted"
        fields = {"in_reply_to_id": parent.id, "visibility": visibility, "allowed_mentions": [parent.account.id]}
        if parent.account.id == terms.account_id:
            return fields
        if parent.account.wants_no_bots:
            raise Withheld(shapes.NO_BOTS)
        status = f"@{parent.account.person(terms.domain).handle} {self.rules.without_addressees(text)}"
        return fields | {"status": status, "language": self._settings.language_of(text) or parent.language}

    async def publish(self, text: str, reply_to: Target | None, pictures: Sequence[PictureFile], key: str) -> str:
        settings, warning = self._settings, (reply_to and reply_to.warning) or self._settings.content_warning
        body: dict[str, Any] = {"status": text, "visibility": settings.visibility}
        body |= {"spoiler_text": warning, "sensitive": bool(warning), "language": settings.language_of(text)}
        async with before_sending(settings.timeout_seconds / 2):
            body["media_ids"] = [await self._upload(picture, (key, index)) for index, picture in enumerate(pictures)]
            body |= await self._reply(text, reply_to, await self._terms()) if reply_to else {}
        self._uploads.clear()
        created = await self._call("POST", "/v1/statuses", Created, key, json={k: v for k, v in body.items() if v})
        self._urls[created.id] = created.url
        return created.id

    async def find_sent(self, key: str, text: str, since: float) -> Sequence[Post]:
        """Not by repeating the key, which some servers ignore and the rest forget after an hour."""
        terms, posts, query = await self._terms(), dict[str, Post](), {"limit": str(_PAGE), "exclude_reblogs": "true"}
        for _ in range(_MOST_PAGES):
            page = await self._call("GET", f"/v1/accounts/{terms.account_id}/statuses", shapes.Statuses, params=query)
            new = [self._post(each, terms) for each in page.root if each.id not in posts]
            posts |= {post.id: post for post in new if (post.created_at or since) >= since}
            if not new or new[-1].id not in posts:
                break
            query["max_id"] = new[-1].id
        return [*posts.values()]

    async def answers_to(self, post: Target) -> Sequence[Post]:
        terms, below = await self._terms(), (await self._thread(post.post_id)).descendants
        return [self._post(each, terms) for each in below if each.account.id == terms.account_id]

    async def is_marked_as_bot(self) -> bool:
        return (await self._call("GET", _ME, shapes.Account)).bot

    async def mark_as_bot(self) -> None:
        """As a form, since snac2 ignores a JSON boolean."""
        await self._call("PATCH", "/v1/accounts/update_credentials", Shape, data={"bot": "true"})
        if not await self.is_marked_as_bot():
            raise Refused("the server did not keep the bot flag, so set it in the profile's own settings")

    async def delete(self, post_id: str) -> None:
        try:
            await self._call("DELETE", f"/v1/statuses/{post_id}", Shape)
        except Absent:
            if await self._status(post_id):
                raise Refused("this server deletes nothing through its API, so delete it on its own pages") from None
