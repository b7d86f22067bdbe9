"""Real workers, on a real PostgreSQL and a real Temporal server."""

import asyncio
import json
import signal
import time
from contextlib import ExitStack
from uuid import uuid4

import pytest
from sqlalchemy import func, select

from greenroom.core.clock import NEVER
from greenroom.social.sandbox.faults import Fault
from greenroom.store.tables.models import spending
from greenroom.store.values import home_name
from tests.support.databases import TEMPORAL_ADDRESS, env_for
from tests.support.fleet import AT_ONCE, COMMENTS_ONLY, LiveCast
from tests.support.servers import Command, closed_port, wait_until
from tests.support.theatre import write_character


@pytest.fixture
def open_cast(tmp_path, serve, postgres, temporal):
    with ExitStack() as opened:
        yield lambda **more: opened.enter_context(LiveCast(tmp_path, serve, postgres, **COMMENTS_ONLY, **more).opened())


def payloads(message):
    """Every payload anywhere in a history event."""
    if message.DESCRIPTOR.name == "Payload":
        yield message.data
        return
    for field, value in message.ListFields():
        if field.message_type:
            parts = value.values() if hasattr(value, "values") else value if field.is_repeated else [value]
            yield from (data for part in parts if hasattr(part, "ListFields") for data in payloads(part))


def strings(value):
    if isinstance(value, dict):
        return [text for part in value.values() for text in strings(part)]
    return [value] if isinstance(value, str) else []


async def test_two_workers_share_limits_and_budgets_and_tell_temporal_nothing(open_cast, temporal):
    home = open_cast(size=2, sessions={"steps": 6}, moltbook={"comments_per_hour": 2}, budget={"tokens": 4000})
    with home.workers(2) as workers:
        wait_until(lambda: len(home.drafts("waiting")) >= 4)
        assert home.writes == []
        home.command("review", "approve", "--all")
        wait_until(lambda: len(home.drafts("published")) == 4)
        for worker in workers:
            worker.send_signal(signal.SIGTERM)
        assert [worker.wait(60) for worker in workers] == [0, 0]

    assert sorted(item.content for item in home.written) == sorted(a.content for a in home.drafts("published"))
    assert [len(agent.comments) for agent in home.agents.values()] == [2, 2]
    assert 0 < home.read(lambda tx: tx.scalar(select(func.max(spending.c.tokens)))) <= 4000
    assert home.sandbox.breaches() == []

    units = {f"{kind}{name}" for name in home.agents for kind in ("think/", "deliver/moltbook:")}
    told = set()
    for unit in units:
        history = await temporal.get_workflow_handle(f"{home.read(home_name)}/{unit}").fetch_history()
        told |= {text for event in history.events for data in payloads(event) for text in strings(json.loads(data))}
        whole = b"".join(event.SerializeToString() for event in history.events)
        for secret in (home.agent.key, *(draft.content[:30] for draft in home.drafts())):
            assert secret.encode() not in whole
    assert told == units


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stalled"])
def test_a_write_in_the_hands_of_a_lost_worker_is_settled_by_another_and_sent_once(open_cast, stop):
    home = open_cast(**AT_ONCE, sessions={"steps": 2})
    home.agent.trusted = True
    home.sandbox.faults.append(fault := Fault(kind="hang", request="^POST /posts/.*/comments$", after=True))
    with home.workers(1) as (first,):
        wait_until(lambda: not fault.times)
        first.send_signal(stop)
        with home.workers(1) as (second,):
            wait_until(lambda: len(home.drafts("published")) == 2)
            first.send_signal(signal.SIGCONT)
            time.sleep(2 if stop == signal.SIGSTOP else 0)  # time in which to do harm
            assert second.poll() is None
            assert (first.poll() is None) == (stop == signal.SIGSTOP)

    assert [draft.attempts for draft in home.drafts("published")] == [1] * len(home.written)
    assert sum(line.endswith("/comments") for line in home.writes) == len(home.written)


async def test_a_workflow_sleeps_until_its_time_or_a_signal_and_keeps_its_history_short(temporal):
    from temporalio import activity
    from temporalio.worker import Worker

    from greenroom.drivers.temporal_workflow import RUN_UNIT, Timetable, Turn, UnitWorkflow, activity_queue

    queue, runs = uuid4().hex, asyncio.Queue()
    turns = [Turn(time.time() + 1, 1), Turn(NEVER, 2), Turn(NEVER, 3)]

    @activity.defn(name=RUN_UNIT)
    async def run_unit(unit: str) -> Turn:
        runs.put_nowait(activity.info().workflow_run_id)
        return turns.pop(0)

    async with (
        Worker(temporal, task_queue=queue, workflows=[UnitWorkflow]),
        Worker(temporal, task_queue=activity_queue(queue, "think"), activities=[run_unit]),
        asyncio.timeout(60),
    ):
        timetable = Timetable("think/wren", Turn(0, 0), turns_per_history=2)
        handle = await temporal.start_workflow(UnitWorkflow.run, timetable, id=queue, task_queue=queue)
        first, by_timer = await runs.get(), await runs.get()
        await handle.signal(UnitWorkflow.wake, 1)
        await asyncio.sleep(1)
        assert runs.empty(), "that wake-up was seen before the latest run"
        await handle.signal(UnitWorkflow.wake, 2)
        assert first == by_timer != await runs.get()
        await handle.terminate()


def test_a_worker_names_what_it_lacks(tmp_path, postgres, temporal):
    write_character(tmp_path, model="openai:any")
    assert "set DATABASE_URL" in Command(tmp_path)("worker", expect=1).stderr

    env = {"TEMPORAL_ADDRESS": f"127.0.0.1:{closed_port()}", "MOLTBOOK_API_KEY": "k", "OPENAI_API_KEY": "k"}
    env["GREENROOM_WEB"] = "false"
    elsewhere = {"TEMPORAL_ADDRESS": TEMPORAL_ADDRESS, "TEMPORAL_NAMESPACE": "absent"}
    for changes, message in (({}, "Temporal cannot be reached"), (elsewhere, "check TEMPORAL_NAMESPACE")):
        values = env | env_for(postgres) | changes
        (tmp_path / ".env").write_text("".join(f"{key}={value}\n" for key, value in values.items()))
        assert message in Command(tmp_path)("worker", expect=1).stderr
