"""The PHP blog of moltbook-local-agent: articles, and the moderation of comments and key requests."""

from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urljoin

from pydantic import BaseModel, ConfigDict

from greenroom.core.action import Receipt
from greenroom.core.clock import DAY, MINUTE
from greenroom.core.errors import AccountProblem, RateLimited, Refused, Uncertain
from greenroom.core.http import Http, Reply
from greenroom.core.text import one_line, words
from greenroom.integrations.blog.article import Article, slug_of
from greenroom.integrations.blog.images.pictures import data_uri
from greenroom.integrations.blog.markup import to_html
from greenroom.integrations.blog.settings import API_KEY
from greenroom.integrations.blog.sharing import is_reachable

ShapeT = TypeVar("ShapeT", bound=BaseModel)
COMMENTS, KEYS = "auto_moderate_comments.php", "auto_approve_keys.php"
# In bytes, which is what PHP counts.
MOST_TITLE, MOST_EXCERPT, MOST_CONTENT = 200, 500, 50_000


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Comment(_Shape):
    id: str
    author_name: str | None = None
    content: str | None = None
    article_title: str | None = None


class KeyRequest(_Shape):
    """Its contact address is never read, so it cannot be stored or shown."""

    request_id: str
    agent_name: str | None = None
    agent_description: str | None = None


class _Comments(_Shape):
    comments: list[Comment]


class _Requests(_Shape):
    requests: list[KeyRequest]


class _Title(_Shape):
    title: str


class _Articles(_Shape):
    articles: list[_Title | str]


class _Created(_Shape):
    article_id: str
    url: str


class _Decided(_Shape):
    """An approval's reply also holds the applicant's new key, which is left unread."""

    success: bool


def _fit(text: str, most_bytes: int) -> str:
    whole = text.encode()
    return text if len(whole) <= most_bytes else whole[: most_bytes - 3].decode(errors="ignore").rstrip() + "…"


def _check(reply: Reply) -> None:
    body = reply.json if isinstance(reply.json, dict) else {}
    if 200 <= reply.status < 300 and body.get("success") is not False:
        return
    wording = one_line(str(body.get("error") or f"status {reply.status}"), 200)
    if reply.status >= 500 or reply.status == 408:
        raise Uncertain(f"the blog answered {reply.status} ({wording})")
    if reply.status == 429:
        raise RateLimited("the blog's rate limit", min(reply.retry_after or MINUTE, DAY))
    if reply.status in (401, 403):
        raise AccountProblem(f"the blog refused the key ({wording}). Check {API_KEY} in .env.")
    if 300 <= reply.status < 400 or (reply.status == 404 and not body):
        raise AccountProblem(f"the blog's API is not at that address ({wording}). Check BLOG_API_URL in .env.")
    raise Refused(f"the blog says: {wording}")


@dataclass(frozen=True, repr=False)
class Api:
    http: Http
    url: str
    base_url: str
    key: str

    async def _call(self, script: str, shape: type[ShapeT], body: dict[str, Any] | None = None) -> ShapeT:
        method = "POST" if body else "GET"
        reply = await self.http.request(method, f"{self.url}/{script}", headers={"X-API-Key": self.key}, json=body)
        _check(reply)
        return reply.read_as(shape, "the blog")

    async def _titles(self) -> list[str]:
        listed = (await self._call("get_articles.php", _Articles)).articles
        return [each if isinstance(each, str) else each.title for each in listed]

    async def check(self) -> None:
        await self._titles()

    async def publish(self, article: Article) -> Receipt:
        body = {
            "title": _fit(article.title, MOST_TITLE),
            "excerpt": _fit(article.excerpt, MOST_EXCERPT),
            # The blog prints this as it is.
            "content": to_html(article.markdown),
            "image_data": data_uri(article.image),
        }
        created = await self._call("post_article.php", _Created, body)
        try:
            return Receipt(remote_id=created.article_id, url=urljoin(f"{self.base_url}/", created.url))
        except ValueError:
            raise Uncertain("the blog's reply gives the article a malformed address") from None

    async def find(self, article: Article) -> Receipt | None:
        if words(_fit(article.title, MOST_TITLE)) not in map(words, await self._titles()):
            return None
        # The listing holds titles alone, so the address is worked out, and believed only if the article is there.
        url = f"{self.base_url}/article.php?slug={slug_of(article.title)}"
        if await is_reachable(self.http, url, article.title):
            return Receipt(url=url)
        return Receipt(note="the blog lists it, but its address was lost, so it will not be shared")

    async def comments(self) -> list[Comment]:
        return (await self._call(COMMENTS, _Comments)).comments

    async def key_requests(self) -> list[KeyRequest]:
        return (await self._call(KEYS, _Requests)).requests

    async def decide_comment(self, comment_id: str, verdict: str) -> None:
        number = int(comment_id) if comment_id.isdecimal() else comment_id
        await self._call(COMMENTS, _Decided, {"comment_id": number, "action": verdict})

    async def decide_key(self, request_id: str, verdict: str) -> None:
        await self._call(KEYS, _Decided, {"request_id": request_id, "action": verdict})
