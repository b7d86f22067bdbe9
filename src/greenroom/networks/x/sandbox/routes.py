"""The endpoints, each with its limit for one user in 15 minutes."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field
from starlette.requests import Request

from greenroom.networks.x.sandbox.world import PROBLEMS, Upload, XWorld, problem, show_post, show_user
from greenroom.social.sandbox.server import Json, Strict, form_of
from greenroom.social.sandbox.world import Post, User

_MENTIONS_REACH = 800
_ONLY_EXPANDED = {"author_id", "in_reply_to_user_id", "referenced_posts"}


class Selection(Strict):
    tweet_fields: str = Field(default="", alias="tweet.fields")
    post_fields: str = Field(default="", alias="post.fields")
    expansions: str = ""
    media_fields: str = Field(default="", alias="media.fields")

    def show(self, posts: Sequence[Post]) -> Json:
        if wrong := _ONLY_EXPANDED.intersection(self.post_fields.split(",")):
            raise problem(400, f"The `post.fields` value [{min(wrong)}] is not valid", "invalid-request")
        fields = f"{self.tweet_fields},{self.post_fields},{self.expansions}".split(",")
        shown: Json = {"data": [show_post(post, fields) for post in posts]} if posts else {}
        if posts and "author_id" in self.expansions:
            shown["includes"] = {"users": [show_user(user) for user in dict.fromkeys(post.author for post in posts)]}
        if "referenced_posts" in self.expansions and (above := [post.parent for post in posts if post.parent]):
            shown.setdefault("includes", {})["posts"] = [show_post(post) for post in above if not post.deleted]
        return shown


class Lookup(Selection):
    ids: str = Field(pattern=r"^\d{1,19}(,\d{1,19}){0,99}$")


class Paging(Selection):
    max_results: int = Field(default=10, ge=5, le=100)
    since_id: int = 0
    start_time: AwareDatetime | None = None
    pagination_token: str | None = Field(default=None, pattern=r"^before\d{1,19}$")

    def page(self, oldest_first: Sequence[Post]) -> Json:
        before = int(self.pagination_token.removeprefix("before")) if self.pagination_token else None
        start = self.start_time.timestamp() if self.start_time else 0
        listed: list[Post] = []
        for post in reversed(oldest_first):
            if int(post.id) <= self.since_id or post.created_at < start or len(listed) > self.max_results:
                break
            if not post.deleted and (before is None or int(post.id) < before):
                listed.append(post)
        posts = listed[: self.max_results]
        meta: Json = {"result_count": len(posts)}
        meta |= {"newest_id": posts[0].id, "oldest_id": posts[-1].id} if posts else {}
        meta |= {"next_token": f"before{posts[-1].id}"} if len(listed) > len(posts) else {}
        return {**self.show(posts), "meta": meta}


class Search(Paging):
    query: str = Field(pattern=r"^from:\d+ @\w+$")
    max_results: int = Field(default=10, ge=10, le=100)


class InReply(Strict):
    in_reply_to_tweet_id: str


class Attached(Strict):
    media_ids: list[str] = Field(min_length=1, max_length=4)


class Description(Strict):
    id: str
    metadata: dict[Literal["alt_text"], dict[Literal["text"], Annotated[str, Field(max_length=1000)]]]


class NewPost(Strict):
    text: str
    media: Attached | None = None
    reply: InReply | None = None
    quote_tweet_id: str | None = None


class NewLike(Strict):
    tweet_id: str


@dataclass(frozen=True)
class Call:
    world: XWorld
    user: User
    query: Mapping[str, str]
    body: bytes
    request: Request


def _me(call: Call) -> Json:
    return {"data": show_user(call.user)}


def _mentions(call: Call) -> Json:
    return Paging.model_validate(call.query).page(call.user.mentions[-_MENTIONS_REACH:])


def _search(call: Call) -> Json:
    """Knows only the search for one author's mentions of the caller."""
    search = Search.model_validate(call.query)
    return search.page([post for post in call.user.mentions if search.query.startswith(f"from:{post.author.id} ")])


def _timeline(call: Call) -> Json:
    return Paging.model_validate(call.query).page(call.user.posts)


def _look_up(call: Call) -> Json:
    lookup = Lookup.model_validate(call.query)
    ids = lookup.ids.split(",")
    found = {each: post for each in ids if (post := call.world.visible(each))}
    missing = {"title": "Not Found Error", "resource_type": "tweet", "type": f"{PROBLEMS}/resource-not-found"}
    errors = [{**missing, "resource_id": each, "value": each} for each in ids if each not in found]
    return lookup.show([*found.values()]) | ({"errors": errors} if errors else {})


def _create(call: Call) -> Json:
    new, world = NewPost.model_validate_json(call.body), call.world
    parent = world.target(new.reply.in_reply_to_tweet_id) if new.reply else None
    quoted = world.target(new.quote_tweet_id) if new.quote_tweet_id else None
    pictures = [world.upload(each) for each in new.media.media_ids] if new.media else []
    post = world.publish(call.user, new.text, parent, quoted)
    world.attached[post.id] = pictures
    return {"data": show_post(post)}


def _upload(call: Call) -> Json:
    parts = form_of(call.request, call.body)
    data = parts.get("media")
    if parts.get("media_category") != b"tweet_image" or data is None or len(data) > 5 * 2**20:
        raise call.world.refuse(call.user, "sent a bad upload", problem(400, "Invalid media", "invalid-request"))
    call.world.uploads[media_id := str(len(call.world.uploads) + 1)] = Upload(data)
    return {"data": {"id": media_id, "media_key": f"3_{media_id}"}}


def _describe(call: Call) -> Json:
    description = Description.model_validate_json(call.body)
    call.world.upload(description.id).alt = description.metadata["alt_text"]["text"]
    return {"data": {"id": description.id}}


def _delete(call: Call) -> Json:
    post = call.world.visible(call.request.url.path.rpartition("/")[2])
    if post and post.author is not call.user:
        raise call.world.refuse(call.user, "tried to delete another's post", problem(403, "Forbidden"))
    if post:
        post.deleted = True
    return {"data": {"deleted": bool(post)}}


def _like(call: Call) -> Json:
    call.world.like(call.user, call.world.target(NewLike.model_validate_json(call.body).tweet_id))
    return {"data": {"liked": True}}


@dataclass(frozen=True)
class Endpoint:
    handler: Callable[[Call], Json]
    limit: int
    status: int = 200


_ENDPOINTS = {
    "GET /2/users/me": Endpoint(_me, 75),
    "GET /2/users/:id/mentions": Endpoint(_mentions, 300),
    "GET /2/users/:id/tweets": Endpoint(_timeline, 900),
    "GET /2/tweets": Endpoint(_look_up, 900),
    "GET /2/tweets/search/recent": Endpoint(_search, 300),
    "POST /2/tweets": Endpoint(_create, 100, 201),
    "DELETE /2/tweets/:id": Endpoint(_delete, 50),
    "POST /2/media/upload": Endpoint(_upload, 500),
    "POST /2/media/metadata": Endpoint(_describe, 500),
    "POST /2/users/:id/likes": Endpoint(_like, 50),
}


def endpoint_for(request: Request, user: User) -> tuple[str, Endpoint]:
    """The endpoint and its name. Only the caller's own timelines are served."""
    name = f"{request.method} {request.url.path}".replace(f"/users/{user.id}/", "/users/:id/")
    name = re.sub(r"/tweets/\d+$", "/tweets/:id", name)
    if name not in _ENDPOINTS:
        raise problem(404, "Not Found")
    return name, _ENDPOINTS[name]
