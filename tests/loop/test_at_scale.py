"""What one character, service or long past may cost the others."""

import asyncio
from itertools import pairwise

import pytest
from sqlalchemy import event
from starlette.applications import Starlette
from starlette.routing import Route

from tests.support.fleet import AT_ONCE, COMMENTS_ONLY, LiveCast
from tests.support.servers import wait_until
from tests.web.history import lengthen


def silent_server(calls):
    async def never_answer(request):
        calls.append(request.url.path)
        await asyncio.Event().wait()

    return Starlette(routes=[Route("/{path:path}", never_answer, methods=["GET", "POST"])])


def test_a_silent_model_and_a_silent_network_delay_nobody_else(tmp_path, serve):
    home, calls = LiveCast(tmp_path, serve, size=3, **COMMENTS_ONLY, **AT_ONCE), []
    silent = serve(silent_server(calls))
    home.set_env(
        OPENAI_BASE_URL_WREN1=f"{silent}/v1",
        MOLTBOOK_BASE_URL_WREN2=f"{silent}/api/v1",
        MOLTBOOK_API_TIMEOUT=600,
        GREENROOM_MODEL_CONCURRENCY=1,
    )
    with home.command.running("run"):
        wait_until(lambda: len(home.agent.comments) >= 5 and len(calls) >= 2)

    assert sorted(calls) == ["/api/v1/agents/status", "/v1/chat/completions"], "both are still waiting"


def test_a_cast_takes_turns_at_one_model(tmp_path, serve):
    sessions = {"steps": 3, "free_share": 0}
    home = LiveCast(tmp_path, serve, size=3, **COMMENTS_ONLY, sessions=sessions)
    home.models.delay = lambda request: 0.2
    home.set_env(GREENROOM_MODEL_CONCURRENCY=1)
    home.command("run", "--once")

    callers = [action["character"] for action in home.command.json("journal") if action["tool"] == "comment_post"]
    assert home.models.most_at_once == 1
    assert set(callers) == set(home.agents)
    assert sum(one != other for one, other in pairwise(callers)) > len(home.agents), "nobody keeps it for a session"


async def work_of_a_day(stage, entries):
    theatre = stage({"sessions": {"minutes": 240, "steps": 8}, "moltbook": {"poll_seconds": 1800}})
    if not theatre.runtime.database.is_sqlite:
        pytest.skip("only SQLite counts its instructions")
    await theatre.play(2)
    lengthen(theatre, entries, entries_a_day=100)
    theatre.skip_the_news()
    ticks, published = [], len(theatre.actions(state="published"))

    def count(_tx, cursor, *_):
        cursor.connection.set_progress_handler(lambda: ticks.append(None), 100)

    event.listen(theatre.runtime.database.engine, "before_cursor_execute", count)
    await theatre.play(25)
    work = len(ticks)
    assert len(theatre.actions(state="published")) > published
    return work


async def test_ten_times_the_journal_is_no_more_work_for_the_loop(stage):
    short, long = [await work_of_a_day(stage, entries) for entries in (1000, 10_000)]

    assert long < 1.2 * short
