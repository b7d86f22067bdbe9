"""The size of prompts on day 7 and on day 365 of one character's life, through the real loop.

The model is scripted, and recall goes by words and meaning. The character is awake for an hour a day in the two
weeks that are measured, and for an hour a week in between, which keeps the run short. Which posts come up differs
from day to day, so the background, which is all that history could lengthen, is counted apart.
"""

import asyncio
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks._data import data_file
from greenroom.core.clock import DAY
from greenroom.core.text import estimate_tokens
from greenroom.models.embeddings import MiniLM
from tests.support.models import prompt_of
from tests.support.theatre import Theatre

WEEKS = ((4, 10), (362, 368))


async def wake_once(theatre, days):
    end = theatre.clock.now() + days * DAY
    await theatre.play(1)
    theatre.clock.time = end


async def main():
    with tempfile.TemporaryDirectory() as folder:
        data = {"posts": data_file("posts.jsonl"), "comments": data_file("comments.jsonl")}
        theatre = Theatre(Path(folder), {"sessions": {"minutes": 1440}}, embedder=MiniLM(), **data)
        for first, last in WEEKS:
            while (days_to_go := first - 1 - round(theatre.hours / 24)) > 0:
                await wake_once(theatre, 7 if days_to_go >= 7 else 1)
            theatre.model.requests.clear()
            since = theatre.clock.now()
            for _ in range(first, last + 1):
                await wake_once(theatre, 1)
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
