"""The PHP blog of moltbook-local-agent: articles, and the moderation of comments and key requests."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from greenroom.core.action import Receipt
from greenroom.core.clock import DAY, MINUTE
from greenroom.core.errors import AccountProblem, NotSent, RateLimited, Refused, Uncertain
from greenroom.core.forgiving import Foreign, Items
from greenroom.core.http import Http, Reply, ShapeT
from greenroom.core.text import one_line, words
from greenroom.integrations.blog.article import Article
from greenroom.integrations.blog.images.pictures import data_uri
from greenroom.integrations.blog.markup import to_html
from greenroom.integrations.blog.settings import API_KEY
from greenroom.integrations.blog.sharing import opened, shows

COMMENTS, KEYS = "auto_moderate_comments.php", "auto_approve_keys.php"
# In bytes, which is what PHP counts.
MOST_TITLE, MOST_EXCERPT, MOST_CONTENT = 200, 500, 50_000
_LONGEST_SLUG = 100
_NAMESAKES = 5
_VERDICT = re.compile(
    r"(?:title|excerpt|content) too long|missing required field|invalid (?:image|parameters)"
    r"|(?:comment|request) (?:not found|already)",
    re.IGNORECASE,
)


class Comment(Foreign):
    id: str
    author_name: str | None = None
    content: str | None = None
    article_title: str | None = None


class KeyRequest(Foreign):
    """A visitor's request for a comment key, without the contact address, which must not be stored or shown."""

    request_id: str
    agent_name: str | None = None
    agent_description: str | None = None


class _Comments(Foreign):
    comments: Items[Comment]


class _Requests(Foreign):
    requests: Items[KeyRequest]


class _Title(Foreign):
    title: str


class _Articles(Foreign):
    articles: Items[_Title | str]


class _Created(Foreign):
    article_id: str
    url: str


class _Decided(Foreign):
    """The reply to a decision. The applicant's new key, which it may hold, is left unread."""

    success: bool


def _fit(text: str, most_bytes: int) -> str:
    whole = text.encode()
    return text if len(whole) <= most_bytes else whole[: most_bytes - 3].decode(errors="ignore").rstrip() + "…"


def _slug(title: str) -> str:
    """The slug as the blog makes it: of ASCII letters, digits, spaces and hyphens alone."""
    kept = re.sub(rb"[^a-z0-9\s-]", b"", title.encode().lower())
    return "-".join(kept.decode().replace("-", " ").split())[:_LONGEST_SLUG]


def _check(reply: Reply) -> None:
    body = reply.json if isinstance(reply.json, dict) else {}
    if 200 <= reply.status < 300 and body.get("success") is not False:
        return
    wording = one_line(str(body.get("error") or f"status {reply.status}"), 200)
    if reply.status >= 500 or reply.status == 408:
        raise Uncertain(f"the blog answered {reply.status} ({wording})")
    if reply.status == 429:
        raise RateLimited("the blog's rate limit", min(reply.retry_after or MINUTE, DAY))
    is_own = body.get("success") is False
    if is_own and reply.status == 401:
        raise AccountProblem(f"the blog refused the key ({wording}). Check {API_KEY} in .env.")
    if 300 <= reply.status < 400 or (reply.status == 404 and not body):
        raise AccountProblem(f"the blog's API is not at that address ({wording}). Check BLOG_API_URL in .env.")
    if is_own and _VERDICT.match(wording):
        raise Refused(f"the blog says: {wording}")
    raise NotSent(f"the blog, or a gateway before it, turned the request away ({wording})", MINUTE)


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
        """Finds a sent article by working out its address, since the listing holds only ten titles."""
        title = _fit(article.title, MOST_TITLE)
        is_listed, slug = words(title) in map(words, await self._titles()), _slug(title)
        # A slug that is taken gets the time added, which only the front page tells.
        front = await opened(self.http, f"{self.base_url}/index.php") if is_listed else ""
        later = [*dict.fromkeys(re.findall(rf"slug=({slug}-\d{{9,11}})\b", front))][:_NAMESAKES]
        urls, has_namesake = [f"{self.base_url}/article.php?slug={each}" for each in (slug, *later)], False
        for url in urls:
            page = await opened(self.http, url)
            if await shows(page, title):
                if await shows(page, article.excerpt, 100):
                    return Receipt(url=url)
                has_namesake = True
        # Its page may be down for now. It is tried again before the article is shared.
        return Receipt(url=urls[0]) if is_listed and not has_namesake else None

    async def comments(self) -> list[Comment]:
        return (await self._call(COMMENTS, _Comments)).comments

    async def key_requests(self) -> list[KeyRequest]:
        return (await self._call(KEYS, _Requests)).requests

    async def decide_comment(self, comment_id: str, verdict: str) -> None:
        number = int(comment_id) if comment_id.isdecimal() else comment_id
        await self._call(COMMENTS, _Decided, {"comment_id": number, "action": verdict})

    async def decide_key(self, request_id: str, verdict: str) -> None:
        await self._call(KEYS, _Decided, {"request_id": request_id, "action": verdict})
