"""Brings a database to the current format. Alembic loads only when there is something to do."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Connection, inspect

from greenroom.core.errors import GreenroomError
from greenroom.store.postgres import Postgres
from greenroom.store.sqlite import Sqlite

MIGRATIONS = Path(__file__).parent / "migrations"
_ALEMBIC = threading.Lock()  # it keeps its connection in a global
Transaction = Callable[[], AbstractContextManager[Connection]]


def revisions() -> list[str]:
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_revision(tx: Connection) -> str | None:
    if not inspect(tx).has_table("alembic_version"):
        return None
    return tx.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def bring_up_to_date(reading: Transaction, writing: Transaction, place: Sqlite | Postgres) -> None:
    known = revisions()
    with reading() as tx:
        stored, tables = stored_revision(tx), inspect(tx).get_table_names()
    if tables and not (stored and "units" in tables):
        raise GreenroomError(f"the database {place} holds another program's tables where Greenroom's would go.")
    if stored == known[-1]:
        return
    if stored is not None and stored not in known:
        raise GreenroomError(f"the database has format {stored}, from a newer Greenroom. Upgrade Greenroom.")

    from alembic import command
    from alembic.config import Config

    with _ALEMBIC, writing() as tx, place.migrating(tx):
        config = Config(attributes={"connection": tx})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
