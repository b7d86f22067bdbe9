"""A simulated year of one character: time and memory as history grows. Linux only.

These are not the default settings: it polls every 2 hours and wakes every 4, to finish in minutes. The sandbox
shares its process, and the model is scripted.
`python -m benchmarks.year [WEEKS [FOLDER]]` keeps the home in FOLDER, for `benchmarks.commands`.
"""

import asyncio
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks._data import data_file
from benchmarks._timing import megabytes
from greenroom.core.clock import DAY
from greenroom.features.memory.search.index import Indexes
from greenroom.features.memory.search.searcher import Searcher
from greenroom.models.embeddings import MiniLM
from greenroom.models.scripted import Scripted
from tests.support.theatre import Theatre

SETTINGS = {"sessions": {"minutes": 240}, "moltbook": {"poll_seconds": 7200, "scan_minutes": 720}}
WEEKS_A_LINE = 4
_LARGEST = """
    SELECT tbl_name, total(pgsize * (type = 'table')) / 1048576, total(pgsize * (type = 'index')) / 1048576
    FROM dbstat JOIN sqlite_schema USING (name) GROUP BY tbl_name ORDER BY sum(pgsize) DESC LIMIT 10
"""


def forget_old_posts(sandbox, before):
    """The sandbox shares this process, and its growth is not Greenroom's."""
    world = sandbox.world
    sandbox.requests.clear()
    world.puzzles = {code: puzzle for code, puzzle in world.puzzles.items() if puzzle.expires_at > before}
    for items in (world.posts, world.comments):
        for key in [key for key, item in items.items() if item.created_at < before]:
            del items[key]
    for agent in world.agents.values():
        agent.posts[:] = [post for post in agent.posts if post.created_at > before]
        agent.comments[:] = [comment for comment in agent.comments if comment.created_at > before]
        del agent.notifications[:-100]


def weigh(file):
    with closing(sqlite3.connect(file)) as database:
        parts = [f"{name} {own:.1f} + {indexes:.1f}" for name, own, indexes in database.execute(_LARGEST)]
    print(f"Database: {file.stat().st_size / 2**20:.1f} MB. Tables + their indexes: {', '.join(parts)}")


async def live(home, weeks):
    start, posts = time.time() - weeks * 7 * DAY, data_file("posts.jsonl")
    theatre = Theatre(home, SETTINGS, model=Scripted(), embedder=MiniLM(), posts=posts, start=start)
    memory = next(feature for feature in theatre.runtime.features if feature.name == "memory")
    memory.searcher = Searcher(theatre.runtime.database, theatre.runtime.embedder, indexes := Indexes())
    before = time.process_time()
    for week in range(1, weeks + 1):
        await theatre.play(168)
        forget_old_posts(theatre.moltbook, theatre.clock.now() - 8 * DAY)
        if week % WEEKS_A_LINE == 0:
            seconds, before = (time.process_time() - before) / WEEKS_A_LINE, time.process_time()
            size = f"{megabytes():.1f} MB, of which the index of memories is {indexes.size / 2**20:.1f}"
            print(f"to week {week}: {seconds:.1f} CPU seconds a week, {size}", flush=True)
    print(f"{len(theatre.actions()):,} actions; {len(theatre.breaches())} rule breaches")
    await theatre.close()
    weigh(home / "data" / "greenroom.db")


def main(weeks="52", kept=None):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(live(Path(kept or folder), int(weeks)))


if __name__ == "__main__":
    main(*sys.argv[1:])
