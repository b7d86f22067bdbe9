"""The pages, `status`, health and the charts say the same, and what they say is so."""

import csv
import html
import io
import json
import re

import pytest

from greenroom.app.views.charts import read_trends
from greenroom.app.views.status import statuses
from greenroom.cli.commands.status import _lines
from greenroom.core.action import State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.integration import Reception
from greenroom.features.learning.outcomes import save_measures
from greenroom.features.learning.report import read_learning
from greenroom.gate.limits import Quota
from greenroom.outbox.accounts import change_account
from greenroom.web import character_pages, drawing, pages
from greenroom.web.rendering import _told
from tests.cast.test_reloading import Running
from tests.support.embedders import NoEmbedder
from tests.web.house import opened

TWO = {"wren": {"sessions": {"steps": 5}}, "moss": {"sessions": {"steps": 5}}}


async def text_of(house, path):
    page = (await house.client.get(path, follow_redirects=True)).text
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


async def status_text(house):
    return "\n".join(f"{label} {value}" for each in await statuses(house.open_home) for label, value in _lines(each))


async def test_full_queues_are_named_on_cast_and_in_status(open_house):
    house = await open_house(cast={"wren": {"queue": {"comments": 1}}, "moss": {"posting": {"enabled": False}}})
    for said in (await text_of(house, "/characters"), await status_text(house)):
        assert "the queue of comments is full" in said
        assert said.count("the queue of posts is full") == 1


@pytest.mark.parametrize(("blog", "paused", "state"), [(True, False, "hindered"), (False, True, "paused")])
async def test_a_freeze_is_told_everywhere_until_it_is_lifted(open_house, blog, paused, state):
    house = await open_house({"blog": {"folder": "site"}} if blog else {})
    house.write(lambda tx: change_account(tx, "moltbook:wren", frozen="suspended for spam"))
    await house.theatre.play(0.6)
    if paused:
        await house.post("/api/pause")

    async def told():
        places = [await text_of(house, path) for path in ("/", "/characters", "/api/health")]
        return [
            "suspended for spam" in re.sub("Lately.*?Moltbook wren", "", said)
            for said in (*places, await status_text(house))
        ]

    assert await told() == [True] * 4
    assert (await house.get("/api/agents/wren"))["state"] == state
    assert 'greenroom_character_healthy{character="wren"} 0.0' in (await house.client.get("/metrics")).text
    assert "greenroom unfreeze" not in await text_of(house, "/characters")
    await house.post("/api/unfreeze")
    house.theatre.clock.time += HOUR  # and nothing runs
    assert await told() == [False] * 4


async def test_status_says_while_the_embedding_model_is_missing(open_house):
    embedder = NoEmbedder()
    embedder.problem = "The embedding model could not be loaded."
    house = await open_house(embedder=embedder)
    assert embedder.problem in await status_text(house) and embedder.problem in await text_of(house, "/characters")

    embedder.problem = None
    await house.theatre.play(0.6)
    assert "embedding" not in await status_text(house)


async def test_charts_show_what_the_budget_counted_also_of_a_character_that_has_left(open_house):
    priced = {"x": {}, "trace_days": 0, "budget": {"dollars_per_million_tokens": 3}, "sessions": {"steps": 2}}
    house = await open_house(cast={"wren": priced, "moss": {"sessions": {"steps": 1}}}, hours=1.1)
    cast, now = await house.get("/api/agents"), house.theatre.clock.now()
    house.theatre.runtime.dismiss(["wren"])

    dollars = sum(each["dollars_today"] for each in cast)
    assert dollars > sum(each["tokens_today"] for each in cast) * 3e-6  # X bills its reads
    for seconds in (1.1 * HOUR, DAY, 7 * DAY):
        trends = house.write(lambda tx, seconds=seconds: read_trends(tx, ["moss"], now, seconds))
        assert sum(trends.dollars) == pytest.approx(dollars, abs=1e-5)
        assert [sum(trends.calls), sum(trends.tokens)] == [
            sum(e[f"{k}_today"] for e in cast) for k in ("calls", "tokens")
        ]
        assert sum(map(bool, trends.calls)) == (1 if seconds > DAY else 2)
    assert drawing.dollars(dollars) in await text_of(house, "/charts?period=day")


