"""A large cast in one `greenroom run`, on default settings. The servers are in this process. Linux only.

Idle means between sessions, once every character has had its first and its drafts wait for approval. The polls, the
control room and the watch on the files go on, and are counted.
"""

import argparse
import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import httpx2

from benchmarks._rivals import add_rivals, make_home, programs
from benchmarks._timing import cpu_seconds, megabytes
from tests.support.servers import closed_port, wait_until

_TOKEN = "a-token-for-the-benchmark-alone"
_RESTING = "SELECT count(DISTINCT character) FROM sessions WHERE scheduled AND ended_at IS NOT NULL"


def count(home, query):
    with closing(sqlite3.connect(home / "data" / "greenroom.db")) as database:
        return database.execute(query).fetchone()[0]


def watch(process, sandbox, home, options):
    wait_until(lambda: sandbox.requests, 600)
    print(f"  start-up in a new home: {cpu_seconds(process):.1f} s of the processor, {megabytes(process.pid):.0f} MB")
    wait_until(lambda: time.sleep(1) or count(home, _RESTING) == options.characters, 1800)
    drafts = count(home, "SELECT count(*) FROM actions WHERE state = 'waiting'")
    print(f"  every first session: {cpu_seconds(process):.0f} s of the processor, with {drafts:,} drafts waiting")
    time.sleep(5)
    seconds, requests = cpu_seconds(process), len(sandbox.requests)
    time.sleep(options.seconds)
    seconds, requests = cpu_seconds(process) - seconds, len(sandbox.requests) - requests
    print(f"  idle for {options.seconds} s: {seconds / options.seconds:.1%} of a core, and {requests:,} requests")
    print(f"  peak memory: {megabytes(process.pid, peak=True):.0f} MB", flush=True)


def measure(program, options):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        sandbox, port = make_home(home := Path(folder), options.characters, stack), closed_port()
        with (home / ".env").open("a") as settings:
            settings.write(f"\nGREENROOM_TOKEN={_TOKEN}\n")
        process = stack.enter_context(program.start(home, "run", "--port", str(port)))
        stack.callback(process.kill)
        watch(process, sandbox, home, options)
        before, key = cpu_seconds(process), {"Authorization": f"Bearer {_TOKEN}"}
        httpx2.get(f"http://127.0.0.1:{port}/api/status", headers=key, timeout=600).raise_for_status()
        print(f"  /api/status: {cpu_seconds(process) - before:.2f} s of the processor")
        print(f"  status: {program.measure(home, 'status').seconds:.2f} s of the processor", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("characters", nargs="?", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=360, help="how long it is watched while idle")
    add_rivals(parser)
    options = parser.parse_args()
    for program in programs(options):
        print(f"{program.name}, with {options.characters:,} characters:", flush=True)
        measure(program, options)


if __name__ == "__main__":
    main()
