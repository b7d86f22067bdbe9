"""Homes of three sizes, each with a database that a rehearsal filled and bulk inserts then aged."""

import time
from contextlib import closing
from dataclasses import dataclass, replace

from sqlalchemy import insert, select

from benchmarks.recall_speed import RandomVectors, fill
from greenroom.core.clock import HOUR
from greenroom.features.memory.search.searcher import Searcher
from greenroom.models.scripted import Scripted
from greenroom.store.database import Database
from greenroom.store.tables.loop import observations
from greenroom.store.tables.outbox import actions
from tests.support.theatre import Theatre
from tests.web.history import lengthen

_SKETCHES = """
    INSERT INTO sketches SELECT random() >> 8, actions.id FROM actions, (SELECT 1 FROM actions LIMIT 24)
    WHERE tool IN ('comment_post', 'reply_to_comment', 'create_post') ORDER BY 1
"""


@dataclass(frozen=True)
class Shape:
    characters: int = 1
    hours: float = 24
    steps: int = 12
    actions: int = 0
    memories: int = 0

    @property
    def settings(self):
        return {"sessions": {"steps": self.steps}}


SHAPES = {
    "small": Shape(),
    "year": Shape(actions=35_000, memories=40_000),
    "wide": Shape(characters=300, hours=0.01, steps=2, actions=35_000),
}


def _mark_seen(tx):
    """A settled find for each action, as reading leaves behind."""
    same = {"channel": "moltbook", "kind": "find", "status": "settled", "score": 0, "trust": "stranger"}
    rows = [
        {**same, "character": name, "key": f"moltbook:post:seen-{number}", "audience": "public"}
        | dict.fromkeys(("noticed_at", "ready_at", "expires_at"), at)
        for number, name, at in tx.execute(select(actions.c.id, actions.c.character, actions.c.created_at))
    ]
    tx.execute(insert(observations), rows)


async def build(folder, shape):
    cast = {f"wren{number or ''}": shape.settings for number in range(shape.characters)}
    theatre = Theatre(folder, cast=cast, model=Scripted(), start=time.time() - shape.hours * HOUR)
    if shape.hours > 1:
        await theatre.play(shape.hours - 1)
    theatre.script = replace(theatre.script, approve=False)  # so that drafts are waiting
    await theatre.play(min(shape.hours, 1))
    database = theatre.runtime.database
    if shape.actions:
        lengthen(theatre, shape.actions, shape.actions / 365)
        with database.writing() as tx:
            tx.exec_driver_sql(_SKETCHES)
            _mark_seen(tx)
    if shape.memories:
        fill(database, shape.memories)
    await theatre.close()


async def embed_memories(data):
    """Or the first search would embed a year of them. Their meaning makes no difference to the time."""
    with closing(Database.in_folder(data, durable=False)) as database:
        await Searcher(database, RandomVectors()).embed_all("wren")