async def test_a_broken_file_is_shown_once_and_only_while_it_is_there(tmp_path):
    run = Running(tmp_path, ["wren", "moss"])
    async with opened(None, run.open_home) as house:
        run.write("wren", aproval="auto")
        (broken := tmp_path / "characters" / "ivy.md").write_text("---\ninterests: [\n---\nHello.\n")
        await run.look()
        cast = await house.get("/api/agents")
        assert [(each["id"], each["state"]) for each in cast] == [
            ("ivy", "broken"),
            ("moss", "idle"),
            ("wren", "broken"),
        ]
        assert "aproval" in cast[2]["why"] and "last good version" in cast[2]["why"]
        for link in set(re.findall(r'href="(/characters/[^"]+)"', (await house.client.get("/characters")).text)):
            assert (await house.client.get(link)).status_code == 200, link

        broken.unlink()
        await run.look()
        assert [*(await house.get("/api/health"))["problems"]] == ["wren"]
    await run.open_home.close()


async def test_what_has_not_left_says_why_and_until_when(open_house):
    house = await open_house(cast={**TWO, "moss": {"approval": "auto", "approval_seconds": 100}})
    draft = next(each for each in house.drafts() if each.character == "wren")
    until = house.theatre.clock.now() + 3 * HOUR
    house.write(lambda tx: Quota(tx, draft.account, "comment").hold(until, "Moltbook asked for a wait"))
    await house.theatre.review.approve({draft.id: None})

    assert "Moltbook asked for a wait · 3 h more" in await text_of(house, "/?character=wren")
    assert "not sent yet Moltbook asked for a wait" in await status_text(house)
    counting = await text_of(house, "/?character=moss")
    assert "goes out in" in counting and "asked for a wait" not in counting
    await house.post("/api/pause")
    paused = await text_of(house, "/")
    assert "goes out in" not in paused and "Wren is paused" in paused


async def test_writes_in_doubt_or_stopped_after_approval_stay_in_view_until_dismissed(house):
    journal, (doubtful, stopped, waiting, *_) = house.theatre.runtime.journal, house.drafts()
    house.write(lambda tx: journal.move(tx, doubtful, State.UNKNOWN, "no trace of it was found"))
    house.amend(stopped, arguments={"content": "See https://elsewhere.example/offer for the rest of this."})
    await house.theatre.review.approve({stopped.id: None})
    await house.theatre.play(0.01)

    said = await text_of(house, "/")
    assert "1 write has an unknown outcome" in said and "It has a link that is not allowed" in said
    assert f'href="{doubtful.subject.url}"' in (await house.client.get("/")).text.partition('group-unknown" class')[2]
    assert "to check" in await status_text(house)
    await house.post(f"/api/approvals/{waiting.id}/dismiss", 409)
    for action in (doubtful, stopped):
        await house.post(f"/api/approvals/{action.id}/dismiss")
    assert not re.search("unknown outcome|not allowed|to check", await text_of(house, "/") + await status_text(house))
    assert house.theatre.actions(id=doubtful.id)[0].state == "unknown"


async def test_a_search_finds_what_a_row_shows(house):
    plan, said, *_ = house.drafts()
    house.amend(plan, arguments={"objective": "Map the Ærø tides", "milestones": ["Ask the pilot", "Draw it"]})
    house.amend(said, arguments={"content": 'The pilot won’t\nask "why" of the tides.'})

    async def found(words):
        return {each["id"] for each in (await house.get("/api/journal", q=words))["actions"]}

    assert await found("pilot tides") == {plan.id, said.id}
    assert await found("ærø") == await found('"ask the pilot"') == await found(f"#{plan.id}") == {plan.id}
    assert await found("“pilot won't ask”") == {said.id}
    assert said.id in await found(f"@{said.subject.author}")
    assert await found("milestones") == await found('"tides pilot"') == set()
    [row] = csv.DictReader(io.StringIO((await house.client.get("/activity.csv?q=Ærø")).content.decode("utf-8-sig")))
    assert row["details"] == "Map the Ærø tides; Ask the pilot; Draw it"
    assert "milestones Ask the pilot; Draw it" in await text_of(house, f"/activity/{plan.id}")


