"""One character's research: search, read, sum up. Each stage is saved, so it can go on in a later session."""

from collections.abc import Iterable, Sequence
from random import Random

from greenroom.core.action import Draft, Note, Result, State
from greenroom.core.clock import DAY, span
from greenroom.core.errors import RateLimited, Refused, ServiceError
from greenroom.core.integration import Connection, Context
from greenroom.core.labels import FROM_STRANGER
from greenroom.core.observation import Observation
from greenroom.core.saved import Saved
from greenroom.core.scripts import pieces, word_count
from greenroom.core.text import one_line, words
from greenroom.core.tool import Tool
from greenroom.integrations.research import screens
from greenroom.integrations.research.pages import Pages
from greenroom.integrations.research.records import Inquiry, Lead
from greenroom.integrations.research.settings import ResearchSettings
from greenroom.integrations.research.tools import READ_PAGE, RESEARCH_COMPLETE, TOOLS, WIKI_READ, WIKI_SEARCH
from greenroom.integrations.research.wikipedia import Wikipedia

_INQUIRY = Saved("inquiry", Inquiry, Inquiry())
_PAUSE, _CAUSE = Saved("paused until", float, 0.0), Saved("paused because", str, "it asked")
_VISITED = Saved[tuple[str, ...]]("visited", tuple[str, ...], ())
_REPEAT_WINDOW = 30 * DAY
_MOST_VISITED = 500
_MOST_LEADS = 6
_FEWEST_WORDS = 5


def _pick(leads: Iterable[Lead], title: str) -> Lead:
    if not (lead := next((lead for lead in leads if lead.title == title), None)):
        raise Refused(f"“{title}” is no longer among the pages on offer")
    return lead


