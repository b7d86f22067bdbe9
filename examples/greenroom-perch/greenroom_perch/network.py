from collections.abc import Sequence
from typing import Any

from greenroom.core.errors import Suspended
from greenroom.core.integration import Context, Sandbox, Stage, Standing
from greenroom.core.observation import Cursor
from greenroom.core.pictures import PictureFile
from greenroom.core.tool import Limit
from greenroom.social.failures import unexplained
from greenroom.social.integration import SocialIntegration
from greenroom.social.network import MentionPage, Person, Post, Target
from greenroom.social.rules import Rules
from greenroom.social.settings import SocialSettings
from greenroom.social.tools import Tools

HOST, KEY, PAGE = "perch.example", "PERCH_TOKEN", 2
RULES = Rules(
    name="perch", title="Perch", post_url=f"https://{HOST}/{{}}".format, max_length=200, limits={"post": Limit(gap=2)}
)
TOOLS = Tools(RULES)


class PerchNetwork:
    rules = RULES

    def __init__(self, context: Context[SocialSettings]) -> None:
        self._http, self._seconds = context.http, context.settings.timeout_seconds
        self._headers = {"token": context.secrets(KEY)}

    async def call(self, method: str, name: str, **body: Any) -> Any:
        url = f"https://{HOST}/{name}"
        reply = await self._http.request(method, url, headers=self._headers, json=body, seconds=self._seconds)
        answer = reply.json if isinstance(reply.json, dict) else {}
        if answer.get("error") == "suspend":
            raise Suspended("Perch says that the account is suspended")
        if "result" not in answer:
            raise unexplained("Perch", reply, answer.get("error", ""), is_write=method == "POST")
        return answer["result"]

    async def posts(self, name: str, **body: Any) -> list[Post]:
        return [Post(**each | {"author": Person(**each["author"])}) for each in await self.call("GET", name, **body)]

    async def me(self) -> Standing:
        return Standing(**await self.call("GET", "me"))

    async def mentions(self, cursor: Cursor) -> MentionPage:
        posts = await self.posts("mentions", start=(start := cursor.get("read", 0)))
        return MentionPage(posts, {"read": start + len(posts)}, has_more=len(posts) == PAGE)

    async def ancestors(self, post: Target) -> list[Post]:
        return await self.posts("ancestors", post_id=post.post_id)

    async def publish(self, text: str, reply_to: Target | None, pictures: Sequence[PictureFile], key: str) -> str:
        return str(await self.call("POST", "publish", text=text, parent_id=reply_to and reply_to.post_id, key=key))

    async def find_sent(self, key: str, text: str, since: float) -> list[Post]:
        return await self.posts("sent", key=key)


class Perch(SocialIntegration[SocialSettings]):
    name, section, credentials = "perch", SocialSettings, (KEY,)
    tools = (TOOLS.post, TOOLS.reply)

    def open(self, context: Context[SocialSettings]) -> PerchNetwork:
        return PerchNetwork(context)

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom_perch.sandbox import PerchSandbox

        return PerchSandbox(stage, Perch())
