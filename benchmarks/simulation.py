"""Simulated time on default settings, and Greenroom's own time for a step. The model is scripted."""

import asyncio
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median, quantiles

from benchmarks._data import data_file
from greenroom.models.embeddings import MiniLM
from greenroom.models.scripted import Scripted
from greenroom.store.database import Database
from tests.support.theatre import INTERESTS, Theatre


async def simulate(folder, label, characters, hours, **script):
    cast = {f"c{number}": {"interests": Random(number).sample(INTERESTS, 4)} for number in range(characters)}
    started = time.perf_counter()
    theatre = Theatre(folder, cast=cast, model=Scripted(), embedder=MiniLM(), **script)
    await theatre.play(hours)
    seconds = time.perf_counter() - started
    print(f"{label}: {seconds:.1f} s, {len(theatre.actions(state='published')):,} published", flush=True)
    await theatre.close()


class Stopwatch:
    """Adds up the time spent in the calls that it wraps."""

    def __init__(self):
        self.seconds = 0.0

    def around(self, call):
        async def timed(*arguments, **options):
            started = time.perf_counter()
            try:
                return await call(*arguments, **options)
            finally:
                self.seconds += time.perf_counter() - started

        return timed


async def step_time(folder, posts):
    """On the database of a live home, with its threads and its waits for the disk."""
    others, model, embedder = Stopwatch(), Scripted(), MiniLM()
    theatre = Theatre(folder, model=model, embedder=embedder, posts=posts, open_database=Database.in_folder)
    asking = Stopwatch()
    model.complete = others.around(asking.around(model.complete))
    embedder.embed = others.around(embedder.embed)
    (app,) = theatre.moltbook.apps.values()
    app.middleware_stack = others.around(app.build_middleware_stack())
    run, steps = theatre.units.run, []

    async def timed_run(unit):
        started, elsewhere, asked = time.perf_counter(), others.seconds, asking.seconds
        await run(unit)
        if asking.seconds > asked:
            steps.append((time.perf_counter() - started - (others.seconds - elsewhere)) * 1000)

    object.__setattr__(theatre.units, "run", timed_run)
    await theatre.play(72)
    print(
        f"Own time for a step (lease, any poll or ranking that it begins with, prompt, gate, journal): "
        f"median {median(steps):.1f} ms, p95 {quantiles(steps, n=20)[-1]:.0f} ms, over {len(steps)} steps"
    )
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
