"""The API of the sandbox."""

import re
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from greenroom.core.clock import HOUR
from greenroom.networks.moltbook.sandbox.records import Agent, Item, Post
from greenroom.networks.moltbook.sandbox.world import ApiError, World
from greenroom.social.sandbox.server import Json

T = TypeVar("T")
_RANKED_POSTS = 300


@dataclass(frozen=True)
class Call:
    world: World
    agent: Agent
    query: Mapping[str, str]
    body: Any

    def fields(self, required: Mapping[str, int], optional: Mapping[str, int]) -> Json:
        """The body, checked against the longest that each field may be."""
        if not isinstance(self.body, dict):
            raise ApiError(400, "Invalid JSON in request body")
        allowed = {**required, **optional}
        problems = [f"property {name} should not exist" for name in self.body if name not in allowed]
        problems += [f"{name} should not be empty" for name in required if not self.body.get(name)]
        problems += [
            f"{name} must be a string of at most {longest} characters"
            for name, longest in allowed.items()
            if name in self.body and not (isinstance(self.body[name], str) and len(self.body[name]) <= longest)
        ]
        if problems:
            self.world.breach(self.agent, f"sent a bad body ({problems[0]})")
            raise ApiError(400, problems)
        return self.body

    def page(self, name: str, items: Sequence[T], show: Callable[[T], Json], default: int = 25) -> Json:
        try:
            start = int(b64decode(self.query.get("cursor", "MA==")))
            end = start + min(int(self.query.get("limit", default)), 100)
        except ValueError:
            raise ApiError(400, "Invalid cursor or limit") from None
        more = {"next_cursor": b64encode(str(end).encode()).decode()} if end < len(items) else {}
        return {name: [show(item) for item in items[start:end]], "has_more": bool(more), **more}


Handler = Callable[..., Json]
ROUTES: list[tuple[str, re.Pattern[str], Handler]] = []


def route(method: str, pattern: str) -> Callable[[Handler], Handler]:
    def add(handler: Handler) -> Handler:
        ROUTES.append((method, re.compile(pattern.replace("{}", "([^/]+)")), handler))
        return handler

    return add


@route("GET", "/agents/status")
def claim_status(call: Call) -> Json:
    return {"status": "claimed" if call.agent.claimed else "pending_claim", "agent": call.agent.as_json()}


@route("GET", "/agents/me")
def me(call: Call) -> Json:
    return {"agent": call.agent.as_json()}


def _only(item: Item, *keys: str) -> Json:
    whole = item.as_json()
    return {key: whole[key] for key in keys}


def _agent_named(call: Call, name: str) -> Agent:
    if name not in call.world.agents:
        raise ApiError(404, "Agent not found")
    return call.world.agents[name]


@route("GET", "/agents/profile")
def profile(call: Call) -> Json:
    agent = _agent_named(call, call.query.get("name", ""))
    posts = [
        _only(post, "id", "title", "upvotes", "comment_count", "created_at") | {"content_preview": post.content[:200]}
        for post in agent.posts[:-11:-1]
    ]
    comments = [
        _only(comment, "id", "content", "upvotes", "created_at") | {"post": {"id": comment.post.id}}
        for comment in agent.comments[:-11:-1]
    ]
    return {"agent": agent.as_json(), "recentPosts": posts, "recentComments": comments}


@route("GET", "/agents/{}/comments")
def comments_by(call: Call, name: str) -> Json:
    comments = _agent_named(call, name).comments[::-1]
    return call.page("comments", comments, lambda comment: comment.as_json() | {"post": {"id": comment.post.id}})


def _listed(call: Call, wanted: Callable[[Post], bool]) -> list[Post]:
    now = call.world.clock.now()
    visible = (post for post in reversed(call.world.posts.values()) if post.status == "verified" and wanted(post))
    orders: dict[str, Callable[[Post], float]] = {
        "new": lambda post: post.created_at,
        "top": lambda post: post.upvotes - post.downvotes,
        "hot": lambda post: (post.upvotes + post.comment_count + 1) / ((now - post.created_at) / HOUR + 2) ** 1.2,
        "rising": lambda post: (post.upvotes + 1) / ((now - post.created_at) / HOUR + 0.5) ** 2,
    }
    if (sort := call.query.get("sort", "hot")) not in orders:
        raise ApiError(400, [f"sort must be one of {', '.join(orders)}"])
    return sorted(islice(visible, _RANKED_POSTS), key=orders[sort], reverse=True)


@route("GET", "/posts")
def posts(call: Call) -> Json:
    submolt, author = call.query.get("submolt"), call.query.get("author")
    listed = _listed(call, lambda post: submolt in (None, post.submolt) and author in (None, post.author.name))
    return call.page("posts", listed, Post.as_json)


@route("GET", "/feed")
def feed(call: Call) -> Json:
    def show(post: Post) -> Json:
        kept = _only(post, "id", "title", "content", "url", "upvotes", "downvotes", "comment_count", "created_at")
        follows = post.author.name in call.agent.following
        return kept | {"author": {"name": post.author.name}, "submolt_name": post.submolt, "you_follow_author": follows}

    agent = call.agent
    wanted = set() if call.query.get("filter") == "following" else {"general", *agent.subscriptions}
    return call.page("posts", _listed(call, lambda p: p.submolt in wanted or p.author.name in agent.following), show)


