"""Stand-ins for Wikipedia and for the owner's domains, which serve a few sample articles."""

from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from greenroom.core.integration import Enrolment, Integration, Profile, Sandbox, Stage
from greenroom.core.text import words

WIKI_HOST = "wikipedia.sandbox.test"
PAGES_HOST = "pages.sandbox.test"


async def locate(host: str) -> str:
    """Stands in for a name server, which a rehearsal never asks."""
    return PAGES_HOST


class ResearchSandbox(Sandbox):
    def __init__(self, stage: Stage, integration: Integration[Any]) -> None:
        self.integration, self._stage = integration, stage
        samples = (Path(__file__).parent / "sample_articles.txt").read_text(encoding="utf-8")
        self.articles = dict(sample.strip().split("\n", 1) for sample in samples.split("\n\n"))
        self.searches: list[str] = []
        self.busy_until = 0.0
        """Wikipedia answers 429 until then."""
        self._told_to_wait = 0.0
        self.apps = {
            WIKI_HOST: Starlette(routes=[Route("/w/api.php", self._api)]),
            PAGES_HOST: Starlette(routes=[Route("/{title:path}", self._page)]),
        }

    def enrol(self, profile: Profile, settings: Any) -> Enrolment:
        return Enrolment(settings={"wiki_url": f"https://{WIKI_HOST}/w/api.php"})

    def _search(self, query: str) -> list[str]:
        """Finds the closest samples even when none matches, since so few cannot cover a character's interests."""
        self.searches.append(query)
        titles = self._stage.random.sample([*self.articles], len(self.articles))
        return sorted(titles, key=lambda title: -len(set(words(query)) & set(words(self.articles[title]))))

    async def _api(self, request: Request) -> Response:
        now, asked = self._stage.clock.now(), request.query_params
        if not request.headers.get("user-agent", "").startswith("Greenroom/"):
            self.broken_rules.append("a request to Wikipedia did not name its client")
        if now < self._told_to_wait:
            self.broken_rules.append("Wikipedia's Retry-After was ignored")
        if now < self.busy_until:
            self._told_to_wait = self.busy_until
            return Response(status_code=429, headers={"Retry-After": f"{self.busy_until - now + 1:.0f}"})
        titles = [asked["titles"]] if "titles" in asked else self._search(asked["gsrsearch"])[: int(asked["gsrlimit"])]
        pages = [
            {
                "title": title,
                "index": index,
                "extract": self.articles.get(title, ""),
                "fullurl": f"https://{WIKI_HOST}/wiki/{quote(title.replace(' ', '_'))}",
            }
            for index, title in enumerate(titles, 1)
        ]
        # The real one does not list results in their order either.
        return JSONResponse({"query": {"pages": pages[::-1]}} if pages else {})

    async def _page(self, request: Request) -> Response:
        title = request.path_params["title"]
        links = "".join(f'<li><a href="/{quote(each)}">{escape(each)}</a></li>' for each in self.articles)
        text = self.articles.get(title, "This site collects short articles on memory, systems and nature.")
        head = f"<head><title>{escape(title or request.headers['host'])}</title></head>"
        return HTMLResponse(f"<html>{head}<body><article><p>{escape(text)}</p></article><ul>{links}</ul></body></html>")
