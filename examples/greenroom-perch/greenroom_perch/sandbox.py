from typing import Any

from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from greenroom.core.integration import Enrolment, Integration, Profile, Stage
from greenroom.social.sandbox.faults import Fault
from greenroom.social.sandbox.server import HttpError, Json, MicroblogSandbox, Respond
from greenroom.social.sandbox.world import Post, User, World
from greenroom_perch.network import HOST, KEY, PAGE


class PerchSandbox(MicroblogSandbox):
    host, writes = HOST, "^POST /publish"

    def __init__(self, stage: Stage, integration: Integration[Any]) -> None:
        super().__init__(integration, World(stage.clock, stage.random))
        self.by_key: dict[str, Post] = {}

    def enrol(self, profile: Profile, settings: Any) -> Enrolment:
        user, overrides = self.open_account(profile, settings)
        return Enrolment({KEY: user.token or ""}, overrides)

    def show(self, post: Post) -> Json:
        return {
            "id": post.id,
            "author": {"id": post.author.id, "handle": post.author.handle},
            "text": post.text,
            "root_id": post.root.id,
            "position": int(post.id),
            "parent_id": post.parent and post.parent.id,
            "created_at": post.created_at,
        }

    def error(self, status: int, message: str) -> HttpError:
        return HttpError(status, {"error": message})

    def fail(self, fault: Fault, request: Request, respond: Respond) -> Response:
        status = {"rate_limit": 429, "error": 500, "hang": 500}.get(fault.kind, fault.status)
        raise HttpError(status, {"error": fault.kind}, {"Retry-After": str(fault.seconds)})

    def admit(self, request: Request, body: bytes) -> Respond:
        user, answer = self.world.tokens[request.headers["token"]], getattr(self, f"on_{request.url.path[1:]}")
        return lambda: JSONResponse({"result": answer(user, **from_json(body))})

    def on_me(self, user: User) -> Json:
        return {"handle": user.handle, "remote_id": user.id}

    def on_mentions(self, user: User, start: int) -> list[Json]:
        return [self.show(post) for post in user.mentions[start : start + PAGE]]

    def on_ancestors(self, user: User, post_id: str) -> list[Json]:
        parent = self.world.posts[post_id].parent
        return [self.show(parent), *self.on_ancestors(user, parent.id)] if parent else []

    def on_publish(self, user: User, text: str, parent_id: str | None, key: str) -> str:
        if len(text) > 200:
            self.world.breach(user, "sent an overlong post")
        if key not in self.by_key:
            self.by_key[key] = self.world.publish(user, text, self.world.posts.get(parent_id or ""))
        return self.by_key[key].id

    def on_sent(self, user: User, key: str) -> list[Json]:
        return [self.show(self.by_key[key])] if key in self.by_key else []
