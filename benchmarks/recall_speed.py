"""The time of one recall over 100,000 memories, embedding the query apart.

Words follow Zipf's law and vectors are random, since the cost depends on neither's meaning. A memory is stored
before each recall, as in a session.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sqlalchemy import insert

from greenroom.core.labels import FROM_STRANGER, PUBLIC
from greenroom.features.memory.memories import describe, remember
from greenroom.features.memory.recall import Query
from greenroom.features.memory.search.index import Indexes
from greenroom.features.memory.search.searcher import Searcher
from greenroom.features.memory.tables import memories
from greenroom.models.embeddings import DIMENSIONS, MODEL
from greenroom.store.database import Database

VOCABULARY, QUERIES = 30_000, 200
random = np.random.default_rng(0)


class RandomVectors:
    name = MODEL

    async def embed(self, texts):
        vectors = random.standard_normal((len(texts), DIMENSIONS), np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def sentence(length):
    return " ".join(f"w{rank}" for rank in (VOCABULARY ** random.random(length)).astype(int))


def fill(database, count):
    same = {"origin": "benchmark", "importance": 0.5, "core": False, "archived": True, "created_at": 0, "seen_at": 0}
    rows = [
        describe("wren", sentence(20), "interactions", FROM_STRANGER, f"x:{at % 999}")
        | same
        | {"episode": f"thread {at // 20}"}
        for at in range(count)
    ]
    with database.writing() as tx:
        tx.execute(insert(memories), rows)


async def main(count):
    with tempfile.TemporaryDirectory() as folder:
        database, indexes = Database.in_folder(Path(folder), durable=False), Indexes()
        fill(database, count)
        searcher = Searcher(database, RandomVectors(), indexes)
        await searcher.embed_all("wren")

        async def recall(length):
            with database.writing() as tx:
                remember(tx, "wren", sentence(20), category="ideas", label=FROM_STRANGER, origin="benchmark", now=0)
            await searcher.embed_all("wren")
            query, started = Query(sentence(length), PUBLIC, person="x:7"), time.perf_counter()
            assert len(await searcher.search("wren", query, 0)) == query.limit
            return (time.perf_counter() - started) * 1000

        print(f"{count:,} memories: the first recall, which reads the index, takes {await recall(8):.0f} ms")
        for name, length in (("a question of 8 words", 8), ("a post of 200 words", 200)):
            median, p95 = np.percentile([await recall(length) for _ in range(QUERIES)], [50, 95])
            print(f"{name}: median {median:.1f} ms, p95 {p95:.1f} ms")
        print(f"the index holds {indexes.size / 1e6:.0f} MB")
        database.close()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
