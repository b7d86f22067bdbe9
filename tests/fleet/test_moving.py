from contextlib import closing

import pytest
from sqlalchemy import delete, func, select

from greenroom.app.installed import all_tables
from greenroom.app.storage.moving_database import move_database
from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError
from greenroom.features.memory.tables import memories
from greenroom.store.choosing import database_of
from greenroom.store.database import FILE_NAME, Database
from greenroom.store.values import save_value
from tests.support.databases import env_for
from tests.support.servers import Command
from tests.support.theatre import Theatre


def contents(database):
    with database.reading() as tx:
        tables = all_tables().tables
        return {name: sorted(map(repr, tx.execute(select(rows)))) for name, rows in tables.items()}


@pytest.fixture
async def lived_in(tmp_path, postgres):
    """A home with some hours behind it, still open, and DATABASE_URL newly set."""
    theatre = Theatre(tmp_path, {"economy": True})
    await theatre.play(1)
    (tmp_path / ".env").write_text("".join(f"{key}={value}\n" for key, value in env_for(postgres).items()))
    yield theatre
    await theatre.close()


async def test_a_home_moves_whole_and_carries_on_where_it_stopped(lived_in, tmp_path):
    old = lived_in.runtime.database
    with old.writing() as tx:
        forgotten = tx.scalar(select(func.max(memories.c.id)))
        tx.execute(delete(memories).where(memories.c.id == forgotten))
    before, published = contents(old), len(lived_in.actions(state="published"))
    old.close()
    with pytest.raises(GreenroomError, match="move-database"):
        database_of(Home(tmp_path))

    moved = Command(tmp_path).json("move-database")

    assert moved["rows"] == {name: len(rows) for name, rows in before.items()}
    assert not (tmp_path / "data" / FILE_NAME).exists()
    lived_in.restart(database_of(Home(tmp_path)))
    assert contents(lived_in.runtime.database) | {"units": 0} == before | {"units": 0}, "a start wakes the units"
    await lived_in.play(1)
    assert len(lived_in.actions(state="published")) > published > 0
    assert lived_in.breaches() == []
    with lived_in.runtime.database.reading() as tx:
        assert tx.scalar(select(func.min(memories.c.id)).where(memories.c.id >= forgotten)) > forgotten

    (tmp_path / ".env").unlink()
    with pytest.raises(GreenroomError, match="has moved to PostgreSQL"):
        database_of(Home(tmp_path))


async def test_a_running_home_and_a_used_database_are_refused_and_left_as_they_were(lived_in, tmp_path, postgres):
    before = contents(lived_in.runtime.database)
    with pytest.raises(GreenroomError, match="is in use"):
        move_database(Home(tmp_path))
    lived_in.runtime.database.close()

    with closing(Database(postgres)) as target:
        await target.write(lambda tx: save_value(tx, "another", "home", 1))
        theirs = contents(target)
        with pytest.raises(GreenroomError, match="already holds a home"):
            move_database(Home(tmp_path))
        assert contents(target) == theirs
    with closing(Database.in_folder(tmp_path / "data")) as file:
        assert contents(file) == before
