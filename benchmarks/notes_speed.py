"""Indexing, starting again with, and searching a manual of 20 MB.

The manual is made of this project's own pages, over and over. Embedding it would take minutes, so each distinct piece
is embedded once, and the time for all is worked out from that.
`python -m benchmarks.notes_speed FOLDER` uses a real one.
"""

import asyncio
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import quantiles

import numpy as np

from benchmarks.manuals import HELD_OUT, questions
from greenroom.app.notes import Notes
from greenroom.app.opening import OpenHome
from greenroom.app.setup.scaffolding import NewCharacter, initialise
from greenroom.character.home import Home
from greenroom.features.notes.files import Finder
from greenroom.features.notes.library import Library
from greenroom.models.embeddings import MiniLM

SIZE = 20_000_000


class Remembering(MiniLM):
    def __init__(self):
        super().__init__()
        self.known, self.asked, self.seconds = {}, 0, 0.0

    async def embed(self, texts):
        self.asked += len(texts)
        if new := [*set(texts) - self.known.keys()]:
            started = time.process_time()
            self.known |= zip(new, await super().embed(new), strict=True)
            self.seconds += time.process_time() - started
        return np.array([self.known[text] for text in texts])


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


async def main(home, real):
    initialise(home, NewCharacter("support", "support", "local"))
    if real:
        shutil.copytree(real, home.path / "docs")
    else:
        pages = "\n".join(path.read_text("utf-8") for path in sorted(Path(__file__).parents[1].glob("docs/*/m*.md")))
        (home.path / "docs").mkdir()
        for number in range(SIZE // len(pages) + 1):
            (home.path / "docs" / f"{number}.md").write_text(pages, "utf-8")
    embedder, started = Remembering(), time.process_time()
    library = Library(Finder(home.path, home.characters), ["docs"], embedder)
    corpus = await library.corpus()
    print(
        f"{sum(file.size for file in library.files) / 1e6:.1f} MB, {corpus.passages:,} passages: read in "
        f"{time.process_time() - started - embedder.seconds:.0f} CPU s, and embedded in "
        f"{embedder.seconds * embedder.asked / len(embedder.known):.0f}"
    )
    for _ in range(2):
        began, before = time.perf_counter(), children_seconds()
        command = [sys.executable, "-m", "greenroom", "notes", "search", "support", "How do I start it?"]
        subprocess.run(command, cwd=home.path, check=True, capture_output=True)
        print(f"`notes search`, whole: {time.perf_counter() - began:.2f} s ({children_seconds() - before:.2f} CPU)")
    open_home = OpenHome.open(home)
    notes, wall, cpu = Notes(open_home.runtime, "support"), [], []
    began, before = time.perf_counter(), time.process_time()
    await notes.library.corpus()
    print(f"loading the index: {time.perf_counter() - began:.2f} s ({time.process_time() - before:.2f} CPU)")
    await notes.search("How do I start it?")
    for question, _ in (each for name in HELD_OUT for each in questions(name)):
        began, before = time.perf_counter(), time.process_time()
        await notes.search(question)
        wall.append(time.perf_counter() - began), cpu.append(time.process_time() - before)
    print("search at p95: {:.1f} ms ({:.1f} CPU)".format(*(1000 * quantiles(each, n=20)[-1] for each in (wall, cpu))))
    await open_home.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Home(Path(folder)), next(iter(sys.argv[1:]), None)))
