"""Gives each character a blog of the kind that it has, and stands in for the painters on other machines."""

from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import yaml
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from greenroom.core.clock import MINUTE
from greenroom.core.integration import Enrolment, Integration, Profile, Sandbox, Stage
from greenroom.integrations.blog.article import slug_of
from greenroom.integrations.blog.images import pictures
from greenroom.integrations.blog.markup import to_html
from greenroom.integrations.blog.sandbox.php_blog import PhpBlog
from greenroom.integrations.blog.settings import API_KEY, PROXY_KEY, BlogSettings
from greenroom.integrations.blog.site import LAYOUTS

HOST = "blog.sandbox.test"


@dataclass
class _Hosted:
    """A folder that somebody builds and deploys."""

    root: Path
    generator: str
    first_asked: dict[str, float] = field(default_factory=dict)


class BlogSandbox(Sandbox):
    def __init__(self, stage: Stage, integration: Integration[Any]) -> None:
        self.integration, self._stage = integration, stage
        self.blogs: dict[str, PhpBlog] = {}
        self.sites: dict[str, _Hosted] = {}
        self.deploy_seconds = 10 * MINUTE
        """A folder's article is missing for this long after it is first asked for."""
        self.painted: list[str] = []
        self._painter_key = self._new_key()
        routes = [
            Route("/api/generate-image", self._paint, methods=["POST"]),
            Route("/{owner}/api/{script}", self._api, methods=["GET", "POST"]),
            Route("/{owner}/article.php", self._article),
            Route("/{owner}/index.php", lambda request: self.blogs[request.path_params["owner"]].front_page()),
            Route("/{owner}/posts/{slug}/", self._post),
        ]
        self.apps = {HOST: Starlette(routes=routes)}

    def _new_key(self) -> str:
        return f"{self._stage.random.getrandbits(128):032x}"

    def enrol(self, profile: Profile, settings: BlogSettings) -> Enrolment:
        owner = slug_of(profile.id) or "blog"
        owner += f"-{len(self.blogs) + len(self.sites)}" if owner in self.blogs or owner in self.sites else ""
        url = f"https://{HOST}/{owner}"
        # A local painter is left as it is, like a local model. Any other is played by this server.
        images = settings.images.model_copy(update={"proxy": True, "proxy_url": f"https://{HOST}", "fal": False})
        changes, secrets = {"base_url": url, "images": images}, {PROXY_KEY: self._painter_key}
        if settings.folder or not settings.api_url:
            self.sites[owner] = _Hosted((self._stage.folder / "blogs" / owner).absolute(), settings.generator)
            return Enrolment(secrets, {**changes, "folder": str(self.sites[owner].root), "api_url": None})
        self.blogs[owner] = PhpBlog(url, self._new_key(), self.broken_rules)
        return Enrolment({**secrets, API_KEY: self.blogs[owner].key}, {**changes, "api_url": f"{url}/api"})

    async def _paint(self, request: Request) -> Response:
        if request.headers.get("x-api-key") != self._painter_key:
            self.broken_rules.append("an image was asked for without the key")
            return JSONResponse({"detail": "wrong key"}, 403)
        self.painted.append((await request.json())["prompt"])
        return JSONResponse({"success": True, "data_uri": pictures.data_uri(pictures.plain(self.painted[-1]))})

    async def _api(self, request: Request) -> Response:
        return await self.blogs[request.path_params["owner"]].api(request.path_params["script"], request)

    async def _article(self, request: Request) -> Response:
        return self.blogs[request.path_params["owner"]].page(request.query_params.get("slug", ""))

    async def _post(self, request: Request) -> Response:
        site, slug = self.sites[request.path_params["owner"]], request.path_params["slug"]
        file = next(site.root.glob(LAYOUTS[site.generator].post.format(slug=slug, day="????-??-??")), None)
        now = self._stage.clock.now()
        if not file or now < site.first_asked.setdefault(slug, now) + self.deploy_seconds:
            return HTMLResponse("<h1>Not found</h1>", 404)
        _, front, text = file.read_text(encoding="utf-8").split("---\n", 2)
        return HTMLResponse(f"<h1>{escape(yaml.safe_load(front)['title'])}</h1>{to_html(text)}")
