"""200 real `kill -9`s of `greenroom run`, then a PostgreSQL crash and restart under three workers.

`python -m benchmarks.kills [KILLS]`
"""

import multiprocessing
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from sqlalchemy import update

from benchmarks._crowd import crowd
from greenroom.store.tables.outbox import accounts
from tests.support.databases import HOW_TO_START, POSTGRES_BIN, TEMPORAL_ADDRESS, Cluster
from tests.support.servers import wait_until

HOMES = 4
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["benchmarks._warm"])


def victim(path):
    from benchmarks._warm import run

    run(path)


def thaw(home):
    """Lost challenges freeze an account, which would leave nothing to interrupt."""
    with home.database.writing() as tx:
        tx.execute(update(accounts).values(frozen=None, strikes=0))


def start(home):
    thaw(home)
    process = FORKS.Process(target=victim, args=[home.path], daemon=True)
    process.start()
    return process


def kill_repeatedly(seed, kills):
    """Each kill comes within moments of a write reaching the server, when there is most to lose."""
    random, aimed = Random(seed), 0
    with tempfile.TemporaryDirectory() as folder, crowd(Path(folder), None, 4) as home:
        for agent in [*home.agents.values()][::2]:
            agent.trusted = True
        for _ in range(kills):
            writes, process, patience = len(home.writes), start(home), time.monotonic() + 60
            while len(home.writes) == writes and time.monotonic() < patience:
                time.sleep(0.01)
            aimed += len(home.writes) > writes
            time.sleep(random.expovariate(1 / 0.05))
            assert process.is_alive(), "it died by itself"
            process.kill()
            process.join()
        process = start(home)
        home.settle()
        process.terminate()
        process.join()
        return aimed, Counter(draft.state.value for draft in home.drafts()), home.violations()


def kills(total):
    with ThreadPoolExecutor(HOMES) as threads:
        aimed, fates, found = zip(*threads.map(kill_repeatedly, range(HOMES), [total // HOMES] * HOMES), strict=True)
    print(f"{total // HOMES * HOMES} kills, {sum(aimed)} just after a write: {dict(sum(fates, Counter()))}")
    return [violation for some in found for violation in some]


def restart():
    with Cluster() as cluster, tempfile.TemporaryDirectory() as folder, crowd(Path(folder), cluster.server, 6) as home:
        home.set_env(GREENROOM_LEASE_SECONDS=15)
        home.models.delay = lambda request: 1
        with home.workers(3) as workers:
            wait_until(lambda: len(home.written) >= 20, 180)
            cluster.crash()
            time.sleep(5)
            cluster.start()
            home.database.engine.dispose()
            back_at, before = time.monotonic(), len(home.written)
            wait_until(lambda: len(home.written) > before)
            resumed = time.monotonic() - back_at
            wait_until(lambda: len(home.written) >= before + 20, 180)
            home.settle()
            alive = sum(worker.poll() is None for worker in workers)
        fates = Counter(draft.state.value for draft in home.drafts())
        print(
            f"PostgreSQL down for 5 s: {alive} of 3 workers lived, writing again after {resumed:.1f} s: {dict(fates)}"
        )
        return home.violations() + ["a worker died"] * (3 - alive)


def main(total=200):
    found = kills(total) if total else []
    if POSTGRES_BIN and TEMPORAL_ADDRESS:
        found += restart()
    else:
        print(f"The PostgreSQL restart was skipped: {HOW_TO_START}")
    print(f"{len(found)} violations", *found[:20], sep="\n  ")
    return not found


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
