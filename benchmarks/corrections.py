"""Whether a prompt makes the current fact plain, and gives one place to a fact in several wordings.

A character holds all of a set's facts (90 days old), their corrections (a day old), other notes on the same people and
things (of both ages and between), and is asked each question by a stranger. The texts are model-written. The rules
were set on one set of each kind; those named `unseen` were written afterwards.
"""

import asyncio
import re
import sys
import tempfile
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from greenroom.core.clock import DAY
from greenroom.core.labels import FROM_OWNER
from greenroom.features.memory.memories import remember
from greenroom.models.embedding_choice import MULTILINGUAL, OtherEmbedder
from greenroom.models.embeddings import MiniLM
from tests.mind.town import Town
from tests.support.embedders import NoEmbedder
from tests.support.theatre import Theatre

TEXTS = Path(__file__).parent / "texts"


def rows(name):
    return [line.split(" | ") for line in (TEXTS / f"{name}.txt").read_text(encoding="utf-8").splitlines()]


@asynccontextmanager
async def knowing(embedder, days_old):
    """Yields a function from a question to the lines that its prompt recalls."""

    async def recalled(question):
        prompt = await town.prompt_for(town.subject(question, f"asker{len(town.model.requests)}"), {"tool": "pass"})
        return re.findall(r"^You recall \((.*?)\): (.*)", prompt, re.MULTILINE)

    with tempfile.TemporaryDirectory() as folder:
        town = Town(partial(Theatre, Path(folder)), {"reflection": False}, embedder=embedder)
        with town.runtime.database.writing() as tx:
            for text, days in sorted(days_old.items(), key=lambda each: -each[1]):
                now = town.theatre.clock.now() - days * DAY
                remember(tx, "wren", text, category="observations", label=FROM_OWNER, origin="benchmark", now=now)
        await next(each for each in town.runtime.features if each.name == "memory").searcher.embed_all("wren")
        yield recalled
        await town.theatre.close()


async def corrections(embedder, name):
    pairs, beside = rows(name), [text for (text,) in rows(f"{name}_beside")]
    days_old = {text: (120, 30, 0.5)[at % 3] for at, text in enumerate(beside)}
    days_old |= {old: 90 for old, _, _ in pairs} | {new: 1 for _, new, _ in pairs}
    plain = 0
    async with knowing(embedder, days_old) as recalled:
        for old, new, question in pairs:
            ages = {text: age for age, text in await recalled(question)}
            is_plain = new in ages and (old not in ages or ages[old] != ages[new])
            plain += is_plain
            if not is_plain and "-v" in sys.argv:
                print(f"  {question} {ages}")
    return f"the current fact is plain in {plain} of {len(pairs)}"


async def places(embedder, name):
    """How many places each row's texts take in the prompt for its question."""
    counts = []
    async with knowing(embedder, {text: at for _, *texts in rows(name) for at, text in enumerate(texts)}) as recalled:
        for question, *texts in rows(name):
            counts.append(sum(text in texts for _, text in await recalled(question)))
    return counts


async def main():
    embedders = {"english": MiniLM(), "multilingual": OtherEmbedder(MULTILINGUAL), "words alone": NoEmbedder()}
    for label, embedder in embedders.items():
        for suffix in ("", "_unseen"):
            same, apart = [await places(embedder, f"wordings{suffix}{kind}") for kind in ("", "_apart")]
            print(
                f"{label}{suffix}: {await corrections(embedder, f'corrections{suffix}')}; "
                f"four wordings take one place in {same.count(1)} of {len(same)}; "
                f"two like facts keep both places in {apart.count(2)} of the {len(apart) - apart.count(0)} recalled",
                *([same, apart] if "-v" in sys.argv else []),
                flush=True,
            )


if __name__ == "__main__":
    asyncio.run(main())
