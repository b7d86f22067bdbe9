"""What a page costs must not grow with the journal. SQLite's instruction count shows that without a stopwatch."""

import pytest
from sqlalchemy import event

from greenroom.app import journal
from greenroom.app.views import charts
from tests.web.history import PAGES, lengthen


async def work_of_each_page(open_house, entries):
    house = await open_house(cast={"wren": {"sessions": {"steps": 6}}, "quill": {"sessions": {"steps": 6}}})
    if not house.theatre.runtime.database.is_sqlite:
        pytest.skip("only SQLite counts its instructions")
    await house.theatre.review.approve({house.drafts()[0].id: None})
    await house.theatre.play(0.01)
    lengthen(house.theatre, entries, entries_a_day=200)
    ticks, work = [], {}

    def count(_tx, cursor, *_):
        cursor.connection.set_progress_handler(lambda: ticks.append(None), 100)

    event.listen(house.theatre.runtime.database.engine, "before_cursor_execute", count)
    for path in PAGES:
        ticks.clear()
        assert (await house.client.get(path)).status_code == 200, path
        work[path] = len(ticks)
    return work


async def test_five_times_the_journal_is_no_more_work(open_house, monkeypatch):
    monkeypatch.setattr(journal, "LOOKED_AT", 50)
    monkeypatch.setattr(charts, "MOST_COUNTED", 1000)
    monkeypatch.setattr(charts, "_MOST_SESSIONS", 100)
    short, long = [await work_of_each_page(open_house, entries) for entries in (2000, 10_000)]

    assert short["/activity?q=nowhere"] > 20
    assert {path: (short[path], long[path]) for path in PAGES if long[path] > short[path] * 1.2 + 10} == {}


async def test_charts_count_what_the_journal_holds(open_house):
    theatre = (await open_house({"approval": "auto"}, hours=2)).theatre
    with theatre.runtime.database.reading() as tx:
        hourly, daily = (charts.read_trends(tx, ["wren"], theatre.clock.now(), days * 86400) for days in (1, 7))
        nobody = charts.read_trends(tx, ["quill"], theatre.clock.now(), 86400, only="quill")

    for trends in (hourly, daily):
        assert sum(trends.outcomes["published"]) == len(theatre.actions(state="published")) > 0
        assert sum(map(sum, trends.outcomes.values())) == len(theatre.actions())
        assert sum(trends.calls) == len(theatre.model.requests)
        assert trends.scores["wren"]
    assert sum(hourly.tokens) == sum(daily.tokens) > 0
    assert not any(map(any, nobody.outcomes.values()))
