"""Searches and reads a MediaWiki through its TextExtracts API."""

import asyncio
import re
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.errors import RateLimited, Refused
from greenroom.core.forgiving import Items
from greenroom.core.http import USER_AGENT, Http
from greenroom.core.text import one_line
from greenroom.integrations.research.records import Lead, Page
from greenroom.integrations.research.settings import ResearchSettings

_RESULTS = 4
_PASSING = re.compile("ratelimited|maxlag|readonly|internal_api_error|busy|backend|timeout")
_HEADING = re.compile(r"^=+ .* =+$", re.MULTILINE)


class _Article(BaseModel):
    title: str
    index: int = 0
    extract: str = ""
    fullurl: str = ""
    pageprops: dict[str, object] = {}


class _Query(BaseModel):
    pages: Items[_Article] = []


class _Error(BaseModel):
    code: str = ""
    info: str = ""


class _Answer(BaseModel):
    query: _Query = _Query()
    error: _Error | None = None


def user_agent(settings: ResearchSettings) -> str:
    return f"{USER_AGENT} (research by an AI character{'; ' if settings.contact else ''}{settings.contact})"


@dataclass(frozen=True)
class Wikipedia:
    http: Http
    settings: ResearchSettings
    turns: asyncio.Semaphore

    async def search(self, query: str) -> list[Lead]:
        found = await self._ask(generator="search", gsrsearch=query, gsrlimit=_RESULTS + 2, exintro=1)
        ranked = sorted(found, key=lambda article: article.index)
        leads = [Lead(title=each.title, url=each.fullurl, teaser=one_line(each.extract, 120)) for each in ranked]
        return leads[:_RESULTS]

    async def read(self, title: str) -> Page:
        for article in await self._ask(titles=title, redirects=1):
            if text := _HEADING.sub("", article.extract).strip():
                return Page(title=article.title, url=article.fullurl, text=text)
        raise Refused(f"Wikipedia has no text under “{title}”")

    async def _ask(self, **parameters: str | int) -> list[_Article]:
        common = {"action": "query", "format": "json", "formatversion": 2, "explaintext": 1}
        wanted = {"prop": "extracts|info|pageprops", "inprop": "url", "ppprop": "disambiguation"}
        async with self.turns:
            reply = await self.http.request(
                "GET",
                self.settings.wiki_url,
                params={**common, **wanted, **parameters},
                headers={"User-Agent": user_agent(self.settings)},
                seconds=self.settings.timeout_seconds,
            )
        pause = RateLimited("Wikipedia asked for a pause", min(reply.retry_after or 5 * MINUTE, 24 * HOUR))
        if reply.status in (429, 503):
            raise pause
        if reply.status == 403:
            raise RateLimited("Wikipedia refused this client. Set research.contact, which its policy asks for", HOUR)
        try:
            answer = _Answer.model_validate(reply.json if reply.status == 200 else None)
        except ValidationError:
            cause = f"research.wiki_url did not answer as a MediaWiki API does (status {reply.status})"
            raise RateLimited(cause, pause.retry_after) from None
        if answer.error:
            limited = _PASSING.search(answer.error.code)
            raise pause if limited else Refused(f"Wikipedia says: {one_line(answer.error.info, 200)}")
        return [each for each in answer.query.pages if each.fullurl and "disambiguation" not in each.pageprops]
