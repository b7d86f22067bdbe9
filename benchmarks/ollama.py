"""Seconds per published comment on a real Ollama, and what its prefix cache saves. Set OLLAMA_MODEL and OLLAMA_HOST."""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

from sqlalchemy import select

from benchmarks._data import data_file
from greenroom.character.environment import Environment
from greenroom.character.files import BUNDLED
from greenroom.character.markdown import read_markdown
from greenroom.core.http import Http
from greenroom.models.backend import Request
from greenroom.models.embeddings import MiniLM
from greenroom.models.providers import Providers
from greenroom.store.tables.models import traces
from tests.support.theatre import Theatre

COMMENTS = 6


async def reading_time(backend, prompts, *, spoil):
    """One token of answer, so that nearly all the time goes on the prompt."""
    started = time.perf_counter()
    for number, (system, *rest) in enumerate(prompts):
        first = {**system, "content": f"{number} {system['content']}"} if spoil else system
        await backend.complete(Request([first, *rest], {"type": "object"}, max_tokens=1))
    return (time.perf_counter() - started) / len(prompts)


async def main(folder):
    http, wren = Http(), read_markdown(BUNDLED / "wren.md")
    resolve = Providers(Environment(os.environ), http, folder).resolve
    backend = resolve("ollama", "wren").backend
    await backend.complete(Request([{"role": "user", "content": "Hello"}], {"type": "object"}, max_tokens=1))
    settings = {
        **wren.settings,
        "persona": wren.persona,
        "model": "ollama",
        "posting": {"enabled": False},
        "reflection": False,
        "sessions": {"steps": COMMENTS, "free_share": 0},
    }
    theatre = Theatre(folder, settings, resolve_model=resolve, posts=data_file("posts.jsonl"), embedder=MiniLM())
    theatre.moltbook.residents.catch_up()
    theatre.moltbook.residents.fall_silent()
    started = time.perf_counter()
    await theatre.play(0.1)
    seconds, published = time.perf_counter() - started, theatre.actions(tool="comment_post", state="published")
    print(f"{len(published)} comments published, {seconds / len(published):.1f} s each")
    with theatre.runtime.database.reading() as tx:
        prompts = list(tx.scalars(select(traces.c.messages)))[:COMMENTS]
    # The words of each subject are reversed, so that only the stable start of the prompt can be in the cache.
    fresh = [[*start, {**last, "content": " ".join(last["content"].split()[::-1])}] for *start, last in prompts]
    cached, cold = await reading_time(backend, fresh, spoil=False), await reading_time(backend, fresh, spoil=True)
    print(
        f"Reading a prompt: {cached:.1f} s with its start cached, {cold:.1f} s without ({1 - cached / cold:.0%} saved)"
    )
    await theatre.close()
    await http.close()


if __name__ == "__main__":
    if "OLLAMA_MODEL" not in os.environ:
        print("Skipped: OLLAMA_MODEL is not set.")
        sys.exit(0)
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
