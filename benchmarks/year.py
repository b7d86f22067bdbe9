"""A simulated year of one character: time and memory as history grows. Linux only.

It polls and wakes less often than by default, to finish in minutes, but writes as much.
`python -m benchmarks.year [WEEKS [FOLDER]]` keeps the home in FOLDER, for `benchmarks.commands`.
"""

import asyncio
import sys
import tempfile
import time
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
            size = f"{megabytes():.0f} MB, of which the index of memories is {indexes.size / 2**20:.1f}"
            print(f"to week {week}: {seconds:.1f} CPU seconds a week, {size}", flush=True)
    print(f"{len(theatre.actions()):,} actions; {len(theatre.breaches())} rule breaches")
    await theatre.close()
    print(f"Database: {(home / 'data' / 'greenroom.db').stat().st_size / 2**20:.0f} MB")


def main(weeks="52", kept=None):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(live(Path(kept or folder), int(weeks)))


if __name__ == "__main__":
    main(*sys.argv[1:])