class Researcher(Connection):
    def __init__(self, context: Context[ResearchSettings], wikipedia: Wikipedia, pages: Pages) -> None:
        self._context, self._engine, self._settings = context, context.engine, context.settings
        self._wikipedia, self._pages = wikipedia, pages
        self.tools = [tool for tool in TOOLS if tool is not READ_PAGE or context.settings.domains]

    async def _inquiry(self) -> Inquiry:
        inquiry = await _INQUIRY.fetch(self._engine)
        return inquiry if self._context.clock.now() - inquiry.touched_at < DAY else Inquiry(step=inquiry.step)

    async def _keep(self, inquiry: Inquiry) -> Observation | None:
        """Saves the stage that was reached, and returns its screen."""
        inquiry = inquiry.but(step=inquiry.step + 1, touched_at=self._context.clock.now())
        await _INQUIRY.store(self._engine, inquiry)
        return screens.under_way(f"research:{inquiry.step}", inquiry) if inquiry.articles or inquiry.read else None

    async def _has_room(self, tool: Tool, most: int) -> bool:
        since, states = self._context.clock.now() - DAY, (State.DONE, State.FAILED)
        return len(await self._engine.history(tools=[tool.name], states=states, since=since, limit=most)) < most

    async def _queries(self, limit: int) -> list[str]:
        since = self._context.clock.now() - _REPEAT_WINDOW
        searches = await self._engine.history(tools=[WIKI_SEARCH.name], states=[State.DONE], since=since, limit=limit)
        return [str(search.arguments["query"]) for search in searches]

    async def screen(self, mode: str) -> Observation | None:
        now, settings = self._context.clock.now(), self._settings
        if mode != "research" or not await self._has_room(RESEARCH_COMPLETE, settings.reports_per_day):
            return None
        key, inquiry = f"research:screen:{now}", await self._inquiry()
        random = Random(inquiry.step)  # the screen stays the same until something is done
        searched = [one_line(query, 40) for query in await self._queries(4)]
        interests, starts = self._context.profile.interests, self._pages.starts
        screen = screens.start(
            key,
            random.sample(interests, min(len(interests), 3)),
            searched,
            random.sample(starts, min(len(starts), _MOST_LEADS)),
        )
        if inquiry.articles or inquiry.read:
            # Starting afresh stays on offer, for a character that cannot yet afford the next tool.
            current = screens.under_way(key, inquiry)
            screen = current.but(
                tools=tuple(dict.fromkeys((*current.tools, *screen.tools))),
                choices={**screen.choices, **current.choices},
                request=f"{current.request} You may instead search for a new topic.",
            )
        screen = await self._within_limits(screen)
        return screen if screen.tools else None

    async def _within_limits(self, screen: Observation) -> Observation:
        most = self._settings.searches_per_day
        spent = {tool.name for tool in (WIKI_SEARCH, READ_PAGE) if not await self._has_room(tool, most)}
        if self._context.clock.now() < await _PAUSE.fetch(self._engine):
            spent |= {WIKI_SEARCH.name, WIKI_READ.name}
        usable = {tool.name for tool in self.tools} - spent
        return screen.but(tools=tuple(name for name in screen.tools if name in usable))

    async def run(self, draft: Draft) -> Result:
        inquiry = await self._inquiry()
        try:
            if draft.tool == WIKI_SEARCH.name:
                result = await self._search(inquiry, one_line(draft.arguments["query"], 200))
            elif draft.tool == RESEARCH_COMPLETE.name:
                result = await self._complete(inquiry, draft)
            else:
                result = await self._read(inquiry, draft)
        except RateLimited as error:
            await _PAUSE.store(self._engine, self._context.clock.now() + error.retry_after)
            await _CAUSE.store(self._engine, str(error))
            raise
        return result.but(next=result.next and await self._within_limits(result.next))

    async def _search(self, inquiry: Inquiry, query: str) -> Result:
        if not words(query):
            return Result(summary="there was nothing to search for", earns=False)
        repeated = any(set(words(query)) == set(words(earlier)) for earlier in await self._queries(400))
        articles = await self._unvisited(await self._wikipedia.search(query))
        following = await self._keep(Inquiry(step=inquiry.step, query=query, repeated=repeated, articles=articles))
        found = ", ".join(lead.title for lead in articles) or "nothing new"
        summary = f"searched {'again ' if repeated else ''}for “{query}”, and found {found}"
        return Result(summary=summary, next=following, earns=bool(articles) and not repeated)

    async def _unvisited(self, leads: Sequence[Lead]) -> tuple[Lead, ...]:
        visited = set(await _VISITED.fetch(self._engine))
        by_title = {lead.title: lead for lead in leads if lead.url not in visited}
        return tuple(by_title.values())[:_MOST_LEADS]

    async def _read(self, inquiry: Inquiry, draft: Draft) -> Result:
        on_wikipedia = draft.tool == WIKI_READ.name
        leads = inquiry.articles if on_wikipedia else (*inquiry.links, *self._pages.starts)
        lead = _pick(leads, draft.arguments["page"])
        if not on_wikipedia and lead not in inquiry.links:
            inquiry = Inquiry(step=inquiry.step)
        inquiry = inquiry.but(
            articles=tuple(each for each in inquiry.articles if each != lead),
            links=tuple(each for each in inquiry.links if each != lead),
        )
        try:
            page = await (self._wikipedia.read(lead.title) if on_wikipedia else self._pages.read(lead.url))
        except ServiceError as error:
            if not isinstance(error, RateLimited):
                await self._keep(inquiry)  # so that the same dead end is not offered again
            raise
        visited = await _VISITED.fetch(self._engine)
        is_new = page.url not in visited
        await _VISITED.store(self._engine, tuple(dict.fromkeys((*visited, lead.url, page.url)))[-_MOST_VISITED:])
        kept = page.but(text=one_line(page.text, screens.SHOWN_CHARACTERS), links=(), is_new=is_new)
        links = await self._unvisited((*page.links, *inquiry.links))
        following = await self._keep(inquiry.but(read=(*inquiry.read, kept), links=links))
        return Result(summary=f"read {page.title} ({page.url})", next=following, earns=is_new and not inquiry.repeated)

    async def _complete(self, inquiry: Inquiry, draft: Draft) -> Result:
        if not inquiry.read:
            return Result(summary="nothing has been read, so there are no findings to keep", earns=False)
        if word_count(pieces(draft.content)) < _FEWEST_WORDS:
            return Result(summary="the findings were empty, so the research stays open", earns=False)
        topic = one_line(draft.arguments["topic"], 80) or inquiry.read[0].title
        sources = tuple(page.url for page in inquiry.read)
        note = Note(
            text=f"{topic}: {one_line(draft.content, 1000)}",
            category="research_notes",
            label=draft.label | FROM_STRANGER,
            origin="research",
            sources=sources,
        )
        await self._keep(Inquiry(step=inquiry.step))
        earns = not inquiry.repeated and any(page.is_new for page in inquiry.read)
        return Result(summary=f"saved findings on {topic}, from {' and '.join(sources)}", notes=(note,), earns=earns)

    async def status(self) -> dict[str, str]:
        inquiry, lines = await self._inquiry(), {}
        if inquiry.articles or inquiry.read:
            lines["research"] = f"{inquiry.query or inquiry.read[0].title}: {len(inquiry.read)} read so far"
        if (wait := await _PAUSE.fetch(self._engine) - self._context.clock.now()) > 0:
            lines["wikipedia"] = f"left alone for another {span(wait)}: {await _CAUSE.fetch(self._engine)}"
        return lines
