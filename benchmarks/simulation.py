"""Simulated time on default settings, and Greenroom's own time for a step. The model is scripted.

The sandbox must share the simulated clock, so it runs in this process, and its time is given apart.
`python -m benchmarks.simulation [RUN...]`
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median, quantiles

from benchmarks._data import data_file
from benchmarks._timing import Stopwatch
from greenroom.loop.noticing import Noticing
from greenroom.models.embeddings import MiniLM
from greenroom.models.scripted import Scripted
from greenroom.store.database import Database
from tests.support.theatre import INTERESTS, Theatre


class TimedTheatre(Theatre):
    def __init__(self, folder, **options):
        self.asking, self.embedding, self.serving = Stopwatch(), Stopwatch(), Stopwatch()
        model, embedder = Scripted(), MiniLM()
        model.complete, embedder.embed = self.asking.around(model.complete), self.embedding.around(embedder.embed)
        super().__init__(folder, model=model, embedder=embedder, **options)
        (app,) = self.moltbook.apps.values()
        app.middleware_stack = self.serving.around(app.build_middleware_stack())

    @property
    def elsewhere(self):
        return self.asking.seconds + self.embedding.seconds + self.serving.seconds


async def simulate(folder, label, characters, hours, **script):
    cast = {f"c{number}": {"interests": Random(number).sample(INTERESTS, 4)} for number in range(characters)}
    started = time.perf_counter()
    theatre = TimedTheatre(folder, cast=cast, **script)
    await theatre.play(hours)
    seconds = time.perf_counter() - started
    print(
        f"{label}: {seconds:.1f} s, of which embedding {theatre.embedding.seconds:.1f} and the sandbox "
        f"{theatre.serving.seconds:.1f}; {len(theatre.actions(state='published')):,} published, "
        f"{len(theatre.breaches())} rule breaches",
        flush=True,
    )
    await theatre.close()


async def step_time(folder, posts):
    """On the database of a live home, with its threads and its waits for the disk."""
    theatre = TimedTheatre(folder, posts=posts, open_database=Database.in_folder)
    waking = Stopwatch(lambda: time.perf_counter() - theatre.elsewhere)
    noticing = Stopwatch(waking.clock)
    Noticing.poll, Noticing.seek = map(noticing.around, untimed := (Noticing.poll, Noticing.seek))
    run, steps, with_noticing, idle = waking.around(theatre.units.run), [], [], []

    async def timed_run(unit):
        waking.seconds = noticing.seconds = 0
        asked = theatre.asking.seconds
        await run(unit)
        if theatre.asking.seconds > asked:
            steps.append(waking.seconds - noticing.seconds)
            with_noticing.append(waking.seconds)
        elif unit.startswith("think/"):
            idle.append(waking.seconds)

    object.__setattr__(theatre.units, "run", timed_run)
    await theatre.play(72)
    Noticing.poll, Noticing.seek = untimed
    for label, times in (
        ("a step (lease, agenda, thread, screen, recall, prompt, budget, gate, journal)", steps),
        ("the same, with any poll or ranking that comes before it", with_noticing),
        ("a waking without a step", idle),
    ):
        middle, high = median(times) * 1000, quantiles(times, n=20)[-1] * 1000
        print(f"Own time for {label}: median {middle:.1f} ms, p95 {high:.0f} ms, over {len(times)}")
    await theatre.close()


def main():
    posts = data_file("posts.jsonl")
    runs = {
        "step": lambda folder: step_time(folder, posts),
        "week": lambda folder: simulate(folder, "A week of one character, bundled posts", 1, 168),
        "real": lambda folder: simulate(folder, "A week of one character, real posts", 1, 168, posts=posts),
        "ten": lambda folder: simulate(folder, "A day of 10, real posts", 10, 24, posts=posts),
        "hundred": lambda folder: simulate(folder, "A day of 100, real posts", 100, 24, posts=posts),
    }
    for name in sys.argv[1:] or runs:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(runs[name](Path(folder)))


if __name__ == "__main__":
    main()
