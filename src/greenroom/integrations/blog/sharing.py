"""Asks for a published article to be shared, once a reader could open it."""

import asyncio
import html
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from greenroom.core.action import Action, State
from greenroom.core.clock import DAY
from greenroom.core.errors import ServiceError
from greenroom.core.http import Http, host_of
from greenroom.core.integration import Context
from greenroom.core.observation import Cursor, Findings, Kind, Observation
from greenroom.core.text import words
from greenroom.integrations.blog.article import ArticleRefs
from greenroom.integrations.blog.markup import excerpt
from greenroom.integrations.blog.settings import BlogSettings
from greenroom.integrations.blog.tools import WRITE_BLOG_ARTICLE

SHARE_LINK = "share_link"
SHARE_WITHIN = 7 * DAY


def _page(url: str) -> tuple[str, int | None, str, str]:
    parts = urlsplit(url)
    return host_of(url), parts.port, parts.path.rstrip("/"), parts.query


async def shows(page: str, text: str, characters: int = 45) -> bool:
    """Whether the page holds the start of the text, however it is punctuated."""
    wanted = " ".join(words(text))[:characters]
    return bool(page) and await asyncio.to_thread(lambda: wanted in " ".join(words(html.unescape(page))))


async def opened(http: Http, url: str) -> str:
    """The page at this very address, or nothing. Many sites answer for a missing page with their front page."""
    for _ in range(4):
        try:
            reply = await http.request("GET", url, seconds=10)
            moved_to = urljoin(url, reply.headers.get("location", ""))
            if moved_to == url or _page(moved_to) != _page(url):
                break
        except (ServiceError, ValueError):
            return ""
        url = moved_to
    return reply.body.decode(errors="replace") if reply.status == 200 else ""


async def is_reachable(http: Http, url: str, title: str) -> bool:
    return await shows(await opened(http, url), title)


def _key(article: Action) -> str:
    return f"blog:share:{article.id}"


@dataclass(frozen=True)
class Sharing:
    context: Context[BlogSettings]
    sites: frozenset[str]
    """Only an address on these is opened or shared, whatever the blog's API returned."""

    async def unshared(self) -> list[Action]:
        context = self.context
        since = context.clock.now() - SHARE_WITHIN
        published = await context.engine.history(tools=[WRITE_BLOG_ARTICLE.name], states=[State.PUBLISHED], since=since)
        mine = [each for each in published if each.character == context.profile.id]
        linked = [each for each in mine if host_of(each.url or "") in self.sites]
        new = await context.engine.unseen([*map(_key, linked)]) if linked else set()
        return [each for each in linked if _key(each) in new]

    async def read(self, cursor: Cursor) -> Findings:
        """Offers the newest unshared article, and only that, so that a site that was down brings no burst."""
        for article in await self.unshared():
            if article.url and await is_reachable(self.context.http, article.url, article.title):
                task = Observation(
                    key=_key(article),
                    kind=Kind.TASK,
                    tools=(SHARE_LINK,),
                    heading="Your new article is live:",
                    title=article.title,
                    text=excerpt(article.content, 400),
                    url=article.url,
                    label=article.label,
                    refs=ArticleRefs(url=article.url).refs,
                    request="Share it, saying in fresh words why it is worth reading. The link is added for you.",
                )
                return Findings([task])
        return Findings()
