"""Bluesky's replies, as far as they are read."""

from typing import Any, Self

from pydantic import AliasPath, AwareDatetime, ConfigDict, Field
from pydantic.alias_generators import to_camel

from greenroom.core.forgiving import Items
from greenroom.core.integration import Reception
from greenroom.core.pictures import LinkedPicture
from greenroom.networks.bluesky.text import POST_URI, author_of
from greenroom.social.network import Person, Post
from greenroom.social.reading import Count, Lenient, Text


def _at(*path: str) -> Any:
    return Field(default=None, validation_alias=AliasPath(*path))


class Camel(Lenient):
    model_config = ConfigDict(alias_generator=to_camel)


class Ref(Camel):
    uri: str = Field(pattern=f"^{POST_URI}$", max_length=400)
    cid: str = ""


class Image(Camel):
    thumb: str = ""
    alt: Text = ""


class PostRecord(Camel):
    text: Text = ""
    root: Ref | None = _at("reply", "root")
    parent: Ref | None = _at("reply", "parent")
    images: Items[Image] | None = _at("embed", "images")


class Actor(Camel):
    did: str
    handle: str = ""
    active: bool = True
    status: str = "deactivated"


class PostView(Ref):
    """A post, or the notification of one."""

    author: Actor
    indexed_at: AwareDatetime
    record: PostRecord = PostRecord()
    reason: str = ""
    like_count: Count = 0
    reply_count: Count = 0
    images: Items[Image] | None = _at("embed", "images")
    is_gated: bool | None = _at("viewer", "replyDisabled")

    @property
    def post(self) -> Post:
        record, at, author = self.record, self.indexed_at.timestamp(), self.author
        return Post(
            id=self.uri,
            author=Person(author.did, author.did if author.handle == "handle.invalid" else author.handle),
            text=record.text,
            root_id=(record.root or self).uri,
            position=round(at * 1000),
            parent_id=record.parent.uri if record.parent else None,
            addressee_id=author_of(record.parent.uri) if record.parent else "",
            pictures=tuple(LinkedPicture(each.thumb, each.alt) for each in self.images or record.images or ()),
            created_at=at,
            reception=Reception(votes=self.like_count, replies=self.reply_count),
        )


class Notifications(Camel):
    notifications: Items[PostView]
    cursor: str | None = None


class Posts(Camel):
    posts: Items[PostView]


class Node(Camel):
    """Without a post where that is deleted or blocked."""

    post: PostView | None = None
    parent: Self | None = None


class Thread(Camel):
    thread: Node


class Stored(Camel):
    cid: str
    value: dict[str, Any]


class Session(Actor):
    access_jwt: str
    refresh_jwt: str
    services: Items[dict[str, Any]] | None = _at("didDoc", "service")


class Result(Camel):
    """Of a call that is read for one field at most."""

    uri: str = ""
    rev: str = ""
    blob: dict[str, Any] = {}
