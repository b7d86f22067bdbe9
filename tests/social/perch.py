"""A made-up network, to show that the kit needs no more of one than its rules and calls."""

from dataclasses import asdict

from pydantic_core import from_json
from starlette.responses import JSONResponse

from greenroom.core.errors import Suspended
from greenroom.core.integration import Enrolment, Standing
from greenroom.core.tool import Limit
from greenroom.social.failures import unexplained
from greenroom.social.integration import SocialIntegration
from greenroom.social.network import MentionPage, Person, Post
from greenroom.social.rules import Rules
from greenroom.social.sandbox.server import HttpError, MicroblogSandbox
from greenroom.social.sandbox.world import World
from greenroom.social.settings import SocialSettings
from greenroom.social.tools import Tools

HOST, KEY, PAGE = "perch.example", "PERCH_TOKEN", 2
RULES = Rules(
    name="perch",
    title="Perch",
    post_url=f"https://{HOST}/{{}}".format,
    max_length=200,
    limits={"post": Limit(2.0), "like": Limit(), "follow": Limit()},
)
TOOLS = Tools(RULES)


class PerchNetwork:
    rules = RULES

    def __init__(self, context):
        self._http, self._headers = context.http, {"token": context.secrets(KEY)}

    async def _call(self, method, name, **body):
        reply = await self._http.request(method, f"https://{HOST}/{name}", headers=self._headers, json=body, seconds=1)
        answer = reply.json if isinstance(reply.json, dict) else {}
        if answer.get("error") == "suspend":
            raise Suspended("Perch says that the account is suspended")
        if "result" not in answer:
            raise unexplained("Perch", reply, answer.get("error", ""), is_write=method == "POST")
        return answer["result"]

    async def _posts(self, name, **body):
        return [Post(**each | {"author": Person(**each["author"])}) for each in await self._call("GET", name, **body)]

    async def me(self):
        return Standing(**await self._call("GET", "me"))

    async def mentions(self, cursor):
        posts = await self._posts("mentions", start=(start := cursor.get("read", 0)))
        return MentionPage(posts, {"read": start + len(posts)}, has_more=len(posts) == PAGE)

    async def ancestors(self, post):
        return await self._posts("ancestors", post_id=post.post_id)

    async def publish(self, text, reply_to, pictures, key):
        return await self._call("POST", "publish", text=text, parent_id=reply_to and reply_to.post_id, key=key)

    async def find_sent(self, key, text, since):
        return await self._posts("sent", key=key)

    async def feed(self):
        return await self._posts("feed")

    async def follow(self, person):
        await self._call("POST", "follow", person_id=person.id)


class PerchSandbox(MicroblogSandbox):
    host, writes = HOST, "^POST /publish"

    def __init__(self, stage, integration):
        super().__init__(integration, World(stage.clock, stage.random))
        self.by_key, self.feed, self.followed = {}, [], []

    def enrol(self, profile, settings):
        user, overrides = self.open_account(profile, settings)
        return Enrolment({KEY: user.token}, overrides)

    def show(self, post):
        return {
            "id": post.id,
            "author": asdict(Person(post.author.id, post.author.handle)),
            "text": post.text,
            "root_id": post.root.id,
            "position": int(post.id),
            "parent_id": post.parent and post.parent.id,
            "created_at": post.created_at,
        }

    def error(self, status, message):
        return HttpError(status, {"error": message})

    def fail(self, fault, request, respond):
        status = {"rate_limit": 429, "error": 500, "hang": 500}.get(fault.kind, fault.status)
        raise HttpError(status, {"error": fault.kind}, {"Retry-After": str(fault.seconds)})

    def admit(self, request, body):
        user, answer = self.world.tokens[request.headers["token"]], getattr(self, f"on_{request.url.path[1:]}")
        return lambda: JSONResponse({"result": answer(user, **from_json(body))})

    def on_me(self, user):
        return {"handle": user.handle, "remote_id": user.id}

    def on_mentions(self, user, start):
        return [self.show(post) for post in user.mentions[start : start + PAGE]]

    def on_ancestors(self, user, post_id):
        parent = self.world.posts[post_id].parent
        return [self.show(parent), *self.on_ancestors(user, parent.id)] if parent else []

    def on_publish(self, user, text, parent_id, key):
        if key not in self.by_key:
            self.by_key[key] = self.world.publish(user, text, self.world.posts.get(parent_id))
        return self.by_key[key].id

    def on_sent(self, user, key):
        return [self.show(self.by_key[key])] if key in self.by_key else []

    def on_feed(self, user):
        return [self.show(post) for post in self.feed]

    def on_follow(self, user, person_id):
        self.followed.append(person_id)


class Perch(SocialIntegration):
    name, section, credentials = "perch", SocialSettings, (KEY,)
    tools = (TOOLS.post, TOOLS.reply, TOOLS.comment, TOOLS.follow)

    def open(self, context):
        return PerchNetwork(context)

    def sandbox(self, stage):
        return PerchSandbox(stage, Perch())
