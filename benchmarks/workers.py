"""One worker against two, the time that they wait for locks, and how soon a wake-up or a death is noticed."""

import asyncio
import signal
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sqlalchemy import func, select

from benchmarks._crowd import crowd
from benchmarks._distance import at_a_distance
from benchmarks._timing import cpu_seconds
from greenroom.store.database import Database
from greenroom.store.leases import Lease, Wake, next_turn, think_unit, wake
from greenroom.store.tables.loop import units
from tests.support.databases import DATABASE_URL, HOW_TO_START, TEMPORAL_ADDRESS, env_for, throwaway_schema
from tests.support.fleet import COMMENTS_ONLY, LiveCast
from tests.support.servers import serving, wait_until

SECONDS = 20
FAR_SECONDS = 0.02
LOCKS = (
    "SELECT count(*) FILTER (WHERE granted AND objsubid = 2 AND mode = 'ExclusiveLock'), "
    "count(*) FILTER (WHERE NOT granted) FROM pg_locks WHERE locktype = 'advisory' AND %s IN (classid, objid)"
)


def write_flat_out(server, unit):
    """Two of the engine's shortest transactions, in turn."""
    with closing(Database(server)) as database:
        count, began = 0, time.monotonic()
        while (seconds := time.monotonic() - began) < 5:
            with database.writing([unit]) as tx:
                wake(tx, unit, 0)
                lease = Lease.acquire(tx, database, unit, 0, 1)
            with database.writing([unit]) as tx:
                lease.release(tx, Wake(0))
            count += 2
        return count / seconds


def ceiling(round_trip=0):
    with throwaway_schema() as server, at_a_distance(server) as (far, delay):
        Database(server).close()
        delay.value, server = round_trip, far if round_trip else server
        for count in (1, 2, 4):
            with ProcessPoolExecutor(count) as pool:
                rate = sum(pool.map(write_flat_out, [server] * count, map(str, range(count))))
            print(f"{count} writing flat out, {1000 * round_trip:.0f} ms away: {rate:.1f} short transactions a second")


def lock_use(server, seconds):
    """As the server sees it: the share of moments at which the whole home is locked, and how many writes wait."""
    samples, until = [], time.monotonic() + seconds
    with closing(Database(server)) as database, database.reading() as tx:
        while time.monotonic() < until:
            samples.append(tx.exec_driver_sql(LOCKS, (server.lock_key,)).one())
            time.sleep(0.02)
    return map(statistics.mean, zip(*samples, strict=True))


@contextmanager
def scratch():
    with throwaway_schema() as server, tempfile.TemporaryDirectory() as folder:
        yield Path(folder), server


def cost_of(count, server, workers, seconds=SECONDS):
    """How often a thing is done, and what doing it once takes."""

    def readings():
        return time.monotonic(), count(), cpu_seconds(*workers)

    before, (locked, waiting), after = readings(), lock_use(server, seconds), readings()
    seconds, done, cpu = (late - early for early, late in zip(before, after, strict=True))
    return done / seconds, (
        f"{1000 * cpu / done:.0f} ms of worker CPU and {1000 * waiting * seconds / done:.1f} ms of waiting for locks. "
        f"The whole home was locked {locked:.0%} of the time, and {waiting:.2f} writes waited on average"
    )


def throughput(count, slots=50, model_seconds=0, round_trip=0, characters=16):
    with scratch() as (path, server), at_a_distance(server) as (far, delay), crowd(path, server, characters) as home:
        home.set_env(GREENROOM_WORKER_SLOTS=slots, GREENROOM_LEASE_SECONDS=15, MOLTBOOK_API_TIMEOUT=30)
        home.set_env(**env_for(far if round_trip else server))
        home.models.delay = lambda request: model_seconds
        with home.workers(count) as workers:
            wait_until(lambda: sum(bool(agent.comments) for agent in home.agents.values()) >= characters / 2, 300)
            delay.value = round_trip
            time.sleep(SECONDS if round_trip else 0)  # until the characters are out of step
            rate, cost = cost_of(lambda: len(home.written), server, workers, SECONDS * (3 if round_trip else 1))
    setting = f"{count} of {slots} slots, model {model_seconds} s, {1000 * round_trip:.0f} ms to the database"
    print(f"{setting}: {rate:.2f} comments a second. Each took {cost}", flush=True)


def polling():
    """Characters with nothing to do but look for replies."""
    settings = {**COMMENTS_ONLY, "moltbook": {"poll_seconds": 2}, "sessions": {"minutes": 600, "steps": 1}}
    with scratch() as (path, server), ExitStack() as stack:
        home = LiveCast(path, lambda app: stack.enter_context(serving(app)), server, 40, **settings)
        home.sandbox.residents.fall_silent()

        def looks():
            return home.sandbox.requests.count("GET /notifications")

        with home.workers(1) as workers:
            wait_until(lambda: looks() > 5 * len(home.agents))
            rate, cost = cost_of(looks, server, workers)
    print(f"{rate:.1f} looks for replies a second. Each took {cost}")


def reactions(stop):
    unit = think_unit("wren")

    def until_it_runs(since):
        epoch = home.read(lambda tx: next_turn(tx, unit))[1]
        since()
        started = time.monotonic()
        wait_until(lambda: home.read(lambda tx: next_turn(tx, unit))[1] > epoch)
        return time.monotonic() - started

    def wake_it():
        asyncio.run(home.database.write(lambda tx: wake(tx, unit, time.time())))

    with scratch() as (path, server), ExitStack() as stack:
        home = LiveCast(path, lambda app: stack.enter_context(serving(app)), server, **COMMENTS_ONLY)
        home.set_env(GREENROOM_LEASE_SECONDS=15)
        stack.enter_context(home.opened())
        home.models.delay = lambda request: 600
        with home.workers(1) as (first,):
            wait_until(lambda: home.models.model.requests)
            home.models.delay = lambda request: 0
            with home.workers(1):
                print(f"taken over {until_it_runs(lambda: first.send_signal(stop)):.1f} s after {stop.name}")
                if stop is signal.SIGSTOP:
                    return
                wait_until(lambda: home.read(lambda tx: tx.scalar(select(func.min(units.c.due_at)))) > time.time() + 30)
                waits = [time.sleep(0.7) or until_it_runs(wake_it) for _ in range(10)]
    print(f"a wake-up is acted on in {statistics.median(waits):.2f} s (median), {max(waits):.2f} s at most")


def main():
    if not (DATABASE_URL and TEMPORAL_ADDRESS):
        print(f"Skipped: {HOW_TO_START}")
        return
    ceiling()
    ceiling(FAR_SECONDS)
    for setting in ({"slots": 2, "model_seconds": 1}, {}, {"round_trip": FAR_SECONDS, "characters": 32}):
        for count in (1, 2):
            throughput(count, **setting)
    polling()
    reactions(signal.SIGKILL)
    reactions(signal.SIGSTOP)


if __name__ == "__main__":
    main()