async def test_every_memory_can_be_read_whole_and_nonsense_matches_none(open_house, monkeypatch):
    monkeypatch.setattr(character_pages, "_MEMORIES", 2)
    house = await open_house(hours=0)
    texts = ["Ada keeps bees.", "The ferry leaves at nine.", "Lanterns are heavy. " * 50 + "That is the end."]
    for text in texts:
        await house.post("/api/agents/wren/memories", 201, content=text)

    first = (await house.client.get("/characters/wren/memory")).text
    older = re.search(r'href="(\?before=\d+)"', first)[1]
    assert texts[2] in first and texts[0] not in first
    assert texts[0] in await text_of(house, f"/characters/wren/memory{older}")
    assert "Nothing comes to mind" in await text_of(house, "/characters/wren/memory?q=zxqv")
    assert "Nothing comes to mind" not in await text_of(house, "/characters/wren/memory?q=ferry")


async def test_texts_are_ranked_by_reception_and_all_people_and_drafts_can_be_reached(house, monkeypatch):
    monkeypatch.setattr(character_pages, "_PEOPLE", 1)
    monkeypatch.setattr(pages, "_ROWS", 1)
    best, middling, worst, last, *_ = house.drafts()
    await house.theatre.review.approve(dict.fromkeys(each.id for each in (best, middling, worst)))
    await house.theatre.play(0.1)
    measures = {best.id: Reception(votes=1, replies=3), middling.id: Reception(votes=5), worst.id: Reception(votes=-2)}
    house.write(lambda tx: save_measures(tx, measures))

    ranking = await house.get("/api/agents/wren/reception")
    assert [[each["id"] for each in ranking[end]] for end in ("best", "worst")] == [[best.id, middling.id], [worst.id]]
    assert worst.content[:40] in (await text_of(house, "/charts")).partition("Least well received")[2]
    report = house.write(lambda tx: read_learning(tx, "wren", house.theatre.clock.now()))
    assert f"Best received:\n  {best.id}: 1 votes, 3 replies" in report.as_text()
    for at, bond in enumerate(await house.get("/api/agents/wren/relationships")):
        assert f"<b>{bond['person']}</b>" in (await house.client.get(f"/characters/wren/memory?people={at}")).text
    assert at > 0
    assert last.content not in await text_of(house, "/") and last.content in await text_of(house, "/?shown=40")


async def test_the_apis_page_shows_requests_that_work_and_answers_with_the_real_fields(house):
    page = html.unescape((await house.client.get("/docs")).text)
    examples = re.findall(
        r"<pre>curl -X (\w+) '?([^\s']+)'?[^<]*?(?:--json '([^<]*)')?</pre>[^<]*<p[^/]*/p>\s*<pre>(.*?)</pre>",
        page,
        re.S,
    )
    compared = 0
    for method, address, body, answer in examples:
        address = address.replace("/7", f"/{house.drafts()[-1].id}") if house.drafts() else address
        response = await house.client.request(
            method, address, content=body, headers={"Content-Type": "application/json"}
        )
        if response.is_success and (real := response.json()):
            shown = json.loads(answer)
            assert {*(real[0] if isinstance(real, list) else real)} == {
                *(shown[0] if isinstance(shown, list) else shown)
            }, address
            compared += 1
    assert compared >= 20


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("when settled, run `greenroom unfreeze`.", "When settled, press “Lift the freeze”."),
        ("until 2027-01-12T08:30:00.000Z; set `a<b`", "Until 2027-01-12 at 08:30 UTC; set <code>a&lt;b</code>"),
        ("moltbook:wren is frozen", "moltbook:wren is frozen"),
        ("one ` <i>", "One ` &lt;i&gt;"),
    ],
)
def test_a_message_is_worded_for_the_page(message, shown):
    assert _told(message) == shown
