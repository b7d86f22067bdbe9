"""A stand-in for a Mastodon server. It shares no code with the client, so each checks the other."""

import html
import re
from collections import defaultdict
from urllib.parse import parse_qsl

from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from greenroom.core.clock import HOUR, MINUTE, iso
from greenroom.core.integration import Enrolment, Integration, Profile, Stage
from greenroom.networks.mastodon.settings import ADDRESS, TOKEN, MastodonSettings
from greenroom.social.sandbox.faults import Fault
from greenroom.social.sandbox.server import HttpError, Json, MicroblogSandbox, Respond, form_of
from greenroom.social.sandbox.world import Post, User, World

_OPEN = ("public", "unlisted")
_HABITS = {"night_shift": {"visibility": "direct"}, "old_radio": {"spoiler_text": "shop talk"}}
_FAULTS = {"unauthorized": (401, "The access token is invalid"), "suspend": (403, "Your login is currently disabled")}


class MastodonSandbox(MicroblogSandbox):
    address_key, host, writes = ADDRESS, "mastodon.example", "^POST /api/v1/statuses"

    def __init__(self, stage: Stage, integration: Integration[MastodonSettings]) -> None:
        super().__init__(integration, World(stage.clock, stage.random))
        self.max_characters = 500
        self.details: dict[object, Json] = defaultdict(dict)
        """The fields that Mastodon has beyond the world's own, by post or user."""
        self._uploads: dict[str, Json] = {}
        self._keys: dict[tuple[User, str], Post] = {}

    def enrol(self, profile: Profile, settings: MastodonSettings) -> Enrolment:
        user, overrides = self.open_account(profile, settings)
        return Enrolment({TOKEN: user.token or ""}, {"base_url": f"https://{self.host}", **overrides})

    def _account(self, user: User) -> Json:
        return {"id": user.id, "acct": user.handle, "url": f"https://{self.host}/{user}"} | self.details[user]

    def show(self, post: Post) -> Json:
        """A resident's app opens a reply with everybody whom its parent names, and keeps a private one private."""
        carried = [f"{each} " for each in post.mentioned if str(each) not in post.text and not post.author.token]
        text = html.escape("".join(carried) + post.text).replace("\n\n", "</p><p>").replace("\n", "<br />")
        content = re.sub(r"\B@(\w+)[@\w.]*\b", r'<a class="mention">@<span>\1</span></a>', text)
        is_open = self.details[post.parent].get("visibility", "public") in _OPEN
        shown = {"id": post.id, "url": f"https://{self.host}/{post.author}/{post.id}", "content": f"<p>{content}</p>"}
        shown |= {"created_at": iso(post.created_at), "visibility": "public" if is_open else "direct"}
        if parent := post.parent:
            shown |= {"in_reply_to_id": parent.id, "in_reply_to_account_id": parent.author.id}
        counts = {"favourites_count": len(post.likers), "replies_count": len(post.answers)}
        people = {"account": self._account(post.author), "mentions": [*map(self._account, post.mentioned)]}
        return shown | counts | people | _HABITS.get(post.author.handle, {}) | self.details[post]

    def error(self, status: int, message: str, reset: float = 0.0) -> HttpError:
        return HttpError(status, {"error": message}, {"X-RateLimit-Reset": iso(reset)} if status == 429 else None)

    def fail(self, fault: Fault, request: Request, respond: Respond) -> Response:
        status = {"rate_limit": 429, "odd_error": fault.status}.get(fault.kind, 503)
        raise self.error(*_FAULTS.get(fault.kind, (status, "Try later")), self.world.clock.now() + fault.seconds)

    def admit(self, request: Request, body: bytes) -> Respond:
        if not (user := self.world.tokens.get(request.headers.get("authorization", "").removeprefix("Bearer "))):
            raise self.error(*_FAULTS["unauthorized"])
        if not self.world.spend(user, "calls", 300, 5 * MINUTE):
            raise self.error(429, "Too many requests", user.windows["calls"].reset)
        pace = {"X-RateLimit-Remaining": str((window := user.windows["calls"]).left)}
        return lambda: JSONResponse(
            self._answer(user, request, body), 200, pace | {"X-RateLimit-Reset": iso(window.reset)}
        )

    def _answer(self, user: User, request: Request, body: bytes) -> object:
        match request.method, request.url.path.split("/")[3:]:
            case "GET", ["instance"]:
                limits, rule = {"max_characters": self.max_characters}, {"text": "Bots must be marked as such."}
                return {"domain": self.host, "configuration": {"statuses": limits}, "rules": [rule]}
            case "GET" | "PATCH", ["accounts", "verify_credentials" | "update_credentials"]:
                self.details[user] |= {name: value == "true" for name, value in parse_qsl(body.decode())}
                return self._account(user)
            case "GET", ["accounts", user.id, "statuses"]:
                return self._page(user.posts, request)
            case "GET", ["notifications"]:
                page = self._page(
                    [each for each in user.mentions if str(user) in each.text or not each.author.token], request
                )
                return [{"id": e["id"], "type": "mention", "created_at": e["created_at"], "status": e} for e in page]
            case "POST", ["media"]:
                alt = form_of(request, body)["description"].decode()
                media = {"id": self.world.secret(), "type": "image", "url": f"https://{self.host}/picture"}
                return self._uploads.setdefault(media["id"], media | {"description": alt})
            case "POST", ["statuses"]:
                return self.show(self._publish(user, from_json(body), request.headers.get("idempotency-key", "")))
            case "GET", ["statuses", post_id, "context"] if post := self._seen(user, post_id):
                thread = [each for each in self.world.posts.values() if each.root is post.root]
                shown = [self.show(each) for each in thread if self._seen(user, each.id)]
                place = [each["id"] for each in shown].index(post.id)
                return {"ancestors": shown[:place], "descendants": shown[place + 1 :]}
            case method, ["statuses", post_id] if post := self._seen(user, post_id):
                post.deleted = method == "DELETE" and post.author is user
                return self.show(post)
        raise self.error(404, "Record not found")

    def _seen(self, user: User, post_id: str) -> Post | None:
        post = self.world.visible(post_id)
        is_shown = post and (self.show(post)["visibility"] in _OPEN or user in (post.author, *post.mentioned))
        return post if is_shown else None

    def _page(self, posts: list[Post], request: Request) -> list[Json]:
        below, limit = int(request.query_params.get("max_id", 10**30)), int(request.query_params.get("limit", 20))
        return [*map(self.show, [post for post in posts[::-1] if not post.deleted and int(post.id) < below][:limit])]

    def _publish(self, user: User, new: Json, key: str) -> Post:
        world, text, warning = self.world, new.get("status", ""), new.get("spoiler_text", "")
        if (first := self._keys.get((user, key))) and first.created_at > world.clock.now() - HOUR:
            return first
        parent = self._post(new["in_reply_to_id"]) if "in_reply_to_id" in new else None
        counted = re.sub(r"https?://\S+", "x" * 23, re.sub(r"(@\w+)@\S+", r"\1", text)) + warning
        if not text or len(counted) > self.max_characters:
            world.breach(user, "sent an empty or overlong post")
            raise self.error(422, f"Validation failed: Text character limit of {self.max_characters} exceeded")
        above = self.show(parent) if parent and parent.author is not user else {}
        manners = {
            "sent no idempotency key, or no visibility": key and "visibility" in new,
            "answered a private post openly": above.get("visibility", "public") in _OPEN
            or new.get("visibility") == "direct",
            "dropped a content warning": warning or not above.get("spoiler_text"),
            "left out the addressee": not above or text.startswith(f"@{above['account']['acct']} "),
            "answered a #nobot profile": "nobot" not in str(above.get("account")).lower(),
        }
        for breach in (what for what, is_kept in manners.items() if not is_kept):
            world.breach(user, breach)
        post = self._keys[user, key or world.secret()] = world.publish(user, text, parent)
        self.details[post] = {name: new[name] for name in ("visibility", "spoiler_text", "language") if name in new}
        self.details[post]["media_attachments"] = [self._uploads.pop(each) for each in new.get("media_ids", ())]
        return post
