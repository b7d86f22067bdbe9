"""1,000 characters in one `greenroom run`, on a hosted (scripted) model. The servers are in this process. Linux only.

`python -m benchmarks.crowd [CHARACTERS]`
"""

import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random

from benchmarks._data import data_file
from benchmarks._timing import cpu_seconds, megabytes
from greenroom.core.clock import DAY, RealClock
from greenroom.core.integration import Stage
from greenroom.networks.moltbook.integration import Moltbook
from tests.support.models import ModelServer
from tests.support.servers import Command, serving, wait_until
from tests.support.theatre import INTERESTS, write_character

WATCH_SECONDS = 20


def count(home, query):
    with closing(sqlite3.connect(home / "data" / "greenroom.db")) as database:
        return database.execute(query).fetchone()[0]


def make_home(home, size, servers):
    sandbox = Moltbook().sandbox(Stage(RealClock(), Random(0), home, data_file("posts.jsonl")))
    lines = [
        f"MOLTBOOK_BASE_URL={servers.enter_context(serving(next(iter(sandbox.apps.values()))))}/api/v1",
        f"OPENAI_BASE_URL={servers.enter_context(serving(ModelServer().app))}/v1",
        "MOLTBOOK_POLL_SECONDS=900",  # so that there is a time between polls to measure
    ]
    for number in range(size):
        write_character(home, f"c{number}", interests=Random(number).sample(INTERESTS, 3))
        lines.append(
            f"MOLTBOOK_API_KEY_C{number}={sandbox.world.register(f'c{number}', age=30 * DAY, claimed=True).key}"
        )
    (home / ".env").write_text("\n".join(lines))
    return sandbox


def main(size):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        home = Path(folder)
        sandbox = make_home(home, size, servers)
        started = time.monotonic()
        with Command(home).running("run") as process:
            wait_until(lambda: sandbox.requests)
            print(f"{size} characters: first request after {time.monotonic() - started:.1f} s, in a new home")
            done = "SELECT count(DISTINCT character) FROM sessions WHERE scheduled AND ended_at IS NOT NULL"
            wait_until(lambda: time.sleep(1) or count(home, done) == size, 900)
            drafts = count(home, "SELECT count(*) FROM actions WHERE state = 'waiting'")
            print(f"every first session over after {time.monotonic() - started:.0f} s, with {drafts} drafts waiting")
            time.sleep(5)
            before = cpu_seconds(process)
            time.sleep(WATCH_SECONDS)
            share = (cpu_seconds(process) - before) / WATCH_SECONDS
            print(f"between polls: {share:.1%} of a core; peak memory {megabytes(process.pid, peak=True):.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
