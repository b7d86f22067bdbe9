"""The size of prompts on day 7 and on day 365 of one character's life, through the real loop.

The model is scripted, and recall goes by words and meaning. One session a day keeps the run short. Which posts
come up differs from day to day, so the week around each day is measured, and background is counted apart.
"""

import asyncio
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks._data import data_file
from greenroom.core.text import estimate_tokens
from greenroom.models.embeddings import MiniLM
from tests.support.models import prompt_of
from tests.support.theatre import Theatre

WEEKS = ((4, 10), (362, 368))


async def main():
    with tempfile.TemporaryDirectory() as folder:
        data = {"posts": data_file("posts.jsonl"), "comments": data_file("comments.jsonl")}
        theatre = Theatre(Path(folder), {"sessions": {"minutes": 1440}}, embedder=MiniLM(), **data)
        for first, last in WEEKS:
            while theatre.hours < (first - 1) * 24:
                await theatre.play(1)
                theatre.clock.time += 23 * 3600
            theatre.model.requests.clear()
            since = theatre.clock.now()
            for _ in range(first, last + 1):
                await theatre.play(1)
                theatre.clock.time += 23 * 3600
            steps = [a for a in theatre.actions() if a.trace_id and not a.parent_id and a.created_at >= since]
            background = [sum(estimate_tokens(text) for _, text in step.background) for step in steps]
            prompts = [estimate_tokens(prompt_of(request)) for request in theatre.model.requests]
            print(
                f"days {first} to {last}: {len(prompts)} prompts of {mean(prompts):.0f} estimated tokens (most "
                f"{max(prompts)}), of which background {mean(background):.0f} (most {max(background)})",
                flush=True,
            )
        await theatre.close()


if __name__ == "__main__":
    asyncio.run(main())
