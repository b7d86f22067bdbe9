"""The kit's calls, in Bluesky's terms."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from greenroom.core.clock import MINUTE, iso
from greenroom.core.errors import AccountProblem, NotSent, Refused, Suspended, Unreadable, Withheld
from greenroom.core.integration import Context, Standing
from greenroom.core.observation import Cursor
from greenroom.core.pictures import PictureFile
from greenroom.networks.bluesky import shapes
from greenroom.networks.bluesky.client import Client
from greenroom.networks.bluesky.settings import RULES, BlueskySettings
from greenroom.networks.bluesky.text import POSTS, author_of, record_key, spans
from greenroom.social.failures import Absent, Taken, before_sending, unless_unsupported
from greenroom.social.network import Found, MentionPage, Person, Post, Staged, Target
from greenroom.social.paging import Listed, read_backwards

Json = dict[str, Any]
_PROFILES = "app.bsky.actor.profile"
_FIELDS = {"mention": "did", "link": "uri", "tag": "tag"}
_AT_ONCE, _ANCESTORS = 25, 10
_FRESH_FOR = 15 * MINUTE  # an older record would be sorted into the past, and its uploads may be gone
_GATED = "its author has limited who may reply"


def _labels(profile: Json) -> list[Any]:
    return list((profile.get("labels") or {}).get("values") or ())


class BlueskyNetwork:
    rules = RULES

    def __init__(self, context: Context[BlueskySettings], client: Client) -> None:
        self._context, self._client = context, client

    async def _did(self) -> str:
        return (await self._context.engine.standing()).remote_id

    async def me(self) -> Standing:
        actor = await self._client.get("com.atproto.server.getSession", shapes.Actor)
        if not actor.active:
            raise (AccountProblem if actor.status == "deactivated" else Suspended)(f"the account is {actor.status}")
        return Standing(handle=actor.handle, remote_id=actor.did)

    async def mentions(self, cursor: Cursor) -> MentionPage:
        return await read_backwards(self._context, cursor, self._notifications)

    async def _notifications(self, token: str | None) -> Listed:
        query = {"reasons": ["mention", "reply"], "limit": 100, **({"cursor": token} if token else {})}
        page = await self._client.get("app.bsky.notification.listNotifications", shapes.Notifications, **query)
        posts, did = [(each.post, each.reason) for each in page.notifications], await self._did()
        # A `reply` is any post below ours, even one stranger's to another.
        ours = {post.id for post, why in posts if why == "mention" or (why, post.addressee_id) == ("reply", did)}
        return Listed([post for post, _ in posts], ours, page.cursor)

    async def ancestors(self, post: Target) -> Sequence[Post] | None:
        query = {"uri": post.post_id, "depth": 0, "parentHeight": _ANCESTORS}
        try:
            node = (await self._client.get("app.bsky.feed.getPostThread", shapes.Thread, **query)).thread
        except Absent:
            return None
        if not node.post or node.post.is_gated:
            raise Refused(_GATED if node.post else "its author has blocked the account, or is blocked")
        posts = []
        while node.parent and (node := node.parent).post:
            posts.append(node.post.post)
        return posts[::-1]

    async def _views(self, uris: Sequence[str]) -> list[shapes.PostView]:
        return (await self._client.get("app.bsky.feed.getPosts", shapes.Posts, uris=uris)).posts

    async def look_up(self, ids: Collection[str], *, with_authors: bool = False) -> Found:
        batches = ([*ids][start : start + _AT_ONCE] for start in range(0, len(ids), _AT_ONCE))
        posts = [view.post for batch in batches for view in await self._views(batch)]
        return Found(posts, {*ids} - {post.id for post in posts})

    async def _record(self, collection: str, rkey: str) -> shapes.Stored | None:
        where = {"repo": await self._did(), "collection": collection, "rkey": rkey}
        with suppress(Absent):
            return await self._client.get("com.atproto.repo.getRecord", shapes.Stored, **where)
        return None

    async def _reply(self, uri: str) -> Json:
        """Bluesky takes a reply to a gated, blocking or deleted post, and shows it to nobody."""
        if author_of(uri) == await self._did():  # a thread's last part may not be indexed yet
            if not (own := await self._record(POSTS, uri.rpartition("/")[2])):
                raise Withheld("the post above it has been deleted")
            cid, root = own.cid, shapes.PostRecord.model_validate(own.value).root
        elif (view := next(iter(await self._views([uri])), None)) and not view.is_gated:
            cid, root = view.cid, view.record.root
        else:
            raise Withheld(_GATED if view else "the post has been deleted, or its author has blocked the account")
        parent = {"uri": uri, "cid": cid}
        return {"root": root.model_dump() if root else parent, "parent": parent}

    async def _facets(self, text: str) -> list[Json]:
        engine, facets = self._context.engine, []
        found = [*spans(text, engine.may_link)]
        mates = await engine.castmates([value for _, kind, value in found if kind == "mention"])
        cast = {each.handle: each.remote_id for each in mates.values()}
        for index, kind, value in found:
            if target := cast.get(value.lower()) if kind == "mention" else value:  # nobody else may be mentioned
                feature = {"$type": f"app.bsky.richtext.facet#{kind}", _FIELDS[kind]: target}
                facets.append({"index": index, "features": [feature]})
        return facets

    async def _image(self, picture: PictureFile) -> Json:
        upload = {"content": picture.data, "media_type": picture.media_type}
        blob = (await self._client.post("com.atproto.repo.uploadBlob", shapes.Result, **upload)).blob
        return {"image": blob, "alt": picture.alt, "aspectRatio": {"width": picture.width, "height": picture.height}}

    async def stage(
        self, text: str, reply_to: Target | None, pictures: Sequence[PictureFile], key: str, earlier: Staged | None
    ) -> Staged:
        now, language = self._context.clock.now(), self._context.settings.language_of(text)
        is_fresh = earlier and earlier.body["record"]["createdAt"] > iso(now - _FRESH_FOR)
        images = [] if is_fresh else [await self._image(picture) for picture in pictures]
        optional = {
            "langs": language and [language],
            "facets": await self._facets(text),
            "embed": images and {"$type": "app.bsky.embed.images", "images": images},
            "reply": reply_to and await self._reply(reply_to.post_id),
        }
        record = {"$type": POSTS, "text": text, "createdAt": iso(now), **{k: v for k, v in optional.items() if v}}
        body = {"collection": POSTS, "rkey": record_key(key), "record": record}
        return Staged(body=earlier.body if earlier and is_fresh else body, version=await self.version())

    async def version(self) -> str:
        with unless_unsupported():
            did = await self._did()
            return (await self._client.get("com.atproto.sync.getLatestCommit", shapes.Result, did=did)).rev
        return ""

    async def _put(self, body: Json, replacing: str | None) -> None:
        json = {"repo": await self._did(), **body, "swapRecord": replacing}
        if not (await self._client.post("com.atproto.repo.putRecord", shapes.Result, json=json)).uri:
            raise Unreadable("Bluesky's reply names no record")

    async def commit(self, staged: Staged) -> str:
        with suppress(Taken):  # an earlier try has arrived after all
            await self._put({**staged.body}, None)
        return f"at://{await self._did()}/{POSTS}/{staged.body['rkey']}"

    async def find_sent(self, key: str, text: str, since: float) -> Sequence[Post]:
        uri = f"at://{(did := await self._did())}/{POSTS}/{record_key(key)}"
        is_there = await self._record(POSTS, record_key(key))
        return [Post(id=uri, author=Person(did), text=text, root_id=uri, position=0)] if is_there else []

    async def delete(self, post_id: str) -> None:
        json = {"repo": author_of(post_id), "collection": POSTS, "rkey": post_id.rpartition("/")[2]}
        await self._client.post("com.atproto.repo.deleteRecord", shapes.Result, json=json)

    async def is_marked_as_bot(self) -> bool:
        profile = await self._record(_PROFILES, "self")
        return bool(profile and any(label.get("val") == "bot" for label in _labels(profile.value)))

    async def mark_as_bot(self) -> None:
        async with before_sending(self._context.settings.timeout_seconds / 2):
            old = await self._record(_PROFILES, "self")
        record = old.value if old else {"$type": _PROFILES}
        values = [*(label for label in _labels(record) if label.get("val") != "bot"), {"val": "bot"}]
        record = {**record, "labels": {"$type": "com.atproto.label.defs#selfLabels", "values": values}}
        try:
            await self._put({"collection": _PROFILES, "rkey": "self", "record": record}, old.cid if old else None)
        except Taken as error:
            raise NotSent("the profile was being edited") from error
