"""Whether the answer to a question reaches the prompt, with real manuals as notes.

The manuals are other people's. Put each in a folder of its name under `manuals/` in BENCHMARK_DATA.
docs/benchmarks.md says where they come from. A line of `texts/manuals/NAME.txt` is a question, and a pattern that its
answer must match.
`NAME-more.txt` has further ones, which were written for tuning.
"""

import asyncio
import re
import sys
from pathlib import Path

from benchmarks._data import FOLDER
from greenroom.core.observation import Kind, Observation
from greenroom.features.notes.asking import queries_for
from greenroom.features.notes.files import Finder
from greenroom.features.notes.library import Library
from greenroom.features.notes.quotes import fitted
from greenroom.features.notes.settings import LARGE_MODELS_TOKENS, SMALL_MODELS_TOKENS, NotesSettings
from greenroom.models.embeddings import MiniLM

TUNED_ON = ("pino", "aptitude", "maint-guide", "git", "R-intro", "fastify", "R-admin", "npm", "flask", "debian-faq")
HELD_OUT = ("undici", "pytest", "gnuplot")
"""`postgresql` takes minutes to index, so it is measured only when it is named."""
HOME, TEXTS = FOLDER / "manuals", Path(__file__).parent / "texts" / "manuals"


def questions(name):
    files = (TEXTS / f"{name}.txt", TEXTS / f"{name}-more.txt")
    return [line.split(" => ") for file in files if file.exists() for line in file.read_text("utf-8").splitlines()]


async def measure(name):
    library, found = Library(Finder(HOME, HOME), [name], MiniLM()), {LARGE_MODELS_TOKENS: 0, SMALL_MODELS_TOKENS: 0}
    for question, answer in questions(name):
        hits = await library.search(queries_for(Observation(key="", kind=Kind.REPLY, tools=(), text=question)))
        for tokens in found:
            shown = " ".join(map(str, fitted(hits, tokens, NotesSettings().passages)))
            found[tokens] += (is_there := bool(re.search(answer, " ".join(shown.split()))))
            if not is_there and tokens == LARGE_MODELS_TOKENS:
                print(f"  missed: {question}")
    print(
        f"{name}, of {len(questions(name))}: " + ", ".join(f"{n} within {tokens} tokens" for tokens, n in found.items())
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or (*TUNED_ON, *HELD_OUT):
        if (HOME / name).is_dir():
            asyncio.run(measure(name))
        else:
            print(f"Skipped: {name} is not in {HOME}.")
