"""Status, health and Prometheus metrics. All are read from the database, so any process gives the same."""

import asyncio
from collections.abc import Sequence

from fastapi import APIRouter
from prometheus_client import CollectorRegistry, Counter, Gauge, generate_latest
from starlette.responses import PlainTextResponse

from greenroom.app.views.conditions import Condition, conditions
from greenroom.app.views.overview import stamp
from greenroom.app.views.status import CharacterStatus
from greenroom.app.waiting import count_waiting
from greenroom.core.action import State
from greenroom.core.clock import iso
from greenroom.store.activity import newest_id
from greenroom.store.lock_totals import lock_totals
from greenroom.store.lock_waits import Waits
from greenroom.web.api.bodies import Json
from greenroom.web.room import InRoom

router = APIRouter(tags=["Monitoring"])


@router.get("/api/status")
async def read_status(room: InRoom) -> Json:
    """The home at a glance."""
    waiting = await room.read(lambda tx: count_waiting(tx, room.now))
    return {"mode": room.mode, "now": iso(room.now), "waiting": waiting, "agents": await room.statuses()}


@router.get("/api/health")
async def read_health(room: InRoom) -> Json:
    """`ok`, or `attention` with what stops or hinders each character. 503 if the database cannot be read."""
    found = await room.read(lambda tx: conditions(tx, room.open_home))
    problems = {name: each.ailment for name, each in found.items() if each.ailment}
    return {"status": "attention" if problems else "ok", "problems": problems}


@router.get("/api/pulse")
async def read_pulse(room: InRoom) -> Json:
    """A number that grows as things happen, and a stamp that changes with the queue too. Cheap to ask every second."""
    return await room.read(lambda tx: {"pulse": newest_id(tx), "stamp": stamp(tx, room.open_home)})


@router.get("/metrics", response_class=PlainTextResponse)
async def read_metrics(room: InRoom) -> str:
    """For Prometheus, which sends the token as a bearer credential."""
    cast, waits = await room.statuses(with_details=False), await room.read(lock_totals)
    return await asyncio.to_thread(lambda: room.runtime.redactor.scrub(_exposition(cast, waits)))


def _exposition(cast: Sequence[CharacterStatus], waits: Waits) -> str:
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"greenroom_{name}", meaning, labels, registry=registry)

    healthy = gauge("character_healthy", "0 when it is broken, stuck, hindered or not being run.", "character")
    paused = gauge("character_paused", "1 when the owner has paused it.", "character")
    actions = gauge("actions", "Open actions, and those of the last 24 hours.", "character", "state")
    spending = {
        "calls_today": gauge("model_calls_today", "Model calls since midnight UTC.", "character"),
        "tokens_today": gauge("tokens_today", "Tokens since midnight UTC.", "character"),
        "token_cap": gauge("tokens_cap", "The daily cap on tokens.", "character"),
        "dollars_today": gauge("dollars_today", "Dollars since midnight UTC.", "character"),
        "dollar_cap": gauge("dollars_cap", "The daily cap on dollars.", "character"),
    }
    frozen = gauge("account_frozen", "1 until the owner lifts the freeze.", "account")
    strikes = gauge("account_strikes", "Challenges failed or lost in a row.", "account")
    writes = gauge("account_writes", "Writes in the last 24 hours.", "account", "limit")
    for status in cast:
        healthy.labels(status.id).set(not Condition(status.state, status.why, problems=status.problems).ailment)
        paused.labels(status.id).set(status.paused)
        for state in State:
            actions.labels(status.id, state).set(status.drafts.get(state, 0))
        for field, metric in spending.items():
            metric.labels(status.id).set(getattr(status, field))
        for account in status.accounts:
            frozen.labels(account.id).set(bool(account.frozen))
            strikes.labels(account.id).set(account.strikes)
            for name, quota in account.quotas.items():
                writes.labels(account.id, name).set(quota.used_today)
    taken = Counter("greenroom_locks", "Writes, by what they locked.", ["lock"], registry=registry)
    waited = Counter("greenroom_lock_wait_seconds", "Time spent waiting for locks.", ["lock"], registry=registry)
    for lock, counts in waits.items():
        taken.labels(lock).inc(counts["writes"])
        waited.labels(lock).inc(counts["microseconds"] / 1e6)
    return generate_latest(registry).decode()
