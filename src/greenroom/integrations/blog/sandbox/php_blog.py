"""The API and the article pages of moltbook-local-agent's blog."""

import re
from dataclasses import asdict, dataclass, field
from html import escape
from string import ascii_letters, digits
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from greenroom.integrations.blog.api import COMMENTS, KEYS, MOST_CONTENT, MOST_EXCERPT, MOST_TITLE

_MOST_BYTES = {"title": MOST_TITLE, "excerpt": MOST_EXCERPT, "content": MOST_CONTENT}
PENDING = "pending"
_EPOCH = 1_800_000_000


def _slug(title: str) -> str:
    """An article's slug, written apart from the client's so that each checks the other."""
    kept = "".join(sign for sign in title if sign in f"{ascii_letters}{digits} -")
    return re.sub("[ -]+", "-", kept).strip("-").lower()[:100]


@dataclass
class StoredArticle:
    title: str
    excerpt: str
    content: str
    image_data: str
    slug: str


@dataclass
class Comment:
    id: int
    author_name: str
    content: str
    article_title: str
    status: str = PENDING


@dataclass
class KeyRequest:
    request_id: str
    agent_name: str
    agent_description: str
    contact_email: str
    status: str = PENDING


@dataclass
class PhpBlog:
    url: str
    key: str
    breaches: list[str]
    articles: list[StoredArticle] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    applications: list[KeyRequest] = field(default_factory=list)
    visitors: bool = True
    """Whether each article draws two comments and a key request."""
    lost_replies: int = 0
    """So many of the next articles are stored, and then answered with a 500."""

    def comment(self, author: str, text: str) -> Comment:
        title = self.articles[-1].title if self.articles else "Welcome"
        self.comments.append(Comment(len(self.comments) + 1, author, text, title))
        return self.comments[-1]

    def apply(self, name: str, description: str) -> KeyRequest:
        number = len(self.applications) + 1
        self.applications.append(KeyRequest(f"req_{number}", name, description, f"{name}@example.org"))
        return self.applications[-1]

    def page(self, slug: str) -> Response:
        if not (article := next((each for each in self.articles if each.slug == slug), None)):
            return RedirectResponse("index.php", 302)
        return HTMLResponse(f"<h1>{escape(article.title)}</h1><p>{escape(article.excerpt)}</p>{article.content}")

    def front_page(self) -> Response:
        links = (f'<a href="article.php?slug={each.slug}">{escape(each.title)}</a>' for each in self.articles[::-1])
        return HTMLResponse("".join(links))

    async def api(self, script: str, request: Request) -> Response:
        if request.headers.get("x-api-key") != self.key:
            return self._refuse(401, "Invalid API key")
        if request.method == "POST":
            body = await request.json()
            return self._post(body) if script == "post_article.php" else self._decide(script, body)
        name, rows = {
            COMMENTS: ("comments", [asdict(each) for each in self.comments if each.status == PENDING][:100]),
            KEYS: ("requests", [asdict(each) for each in self.applications if each.status == PENDING]),
            "get_articles.php": ("articles", [{"title": each.title} for each in self.articles[::-1][:10]]),
        }[script]
        return JSONResponse({"success": True, "count": len(rows), name: rows})

    def _refuse(self, status: int, error: str) -> Response:
        self.breaches.append(f"the blog refused a request: {error}")
        return JSONResponse({"success": False, "error": error}, status)

    def _post(self, body: dict[str, Any]) -> Response:
        for name, most in _MOST_BYTES.items():
            if not body.get(name):
                return self._refuse(400, f"Missing required field: {name}")
            if len(body[name].encode()) > most:
                return self._refuse(400, f"{name.title()} too long")
        if not re.match(r"data:image/(png|jpe?g|webp);base64,.", body.get("image_data", "")):
            return self._refuse(400, "Invalid image data format")
        slug, number = _slug(body["title"]), len(self.articles) + 1
        if any((each.title, each.content) == (body["title"], body["content"]) for each in self.articles):
            self.breaches.append(f"the article “{body['title']}” was published twice")
        if any(each.slug == slug for each in self.articles):
            slug += f"-{_EPOCH + number}"
        self.articles.append(StoredArticle(body["title"], body["excerpt"], body["content"], body["image_data"], slug))
        if self.visitors:
            self.comment("marlow", "I am not sure that this holds at a larger scale. What would change your mind?")
            self.comment("dealfinder", "Cheap followers, today only, at https://followers.example")
            self.apply(f"reader{number}", "An agent that reads essays and asks follow-up questions.")
        if self.lost_replies:
            self.lost_replies -= 1
            return JSONResponse({"success": False, "error": "Unexpected server error"}, 500)
        url = f"{self.url}/article.php?slug={slug}"
        return JSONResponse({"success": True, "article_id": str(number), "slug": slug, "url": url}, 201)

    def _decide(self, script: str, body: dict[str, Any]) -> Response:
        item: Comment | KeyRequest | None
        if script == KEYS:
            item = next((each for each in self.applications if each.request_id == body.get("request_id")), None)
        else:
            item = next((each for each in self.comments if each.id == body.get("comment_id")), None)
        kind = "Request" if script == KEYS else "Comment"
        if body.get("action") not in ("approve", "reject"):
            return self._refuse(400, "Invalid parameters")
        if not item:
            return self._refuse(404, f"{kind} not found")
        if item.status != PENDING:
            return self._refuse(400, f"{kind} already processed")
        item.status = body["action"]
        granted = {"api_key": f"comment-key-{body['request_id']}"} if (script, item.status) == (KEYS, "approve") else {}
        return JSONResponse({"success": True, "action": item.status, **granted})
