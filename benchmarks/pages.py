"""Every page of the control room over a journal of a million entries (7 GB of disk). Fails above 100 ms at p95."""

import asyncio
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from greenroom.store.database import Database
from tests.support.theatre import Theatre
from tests.web.history import PAGES, lengthen
from tests.web.house import opened

LIMIT_MS = 100
REQUESTS = 40
ENTRIES_A_DAY = 2740  # a million in a year


async def milliseconds(client, method, path, body=None):
    started = time.perf_counter()
    response = await client.request(method, path, json=body)
    if response.is_error:
        sys.exit(f"{method} {path}: {response.status_code} {response.text}")
    return (time.perf_counter() - started) * 1000


async def measure(folder, entries):
    theatre = Theatre(
        folder,
        cast={"wren": {}, "quill": {"economy": True}, "moss": {}},
        open_database=partial(Database.in_folder, durable=False),
    )
    await theatre.play(4)
    theatre.script = replace(theatre.script, approve=False)
    await theatre.play(2)
    waiting = len(await theatre.review.waiting())
    print(f"{lengthen(theatre, entries, ENTRIES_A_DAY):,} entries of 3 characters, {waiting} waiting; over HTTP")
    slowest = 0.0
    async with opened(theatre) as house:
        for path in PAGES:
            cpu_before = time.process_time()
            times = [await milliseconds(house.client, "GET", path) for _ in range(REQUESTS + 1)]
            first, median, p95 = times[0], statistics.median(times[1:]), statistics.quantiles(times[1:], n=20)[-1]
            cpu = (time.process_time() - cpu_before) * 1000 / len(times)
            print(
                f"{path:44} first {first:4.0f}   median {median:3.0f}   p95 {p95:3.0f}   CPU {cpu:3.0f} ms", flush=True
            )
            slowest = max(slowest, p95)
    await theatre.close()
    return slowest


def main():
    with tempfile.TemporaryDirectory() as folder:
        slowest = asyncio.run(measure(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 1_000_000))
    sys.exit(0 if slowest <= LIMIT_MS else f"the slowest page took {slowest:.0f} ms")


if __name__ == "__main__":
    main()
