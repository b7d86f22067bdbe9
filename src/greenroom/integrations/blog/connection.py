"""One character's connection to its blog."""

import asyncio
from collections.abc import Callable, Mapping, Sequence

from greenroom.core.action import Action, Draft, Receipt, Result
from greenroom.core.clock import MINUTE
from greenroom.core.http import host_of
from greenroom.core.integration import Connection, Context, SaveProgress, Standing
from greenroom.core.observation import Kind, Observation, Source
from greenroom.core.tool import Limit
from greenroom.integrations.blog.api import Api
from greenroom.integrations.blog.article import Article, ArticleRefs, Target
from greenroom.integrations.blog.images.illustrator import Illustrator
from greenroom.integrations.blog.images.local import Diffuser
from greenroom.integrations.blog.moderation import Moderation, described
from greenroom.integrations.blog.screen import blog_screen
from greenroom.integrations.blog.settings import API_KEY, BlogSettings
from greenroom.integrations.blog.sharing import SHARE_LINK, Sharing
from greenroom.integrations.blog.site import Site
from greenroom.integrations.blog.tools import (
    MODERATION_TOOLS,
    REJECT_COMMENT,
    WRITE_BLOG_ARTICLE,
    article_tool,
    limits_for,
)


class BlogConnection(Connection):
    send_seconds = 60.0

    def __init__(self, context: Context[BlogSettings], diffuser_for: Callable[[str], Diffuser]) -> None:
        settings = context.settings
        self._context, self._illustrator = context, Illustrator(context, diffuser_for)
        self._target: Target
        self._moderation: Moderation | None = None
        tools, sources, base_url = [article_tool(settings)], [], settings.base_url
        if settings.folder or not settings.api_url:
            self._target = Site(settings.root(context.home), settings.generator, base_url)
        else:
            base_url = base_url or settings.api_url.removesuffix("/api")
            self._target = Api(context.http, settings.api_url, base_url, context.secrets(API_KEY) or "")
            self._moderation = Moderation(self._target, context.engine)
            tools += MODERATION_TOOLS
            every = settings.moderation_minutes * MINUTE
            sources.append(Source("comments", Kind.TASK, self._moderation.read, REJECT_COMMENT.name, every, True))
        self.own_links = [base_url] if base_url else []
        self._sharing = Sharing(context, frozenset(map(host_of, self.own_links)))
        if base_url:
            sources.append(Source("articles", Kind.TASK, self._sharing.read, SHARE_LINK, every=15 * MINUTE))
        self.tools, self.sources = tools, sources
        unshared = [] if base_url else ["Articles are not shared until blog.base_url says where readers find them."]
        self.notices = [*unshared, *self._illustrator.notices]

    async def check(self) -> Standing:
        await self._target.check()
        return Standing()

    def limits(self, standing: Standing) -> Mapping[str, Limit]:
        return limits_for(self._context.settings)

    async def screen(self, mode: str) -> Observation | None:
        if mode != "blog":
            return None
        return await blog_screen(self._context, await self._moderation.backlog() if self._moderation else 0)

    async def run(self, draft: Draft) -> Result:
        return await (self._moderation.review() if self._moderation else super().run(draft))

    async def prepare(self, draft: Draft) -> Sequence[Draft]:
        if draft.tool != WRITE_BLOG_ARTICLE.name:
            return [described(draft)]
        picture = await self._illustrator.illustrate(str(draft.arguments.get("image_prompt", "")), draft.title)
        sources = f"\nListed as sources: {listed}" if (listed := ArticleRefs.of(draft).sources) else ""
        return [draft.but(image=picture.name, summary=picture.remark + sources)]

    async def _article(self, action: Action) -> Article:
        return await asyncio.to_thread(lambda: Article.of(action, self._illustrator.fetch(action.image, action.title)))

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        if action.tool == WRITE_BLOG_ARTICLE.name:
            return await self._target.publish(await self._article(action))
        return await (self._moderation.send(action) if self._moderation else super().send(action, save))

    async def look_up(self, action: Action) -> Receipt | None:
        if action.tool != WRITE_BLOG_ARTICLE.name:
            return await self._moderation.look_up(action) if self._moderation else None
        return await self._target.find(await self._article(action))

    async def status(self) -> Mapping[str, str]:
        lines = {}
        if unshared := await self._sharing.unshared():
            lines["to share"] = f"{unshared[0].url}, once it can be opened and {SHARE_LINK} can be used"
        if self._moderation and (backlog := await self._moderation.backlog()):
            lines["to moderate"] = f"{backlog} comments and key requests"
        return lines
