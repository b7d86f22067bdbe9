import json
import lzma
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from greenroom.app.installed import all_tables
from greenroom.core.action import QUEUED
from greenroom.core.clock import HOUR
from greenroom.features.memory.tables import memories
from greenroom.networks.moltbook.sandbox.records import Comment, Post
from greenroom.rehearsal.rehearsal import START
from greenroom.store.migrate import revisions
from greenroom.store.packing import Packed
from greenroom.store.tables.models import traces
from greenroom.store.tables.outbox import actions
from tests.operating.make_format import CAST, FIXTURES
from tests.support.models import Puppet
from tests.support.theatre import Theatre

each_format = pytest.mark.parametrize("revision", revisions())
_ACTIONS = """SELECT id, state, arguments, refs, coalesce(subject, (SELECT subject FROM actions WHERE id = a.parent_id))
FROM actions a ORDER BY id"""
_TEXTS = {
    "SELECT background FROM actions ORDER BY id": actions.c.background,
    "SELECT messages FROM traces ORDER BY id": traces.c.messages,
    "SELECT iif(typeof(text) = 'text', json_quote(text), text) FROM memories ORDER BY id": memories.c.text,
}


def as_json(stored):
    return json.loads(stored) if isinstance(stored, str) else Packed().process_result_value(stored, None)


def unpack(revision, home):
    (home / "data").mkdir()
    (file := home / "data" / "greenroom.db").write_bytes(lzma.decompress((FIXTURES / f"{revision}.db.xz").read_bytes()))
    return file


def open_home(home):
    return Theatre(home, cast=CAST, start=START + 16 * HOUR, model=Puppet(seed=1))


def put_back(world, subject):
    """The sandbox starts empty of what the stored drafts answer."""
    author, post_id = world.resident(subject.author), subject.refs["post_id"]
    if post_id not in world.posts:
        world.posts[post_id] = Post(
            id=post_id, author=author, title="Old", content="", submolt="general", created_at=START
        )
    post = world.posts[post_id]
    if comment_id := subject.refs.get("comment_id"):
        world.comments[comment_id] = Comment(
            id=comment_id, author=author, content=subject.text, post=post, created_at=START
        )
        post.replies.append(world.comments[comment_id])


@each_format
async def test_stored_actions_open_whole_and_each_queued_draft_goes_out_once(tmp_path, revision):
    with closing(sqlite3.connect(unpack(revision, tmp_path))) as file:
        stored = file.execute(_ACTIONS).fetchall()
        texts = {query: [as_json(each) for (each,) in file.execute(query)] for query in _TEXTS}
    theatre = open_home(tmp_path)
    try:
        with theatre.runtime.database.reading() as tx:
            for query, column in _TEXTS.items():
                assert tx.scalars(select(column).order_by(column.table.c.id)).all() == texts[query] != []
        history = theatre.actions()
        for action, (*columns, arguments, refs, subject) in zip(history, stored, strict=True):
            assert [action.id, action.state] == columns
            assert (action.arguments, action.refs) == (json.loads(arguments), json.loads(refs))
            whole = action.subject.model_dump(mode="json")
            whole |= whole["card"] | {"score_parts": whole["card"]["parts"]}
            assert [name for name, value in as_json(subject).items() if name != "label" and whole[name] != value] == []
            assert as_json(subject)["label"].items() <= whole["label"].items()

        queued, world = [action for action in history if action.state in QUEUED], theatre.moltbook.world
        assert {action.state for action in queued} == set(QUEUED)
        for action in queued:
            put_back(world, action.subject)
        for _ in range(2):
            await theatre.play(0.5)
            theatre.restart()

        sent = Counter(comment.content for agent in world.keys.values() for comment in agent.comments)
        assert {action.id: sent[action.content] for action in history if action.content} == {
            action.id: int(action in queued) for action in history if action.content
        }
        assert {theatre.actions(id=action.id)[0].state for action in queued} == {"published"}
    finally:
        await theatre.close()


@each_format
async def test_a_database_of_each_format_opens_with_its_history_and_carries_on(tmp_path, revision):
    unpack(revision, tmp_path)
    theatre = open_home(tmp_path)
    try:
        with theatre.runtime.database.reading() as tx:
            assert compare_metadata(MigrationContext.configure(tx), all_tables()) == [], "a migration is missing"
        history = theatre.actions()
        assert {"published", "waiting", "rejected"} <= {action.state for action in history}
        assert any("一杯茶" in action.content and action.original for action in history)

        await theatre.play(1)
        assert any(action.id > history[-1].id for action in theatre.actions(state="published"))
    finally:
        await theatre.close()
