import stat
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from greenroom.app.installed import all_tables
from greenroom.core.errors import GreenroomError
from greenroom.store.database import FILE_NAME, Database
from greenroom.store.leases import Lease, LeaseLost, Wake, due_units, wake


def test_the_migrations_make_the_tables_that_the_code_declares(database):
    declared = all_tables()
    only_declared = {"include_name": lambda name, kind, parents: kind != "table" or name in declared.tables}
    with database.reading() as tx:
        assert compare_metadata(MigrationContext.configure(tx, opts=only_declared), declared) == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_only_the_owner_can_read_the_data(tmp_path):
    Database.in_folder(tmp_path / "data").close()

    assert stat.S_IMODE((tmp_path / "data").stat().st_mode) == 0o700
    assert stat.S_IMODE((tmp_path / "data" / FILE_NAME).stat().st_mode) == 0o600


def test_a_database_from_a_newer_version_is_refused(database):
    with database.writing() as tx:
        tx.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(GreenroomError, match="newer Greenroom"):
        Database(database.place)


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(b"not a database" * 100)
    with pytest.raises(GreenroomError, match=FILE_NAME):
        Database.in_folder(tmp_path)


async def test_a_stalled_holder_cannot_write_once_its_lease_is_taken_over(database):
    with database.writing() as tx:
        wake(tx, "unit", 0)
        stalled = Lease.acquire(tx, database, "unit", now=0, seconds=10)
        assert Lease.acquire(tx, database, "unit", now=9, seconds=10) is None
        successor = Lease.acquire(tx, database, "unit", now=10, seconds=10)

    assert await successor.write(lambda tx: "written") == "written"
    with pytest.raises(LeaseLost):
        await stalled.write(lambda tx: "written")


def test_a_wake_up_during_a_run_outlives_the_release(database):
    with database.writing() as tx:
        wake(tx, "unit", 0)
        lease = Lease.acquire(tx, database, "unit", now=0, seconds=10)
        wake(tx, "unit", 5)
        lease.release(tx, Wake(1000))

        assert ([*due_units(tx, 4)], [*due_units(tx, 5)]) == ([], ["unit"])
