import asyncio
import json

import httpx2
import pytest

from greenroom.app.installed import installed_catalogue
from greenroom.character.environment import Environment
from greenroom.core.action import Draft
from greenroom.core.clock import HOUR
from greenroom.core.errors import GreenroomError, RateLimited, Refused
from greenroom.core.http import Http
from greenroom.integrations.research.settings import ResearchSettings
from greenroom.integrations.research.wikipedia import Wikipedia
from tests.support.models import Puppet, offered, prompt_of
from tests.support.theatre import write_character

ALONE = {"research": True, "moltbook": False, "focus": {"quiet_hours": 1}}
FINDINGS = {"topic": "Forgetting", "content": "Most of what is lost goes within the first day."}


class Hand:
    """Uses the research tools directly."""

    def __init__(self, theatre):
        self.theatre = theatre

    @property
    def connection(self):
        return self.theatre.runtime.cast["wren"].channels["research"].connection

    async def __call__(self, tool, **arguments):
        subject = await self.connection.screen("research")
        return await self.connection.run(Draft(tool=tool, arguments=arguments, subject=subject, label=subject.label))


async def test_a_character_searches_reads_and_keeps_findings_with_their_source(stage):
    theatre = stage(ALONE, model=Puppet(lambda r: {"query": "Ebbinghaus"} if offers_first(r, "wiki_search") else None))
    await theatre.play(6)
    done = theatre.actions(account="research:wren", state="done")
    assert [action.tool for action in done[:3]] == ["wiki_search", "wiki_read", "research_complete"]
    assert done[1].arguments == {"page": "Forgetting curve"}
    assert "nonsense syllables" in prompt_of(theatre.model.offering("research_complete")[0])
    (note,) = done[2].result.notes
    assert note.sources == ("https://wikipedia.sandbox.test/wiki/Forgetting_curve",)
    assert note.label.trust == "stranger" and done[2].result.earns
    assert not theatre.breaches()


async def test_a_small_model_that_copies_the_examples_is_asked_for_a_search_and_findings_of_its_own(stage):
    own = {"wiki_search": {"query": "Ebbinghaus"}, "research_complete": FINDINGS}

    def copy_until_told(request):
        if (tool := next(iter(offered(request)), None)) not in own:
            return None
        shown = next(message["content"] for message in request.messages if message["role"] == "assistant")
        return own[tool] if "write your own" in prompt_of(request) else json.loads(shown)["action"]

    theatre = stage({**ALONE, "prompting": "guided"}, model=Puppet(copy_until_told))
    await theatre.play(6)
    taken = [action for action in theatre.actions() if action.tool in own][:4]
    assert [action.state for action in taken] == ["blocked", "done", "blocked", "done"]
    assert [taken[1].arguments, taken[3].arguments] == [*own.values()]


def offers_first(request, tool):
    return next(iter(offered(request)), None) == tool


async def test_a_repeated_search_and_all_that_follows_from_it_earn_nothing(stage):
    queries = iter(["memory loss", "Loss, MEMORY!", "queue theory"])
    model = Puppet(lambda r: {"query": next(queries, "")} if offers_first(r, "wiki_search") else None)
    theatre = stage(ALONE, model=model)
    await theatre.play(16)
    earned = [action.result.earns for action in theatre.actions(account="research:wren", state="done")]
    assert earned[:9] == [True] * 3 + [False] * 3 + [True] * 3


async def test_findings_need_a_source_and_earn_only_once(stage):
    use = Hand(stage(ALONE))
    assert not (await use("research_complete", **FINDINGS)).earns
    await use("wiki_search", query="Ebbinghaus")
    unread = await use("research_complete", **FINDINGS)
    assert not unread.earns and not unread.notes
    await use("wiki_read", page="Forgetting curve")
    assert not (await use("research_complete", topic="", content="...")).earns
    use.theatre.restart()
    assert (await use("research_complete", **FINDINGS)).earns
    assert not (await use("research_complete", **FINDINGS)).earns
    again = await use("wiki_search", query="Hermann Ebbinghaus")
    assert "Forgetting curve" not in again.next.choices["wiki_read.page"]


