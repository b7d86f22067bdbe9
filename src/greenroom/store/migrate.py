"""Brings a database to the current format. Alembic loads only when there is something to do."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Connection, inspect

from greenroom.core.errors import GreenroomError

MIGRATIONS = Path(__file__).parent / "migrations"
Transaction = Callable[[], AbstractContextManager[Connection]]


def revisions() -> list[str]:
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_revision(tx: Connection) -> str | None:
    if not inspect(tx).has_table("alembic_version"):
        return None
    return tx.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def bring_up_to_date(reading: Transaction, writing: Transaction) -> None:
    known = revisions()
    with reading() as tx:
        stored = stored_revision(tx)
    if stored == known[-1]:
        return
    if stored is not None and stored not in known:
        raise GreenroomError(f"the database has format {stored}, from a newer Greenroom. Upgrade Greenroom.")

    from alembic import command
    from alembic.config import Config

    with writing() as tx:
        config = Config(attributes={"connection": tx})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
