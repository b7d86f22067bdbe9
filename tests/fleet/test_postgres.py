import asyncio
import threading
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import insert, select

from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError
from greenroom.store.choosing import database_of, server_of
from greenroom.store.database import Database, StorageError
from greenroom.store.tables.loop import characters
from greenroom.store.values import load_value, save_value
from tests.support.databases import execute
from tests.support.servers import closed_port

PASSWORD = "hunter2"


def home_with(path, text):
    (path / ".env").write_text(text)
    return Home(path)


@pytest.mark.parametrize(
    "address",
    [
        "postgres://ann:{password}@127.0.0.1:{port}/shop",
        "postgresql://ann@127.0.0.1:{port}/shop?password={password}",
        "postgresql://ann:p@{password}@127.0.0.1:{port}/shop",
        "postgresql://ann:{password}@127.0.0.1:port/shop",
        "mysql://ann:{password}@127.0.0.1:{port}/shop",
    ],
)
def test_a_database_that_cannot_be_used_is_one_message_without_the_password(tmp_path, address):
    home = home_with(tmp_path, f"DATABASE_URL={address.format(password=PASSWORD, port=closed_port())}")
    with pytest.raises(GreenroomError, match=r"DATABASE_URL must|postgresql://ann@127.0.0.1") as caught:
        database_of(home)
    assert PASSWORD not in str(caught.value)
    assert not home.data.exists()


def test_a_home_can_ignore_another_programs_database_url(tmp_path):
    assert server_of(home_with(tmp_path, "DATABASE_URL=postgres://shop/x\nGREENROOM_DATABASE_URL=sqlite")) is None


def test_another_programs_tables_are_neither_used_nor_changed(postgres):
    theirs = postgres.schema
    execute(postgres, f"CREATE SCHEMA {theirs}")
    execute(postgres, f"CREATE TABLE {theirs}.alembic_version AS SELECT '0001' AS version_num")
    execute(postgres, f"CREATE TABLE {theirs}.characters AS SELECT 'hamlet' AS id")
    with pytest.raises(GreenroomError, match="another program's tables"):
        Database(postgres)

    their_url = postgres.url.update_query_dict({"options": f"-csearch_path={theirs}"})
    with closing(Database(replace(postgres, url=their_url, schema=f"{theirs}_b"))) as ours, ours.writing() as tx:
        tx.execute(insert(characters), {"id": "wren"})
        assert list(tx.scalars(select(characters.c.id))) == ["wren"]
    execute(postgres, f"DROP SCHEMA {theirs}_b CASCADE")
    assert execute(postgres, f"SELECT * FROM {theirs}.characters") == [("hamlet",)]
    assert execute(postgres, f"SELECT count(*) FROM pg_tables WHERE schemaname = '{theirs}'") == [(2,)]


async def test_processes_that_start_together_migrate_once_and_lose_no_update(postgres):
    databases = await asyncio.gather(*(asyncio.to_thread(Database, postgres) for _ in range(3)))

    def count(tx):
        save_value(tx, "test", "count", (load_value(tx, "test", "count") or 0) + 1)

    await asyncio.gather(*(database.write(count) for database in databases for _ in range(30)))
    assert await databases[0].read(lambda tx: load_value(tx, "test", "count")) == 90
    for database in databases:
        database.close()


async def test_a_stalled_writer_loses_the_lock_and_its_changes(postgres):
    server = replace(postgres, stall_seconds=0.2)
    with closing(Database(server)) as stalled, closing(Database(server)) as other:
        with pytest.raises(StorageError), stalled.writing() as tx:
            save_value(tx, "test", "stalled", True)
            await other.write(lambda tx: save_value(tx, "test", "other", True))
        seen = await stalled.read(lambda tx: [load_value(tx, "test", key) for key in ("stalled", "other")])
    assert seen == [None, True]


async def test_a_transaction_that_loses_its_connection_is_made_once(postgres):
    cut = threading.Event()

    def add_one(tx):
        save_value(tx, "test", "count", (load_value(tx, "test", "count") or 0) + 1)
        if not cut.is_set():
            cut.set()
            tx.exec_driver_sql("SELECT pg_terminate_backend(pg_backend_pid())")

    with closing(Database(postgres)) as database:
        await database.write(add_one)
        assert await database.read(lambda tx: load_value(tx, "test", "count")) == 1


async def test_a_nul_in_a_strangers_text_can_be_stored_and_found(postgres):
    with closing(Database(postgres)) as database:
        await database.write(lambda tx: save_value(tx, "test", "a\0b", "c\0d"))
        assert await database.read(lambda tx: load_value(tx, "test", "a\0b")) == "c\0d"