async def test_pages_are_picked_by_title_from_the_owners_domains(stage):
    use = Hand(stage({**ALONE, "research": {"domains": ["Example.org"], "pages": ["docs.example.org/start"]}}))
    assert (await use.connection.screen("research")).choices["read_page.page"] == ("docs.example.org/start",)
    with pytest.raises(Refused):
        await use("read_page", page="https://docs.example.org/typed-by-the-model")
    first = await use("read_page", page="docs.example.org/start")
    assert "Backup" in first.next.choices["read_page.page"]
    assert "three copies" in (await use("read_page", page="Backup")).next.text
    (note,) = (await use("research_complete", **FINDINGS)).notes
    assert note.sources == ("https://docs.example.org/start", "https://docs.example.org/Backup")


async def test_retry_after_is_obeyed_across_a_restart_without_asking_the_model(stage):
    theatre = stage(ALONE)
    theatre.sandboxes["research"].busy_until = theatre.clock.now() + 20 * HOUR
    await theatre.play(4)
    theatre.restart()
    await theatre.play(15)
    assert len(theatre.model.offering("wiki_search")) == 1
    await theatre.play(6)
    assert theatre.actions(tool="wiki_search", state="done") and not theatre.breaches()


async def test_the_daily_cap_ends_research_for_the_day(stage):
    theatre = stage({**ALONE, "research": {"reports_per_day": 2}})
    await theatre.play(23)
    assert len(theatre.actions(tool="research_complete")) == len(theatre.actions(tool="wiki_search")) == 2


def wikipedia(answer, asked=None):
    http = Http(httpx2.MockTransport(lambda request: (asked is None or asked.append(request), answer)[1]))
    return Wikipedia(http, ResearchSettings(contact="ada@example.org"), asyncio.Semaphore())


async def test_results_come_in_wikipedias_order_without_disambiguation_pages():
    pages = [
        {"title": "Second", "index": 3, "fullurl": "https://w.example/2"},
        {"title": None, "extract": ["odd"]},
        {"title": "List", "index": 1, "fullurl": "https://w.example/0", "pageprops": {"disambiguation": ""}},
        {"title": "First", "index": 2, "fullurl": "https://w.example/1", "extract": "An\nintro."},
    ]
    asked = []
    leads = await wikipedia(httpx2.Response(200, json={"query": {"pages": pages}}), asked).search("a & b")
    assert [(lead.title, lead.teaser) for lead in leads] == [("First", "An intro."), ("Second", "")]
    assert asked[0].url.params["gsrsearch"] == "a & b" and "ada@example.org" in asked[0].headers["user-agent"]
    assert await wikipedia(httpx2.Response(200, json={"batchcomplete": True})).search("nothing") == []


@pytest.mark.parametrize(
    ("answer", "error", "why"),
    [
        (httpx2.Response(200, json={"query": {"pages": [{"title": "Gone", "missing": True}]}}), Refused, "no text"),
        (httpx2.Response(200, json={"error": {"code": "x", "info": "Bad title"}}), Refused, "Bad title"),
        (httpx2.Response(200, json={"error": {"code": "ratelimited"}}), RateLimited, "pause"),
        (httpx2.Response(200, html="<h1>Hello</h1>"), RateLimited, "research.wiki_url"),
        (httpx2.Response(451, json={}), RateLimited, "status 451"),
        (httpx2.Response(200, json={"error": {"code": "readonly"}}), RateLimited, "pause"),
        (httpx2.Response(403), RateLimited, "research.contact"),
    ],
)
async def test_wikipedias_failures_are_sorted(answer, error, why):
    with pytest.raises(error, match=why):
        await wikipedia(answer).read("Gone")


def load(tmp_path, environment=None, **settings):
    character = installed_catalogue().load(write_character(tmp_path, **settings), Environment(environment or {}))
    return character.sections["research"]


def test_research_is_on_only_when_asked_for(tmp_path):
    predecessor = {"MAIN_AGENT_FILE_PATH": "agents/custom/ME.md"}
    assert not load(tmp_path).enabled
    assert load(tmp_path, research={"contact": "ada@example.org"}).enabled
    assert load(tmp_path, predecessor).enabled
    assert not load(tmp_path, predecessor, research=False).enabled


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"domains": ["example.org/notes"]}, "research.domains: .* under `pages`"),
        ({"domains": ["192.168.1.1"]}, "not a domain"),
        ({"domains": ["org"]}, "not a domain"),
        ({"pages": ["https://example.org/a"]}, "add example.org to `domains`"),
    ],
)
def test_a_bad_allowlist_is_named_with_its_fix(tmp_path, settings, why):
    with pytest.raises(GreenroomError, match=why):
        load(tmp_path, research=settings)
