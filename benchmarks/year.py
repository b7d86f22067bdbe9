"""A simulated year of one character: time and memory as history grows, then each command on that home. Linux only.

It polls and wakes less often than by default, to finish in minutes, but writes as much.
`python -m benchmarks.year [WEEKS [FOLDER]]` keeps the home in FOLDER.
"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from benchmarks._data import data_file
from greenroom.core.clock import DAY
from greenroom.models.scripted import Scripted
from tests.support.servers import Command
from tests.support.theatre import Theatre

SETTINGS = {"sessions": {"minutes": 240}, "moltbook": {"poll_seconds": 7200, "scan_minutes": 720}}
COMMANDS = (
    "--help",
    "status",
    "review list",
    "journal",
    "journal --state blocked",
    "journal --show 1",
    "memory search wren backups",
    "learning show",
    "events list",
    "pause",
    "resume",
    "journal --jsonl",
    "memory export wren",
)


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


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
    start = time.time() - weeks * 7 * DAY
    theatre = Theatre(home, SETTINGS, model=Scripted(), posts=data_file("posts.jsonl"), start=start)
    seconds, megabytes = [], []
    for _ in range(weeks):
        before = time.process_time()
        await theatre.play(168)
        seconds.append(time.process_time() - before)
        forget_old_posts(theatre.moltbook, theatre.clock.now() - 8 * DAY)
        megabytes.append(resident_megabytes())
    print(f"CPU seconds a week: {mean(seconds[1:5]):.1f} in weeks 2 to 5, {mean(seconds[-4:]):.1f} in the last four")
    print("Memory by week, MB:", {week + 1: round(megabytes[week]) for week in (*range(3, weeks, 12), weeks - 1)})
    print(f"{len(theatre.actions()):,} actions; {len(theatre.breaches())} rule breaches")
    await theatre.close()
    print(f"Database: {(home / 'data' / 'greenroom.db').stat().st_size / 2**20:.0f} MB")


def time_commands(home):
    (home / ".env").write_text("MOLTBOOK_API_KEY=moltbook_sk_never_used\n")

    def seconds(words):
        started = time.perf_counter()
        Command(home)(*words.split())
        return time.perf_counter() - started

    return {words: median(seconds(words) for _ in range(3)) for words in COMMANDS}


async def a_day(home):
    theatre = Theatre(home, model=Scripted(), start=time.time() - DAY)
    await theatre.play(24)
    await theatre.close()


def main(weeks="52", kept=None):
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(kept or f"{folder}/old"), Path(folder) / "new"
        asyncio.run(live(old, int(weeks)))
        asyncio.run(a_day(new))
        small, large = time_commands(new), time_commands(old)
    print(f"{'Seconds':30} a day old   {weeks} weeks old")
    for words in COMMANDS:
        print(f"{words:30} {small[words]:9.2f} {large[words]:10.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
