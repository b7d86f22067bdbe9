"""A stand-in for Bluesky. Like the real one, it accepts replies that nobody will see; those are noted as breaches."""

import re
import unicodedata
from collections import Counter
from hashlib import sha256

from pydantic_core import from_json, to_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from greenroom.core.clock import DAY, HOUR, MINUTE, iso
from greenroom.core.integration import Enrolment, Integration, Profile, Stage
from greenroom.networks.bluesky.settings import ENTRYWAY, HANDLE_KEY, PASSWORD_KEY, BlueskySettings
from greenroom.social.sandbox.faults import Fault
from greenroom.social.sandbox.server import HttpError, Json, MicroblogSandbox, Respond
from greenroom.social.sandbox.world import Post, User, World

_POSTS = "app.bsky.feed.post"
_JOINED = re.compile("\u200d.|[\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")
_FAULTS = {"error": (500, "InternalServerError"), "hang": (504, "UpstreamTimeout")}
_FAULTS |= {"suspend": (401, "AccountTakedown"), "unauthorized": (400, "ExpiredToken")}


def _error(status: int, code: str, message: str = "", headers: dict[str, str] | None = None) -> HttpError:
    return HttpError(status, {"error": code, "message": message or code}, headers)


def _cid(value: object) -> str:
    return f"bafyrei{sha256(to_json(value)).hexdigest()[:52]}"


def _actor(user: User) -> Json:
    return {"did": f"did:plc:{user.id}", "handle": f"{user.handle.lower()}.bsky.social"}


class BlueskyWorld(World):
    def user(self, handle: str) -> User:
        return super().user(handle.replace("_", ""))

    def new_id(self, author: User, key: str | None) -> str:
        return f"at://did:plc:{author.id}/{_POSTS}/{super().new_id(author, key)}"


