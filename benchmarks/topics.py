"""A simulated month on real posts: what original posts grow from, and whether a topic comes twice in a week.

The model is scripted, so a post's topic is taken to be that of its seed, or the interest that it was given.
"""

import asyncio
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path

from benchmarks._data import data_file
from greenroom.character.files import BUNDLED
from greenroom.character.markdown import read_markdown
from greenroom.core.clock import DAY
from greenroom.models.embeddings import MiniLM
from tests.support.theatre import Theatre

WREN = read_markdown(BUNDLED / "wren.md")
# Fewer sessions keep the month short. They time no post.
CHARACTER = {**WREN.settings, "persona": WREN.persona, "sessions": {"minutes": 180, "steps": 6}}


async def main():
    with tempfile.TemporaryDirectory() as folder:
        embedder, data = MiniLM(), {name: data_file(f"{name}.jsonl") for name in ("posts", "comments")}
        theatre = Theatre(Path(folder), CHARACTER, embedder=embedder, **data)
        await theatre.play(30 * 24)
        posts = [post for post in theatre.actions(tool="create_post", state="published") if post.subject.kind == "post"]
        await theatre.close()
    print(f"{len(posts)} posts, from", dict(Counter(post.refs.get("seed_kind", "no seed") for post in posts)))
    named = [(post.created_at, topic) for post in posts if (topic := post.refs.get("topic") or post.subject.text)]
    vectors = await embedder.embed([topic for _, topic in named])
    pairs = [
        (float(vectors[a] @ vectors[b]), named[a][1], named[b][1])
        for a, b in combinations(range(len(named)), 2)
        if named[b][0] - named[a][0] < 7 * DAY
    ]
    print(f"{sum(first == second for _, first, second in pairs)} of {len(pairs)} pairs within a week share a topic.")
    print("The closest in meaning:")
    for cosine, *topics in sorted(pairs, reverse=True)[:5]:
        print(f"  {cosine:.2f}", *(repr(topic[:70]) for topic in topics))


if __name__ == "__main__":
    asyncio.run(main())