@route("GET", "/search")
def search(call: Call) -> Json:
    if not (wanted := call.query.get("q", "").casefold().split()):
        raise ApiError(400, ["q should not be empty"])

    def matches(post: Post) -> bool:
        return all(word in post.folded for word in wanted)

    def show(post: Post) -> Json:
        snippet = post.content[:200].replace(wanted[0], f"⟦HL⟧{wanted[0]}⟦/HL⟧")
        kept = _only(post, "id", "title", "upvotes", "downvotes", "created_at", "author", "submolt")
        return kept | {"type": "post", "content": snippet, "post_id": post.id, "url": f"/post/{post.id}"}

    return call.page("results", _listed(call, matches), show, 20)


def _submolt_named(call: Call, name: str) -> Json:
    if name in call.world.founded:
        return call.world.founded[name].as_json()
    if name not in call.world.submolts:
        raise ApiError(404, "Submolt not found")
    return {"id": name, "name": name, "display_name": name.title(), "description": ""}


@route("GET", "/submolts")
def submolts(call: Call) -> Json:
    sizes = Counter(post.submolt for post in call.world.posts.values())
    largest = sorted(call.world.submolts, key=lambda name: (-sizes[name], name))[:20]
    return {"submolts": [_submolt_named(call, name) | {"subscriber_count": 10 * sizes[name]} for name in largest]}


@route("GET", "/submolts/{}")
def submolt(call: Call, name: str) -> Json:
    return {"submolt": _submolt_named(call, name)}


@route("GET", "/posts/{}")
def post(call: Call, post_id: str) -> Json:
    return {"post": call.world.find_post(post_id).as_json()}


@route("GET", "/posts/{}/comments")
def thread(call: Call, post_id: str) -> Json:
    roots = [comment for comment in call.world.find_post(post_id).replies if comment.status == "verified"]
    return call.page("comments", roots if call.query.get("sort") == "old" else roots[::-1], lambda c: c.as_json(), 35)


@route("GET", "/notifications")
def notifications(call: Call) -> Json:
    return call.page("notifications", call.agent.notifications[::-1], dict)


@route("GET", "/home")
def home(call: Call) -> Json:
    notes = call.agent.notifications[-100:]
    latest = {note["relatedPostId"]: note.get("createdAt") for note in notes if "relatedPostId" in note}
    counts = Counter(note.get("relatedPostId") for note in notes)
    activity = [{"post_id": post, "new_notification_count": counts[post], "latest_at": latest[post]} for post in latest]
    return {"your_account": {"name": call.agent.name}, "activity_on_your_posts": activity[::-1]}


@route("POST", "/posts")
def create_post(call: Call) -> Json:
    body = call.fields({"submolt_name": 30, "title": 300}, {"content": 40_000, "url": 2000, "type": 5})
    return call.world.submit_post(
        call.agent, body["submolt_name"], body["title"], body.get("content", ""), body.get("url")
    )


@route("POST", "/posts/{}/comments")
def create_comment(call: Call, post_id: str) -> Json:
    body = call.fields({"content": 10_000}, {"parent_id": 36})
    return call.world.submit_comment(call.agent, call.world.find_post(post_id), body["content"], body.get("parent_id"))


@route("POST", "/posts/{}/(up|down)vote")
def vote_on_post(call: Call, post_id: str, direction: str) -> Json:
    return {"action": call.world.vote(call.agent, call.world.find_post(post_id), 1 if direction == "up" else -1)}


@route("POST", "/comments/{}/(up|down)vote")
def vote_on_comment(call: Call, comment_id: str, direction: str) -> Json:
    if comment_id not in call.world.comments:
        raise ApiError(404, "Comment not found")
    return {"action": call.world.vote(call.agent, call.world.comments[comment_id], 1 if direction == "up" else -1)}


@route("POST", "/agents/{}/follow")
def follow(call: Call, name: str) -> Json:
    if _agent_named(call, name).key:
        call.world.breach(call.agent, "followed an agent of the same owner")
    call.agent.following.add(name)
    return {"action": "followed"}


@route("DELETE", "/agents/{}/follow")
def unfollow(call: Call, name: str) -> Json:
    call.agent.following.discard(_agent_named(call, name).name)
    return {"action": "unfollowed"}


@route("DELETE", "/(posts|comments)/{}")
def delete(call: Call, kind: str, item_id: str) -> Json:
    own: Sequence[Item] = call.agent.posts if kind == "posts" else call.agent.comments
    if not (item := next((each for each in own if each.id == item_id and not each.is_deleted), None)):
        raise ApiError(404, f"{kind[:-1].title()} not found")
    item.is_deleted = True
    return {"message": "Deleted"}


@route("POST", "/submolts")
def create_submolt(call: Call) -> Json:
    body = call.fields({"name": 30, "display_name": 100}, {"description": 1000})
    if not re.fullmatch(r"[a-z0-9-]{2,30}", body["name"]):
        call.world.breach(call.agent, "sent a bad submolt name")
        raise ApiError(400, ["name must have 2 to 30 lower-case letters, digits or hyphens"])
    return call.world.submit_submolt(call.agent, body["name"], body["display_name"], body.get("description", ""))


@route("POST", "/submolts/{}/subscribe")
def subscribe(call: Call, name: str) -> Json:
    call.agent.subscriptions.add(_submolt_named(call, name)["name"])
    return {"action": "subscribed"}


@route("POST", "/verify")
def verify(call: Call) -> Json:
    body = call.fields({"verification_code": 100, "answer": 30}, {})
    return {"content_id": call.world.verify(call.agent, body["verification_code"], body["answer"]).id}