class BlueskySandbox(MicroblogSandbox):
    address_key, host, writes = "BLUESKY_BASE_URL", "bsky.social", "^POST .*putRecord"

    def __init__(self, stage: Stage, integration: Integration[BlueskySettings]) -> None:
        super().__init__(integration, BlueskyWorld(stage.clock, stage.random))
        self.records: dict[str, Json] = {}
        self.sessions: dict[str, tuple[User, float]] = {}
        self._revisions, self._address = Counter[User](), User("0", "this address")

    def enrol(self, profile: Profile, settings: BlueskySettings) -> Enrolment:
        user, overrides = self.open_account(profile, settings)
        keys = {HANDLE_KEY: _actor(user)["handle"], PASSWORD_KEY: user.token_secret}
        return Enrolment(keys, {"base_url": ENTRYWAY, **overrides})

    def error(self, status: int, message: str) -> HttpError:
        return _error(status, "InvalidRequest", message)

    def fail(self, fault: Fault, request: Request, respond: Respond) -> Response:
        if fault.kind == "rate_limit":
            raise _error(429, "RateLimitExceeded", headers={"retry-after": f"{fault.seconds:.0f}"})
        raise _error(*_FAULTS.get(fault.kind, (fault.status, "PolicySeventeen")))

    def _spend(self, user: User, what: str, most: int) -> None:
        if not self.world.spend(user, what, most, 5 * MINUTE):
            wait = f"{user.windows[what].reset - self.world.clock.now():.0f}"
            raise _error(429, "RateLimitExceeded", headers={"retry-after": wait, "ratelimit-policy": f"{most};w=300"})

    def admit(self, request: Request, body: bytes) -> Respond:
        self._spend(self._address, "requests", 3000)
        name, kind = request.url.path.rpartition(".")[2], request.headers.get("content-type", "")
        if not (handler := getattr(self, f"_{name}", None)) or name.islower():
            raise _error(501, "MethodNotImplemented")
        query = {**request.query_params, "uris": request.query_params.getlist("uris"), "bytes": body, "type": kind}
        given = from_json(body) if body and "json" in kind else query
        if name == "createSession":
            return lambda: JSONResponse(handler(given))
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        user, expires_at = self.sessions.get(token, (None, 0))
        if not user or token.endswith("refresh") != (name == "refreshSession"):
            raise _error(400, "InvalidToken")
        if expires_at <= self.world.clock.now():
            raise _error(400, "ExpiredToken")
        return lambda: JSONResponse(handler(user, given))

    def _createSession(self, given: Json) -> Json:
        user = self.world.user(given["identifier"].partition(".")[0])
        self._spend(user, "logins", 30)
        if not user.token or given["password"] != user.token_secret:
            raise _error(401, "AuthenticationRequired", "Invalid identifier or password")
        return self._refreshSession(user, {"bytes": b""})

    def _refreshSession(self, user: User, given: Json) -> Json:
        if given.get("bytes") != b"":
            raise self.error(400, "A request body was provided when none was expected")
        stem, now = f"eyJ{self.world.secret()}.{self.world.secret()}.{self.world.secret()}", self.world.clock.now()
        self.sessions |= {stem: (user, now + 2 * HOUR), f"{stem}refresh": (user, now + 90 * DAY)}
        return {**_actor(user), "accessJwt": stem, "refreshJwt": f"{stem}refresh"}

    def _getSession(self, user: User, given: Json) -> Json:
        return {**_actor(user), "active": True}

    def _getLatestCommit(self, user: User, given: Json) -> Json:
        return {"rev": str(self._revisions[user])}

    def _uploadBlob(self, user: User, given: Json) -> Json:
        link, size = {"$link": _cid(given["bytes"].hex())}, len(given["bytes"])
        return {"blob": {"$type": "blob", "ref": link, "mimeType": given["type"], "size": size}}

    def _getRecord(self, user: User, given: Json) -> Json:
        if (uri := "at://{repo}/{collection}/{rkey}".format(**given)) not in self.records:
            raise _error(400, "RecordNotFound")
        return {"uri": uri, "cid": _cid(self.records[uri]), "value": self.records[uri]}

    def _deleteRecord(self, user: User, given: Json) -> Json:
        if self.records.pop(uri := "at://{repo}/{collection}/{rkey}".format(**given), None):
            self._revisions[user] += 1
        if post := self.world.visible(uri):
            post.deleted = True
        return {}

    def _putRecord(self, user: User, given: Json) -> Json:
        uri, record = "at://{repo}/{collection}/{rkey}".format(**given), given["record"]
        if (old := self.records.get(uri)) != record:
            if given.get("swapRecord", old and _cid(old)) != (old and _cid(old)):
                raise _error(400, "InvalidSwap")
            if given["collection"] == _POSTS:
                self._publish(user, uri, record)
            self.records[uri] = record
            self._revisions[user] += 1
        return {"uri": uri, "cid": _cid(record)}

    def _publish(self, user: User, uri: str, record: Json) -> None:
        text, key, reply = record["text"], uri.rpartition("/")[2], record.get("reply")
        bases = re.sub("[\U0001f1e6-\U0001f1ff]{2}", "F", _JOINED.sub("", text))
        if sum(unicodedata.category(each)[0] != "M" for each in bases) > 300 or len(text.encode()) > 3000:
            raise self.error(400, "Invalid app.bsky.feed.post record: text too big")
        if not re.fullmatch("[2-7a-j][2-7a-z]{12}", key) or not re.search(r"(Z|[+-]\d\d:\d\d)$", record["createdAt"]):
            raise self.error(400, "Invalid record key or datetime")
        parent = reply and self._shown(reply["parent"]["uri"])
        if reply and (not parent or parent.root.gated or reply != self._reply_to(parent)):
            self.world.breach(user, "wrote a reply that nobody will see")
        if uri in self.world.posts:
            self.world.breach(user, "overwrote a post, or brought back a deleted one")
        self.world.publish(user, text, parent, key=key)

    def _shown(self, uri: str) -> Post | None:
        return post if (post := self.world.visible(uri)) and not post.author.blocks_the_cast else None

    def _reply_to(self, parent: Post) -> Json:
        posts = {"root": parent.root, "parent": parent}
        return {name: {"uri": each.id, "cid": _cid(self.records.get(each.id, each.id))} for name, each in posts.items()}

    def show(self, post: Post) -> Json:
        at, text = iso(post.created_at), re.sub(r"(@\w++)(?!\.\w)", r"\1.bsky.social", post.text)
        record = {"text": text, "createdAt": at, **({"reply": self._reply_to(post.parent)} if post.parent else {})}
        view = {**self._reply_to(post)["parent"], "author": _actor(post.author), "indexedAt": at}
        view |= {"likeCount": len(post.likers), "replyCount": sum(not each.deleted for each in post.answers)}
        return {**view, "record": self.records.get(post.id, record), "viewer": {"replyDisabled": post.root.gated}}

    def _getPosts(self, user: User, given: Json) -> Json:
        if len(given["uris"]) > 25:
            raise self.error(400, "Invalid app.bsky.feed.getPosts params: array too big")
        return {"posts": [self.show(post) for post in map(self._shown, given["uris"]) if post]}

    def _node(self, post: Post, height: int) -> Json:
        above = {"parent": self._node(post.parent, height - 1)} if post.parent and height else {}
        return {"post": self.show(post), **above} if self._shown(post.id) else {"uri": post.id}

    def _getPostThread(self, user: User, given: Json) -> Json:
        if not (post := self.world.visible(given["uri"])):
            raise _error(400, "NotFound")
        return {"thread": self._node(post, int(given.get("parentHeight", 80)))}

    def _listNotifications(self, user: User, given: Json) -> Json:
        posts = sorted((post for post in user.mentions if self._shown(post.id)), key=lambda post: post.created_at)
        start = max((end := int(given.get("cursor") or len(posts))) - int(given.get("limit", 50)), 0)
        tag = re.compile(rf"@{user.handle}\b", re.IGNORECASE)
        reasons = {post: "mention" if tag.search(post.text) else "reply" for post in posts[start:end]}
        page = [{**self.show(post), "reason": reason} for post, reason in reasons.items()]
        return {"notifications": page[::-1], **({"cursor": str(start)} if start else {})}
