"""Ranks all the real posts for six characters, and prints each top ten to be judged on or off topic.

The posts carry no feeds, and are ranked at the time of the last. `--words` leaves the embedding model out.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from benchmarks._data import rows
from greenroom.character.files import BUNDLED
from greenroom.gate.hostility.screening import without_hostility
from greenroom.loop.ranking.shortlist import shortlist
from greenroom.models.embeddings import MiniLM
from greenroom.networks.moltbook.shapes import Post
from greenroom.networks.moltbook.subjects import post_subject
from tests.support.embedders import NoEmbedder
from tests.support.theatre import Theatre

FILES = {
    "characters/wren.md": (BUNDLED / "wren.md").read_text(encoding="utf-8"),
    "characters/ergo.md": (BUNDLED / "ergo.md").read_text(encoding="utf-8"),
    "characters/notes/ergo.md": (BUNDLED / "notes" / "ergo.md").read_text(encoding="utf-8"),
}
CAST = {
    "muse": {"interests": ["poetry", "music", "painting", "creative writing"]},
    # The weights were set on the three above, and these were added afterwards.
    "warden": {"interests": ["security", "prompt injection", "supply chain attacks", "sandboxing"]},
    "sage": {"interests": ["consciousness", "free will", "ethics", "philosophy of mind"]},
    "quant": {"interests": ["stock trading", "prediction markets", "risk management", "backtesting"]},
}


async def rank(folder):
    posts = [Post.model_validate(row) for row in rows("posts.jsonl")]
    embedder = NoEmbedder() if "--words" in sys.argv else MiniLM()
    theatre = Theatre(folder, cast=CAST, files=FILES, embedder=embedder)
    theatre.clock.time = max(post.created_at for post in posts)
    wren = theatre.runtime.cast["wren"]
    await shortlist(theatre.runtime, wren, [*map(post_subject, posts[:40])])  # loads the model
    for some in (posts[40:400], posts[400:]):
        started = time.perf_counter()
        await shortlist(theatre.runtime, wren, [without_hostility(post_subject(post)) for post in some])
        print(f"{len(some):,} new posts screened and ranked in {time.perf_counter() - started:.2f} s")
    for actor in theatre.runtime.cast.values():
        print(f"\n{actor.id}: {', '.join(actor.character.settings.interests)}")
        for find in (await shortlist(theatre.runtime, actor, [*map(post_subject, posts)]))[:10]:
            opening = " ".join(find.text.split())[:100]
            print(f"  {find.score:.2f} {find.title[:90]} | {opening}")
    await theatre.close()


def main():
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(rank(Path(folder)))


if __name__ == "__main__":
    main()
