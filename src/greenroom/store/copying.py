"""Copies a SQLite file into an empty PostgreSQL schema, in one transaction."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Integer, MetaData, Table, func, insert, inspect, literal_column, select, table
from sqlalchemy.exc import OperationalError

from greenroom.core.errors import GreenroomError
from greenroom.store.database import Database, Tx
from greenroom.store.sqlite import Sqlite

_BATCH = 1000


@contextmanager
def held_alone(path: Path) -> Iterator[Tx]:
    """Every open connection to a file in WAL mode holds a shared lock, so this fails even if a run is idle."""
    with closing(Database(Sqlite(path))) as database, database.engine.connect() as tx:
        tx.exec_driver_sql("PRAGMA busy_timeout=1000")
        tx.exec_driver_sql("PRAGMA locking_mode=EXCLUSIVE")
        try:
            tx.exec_driver_sql("BEGIN EXCLUSIVE")
        except OperationalError as error:
            raise GreenroomError(f"{path} is in use. Stop whatever is running this home, then try again.") from error
        yield tx


def _count(tx: Tx, rows: Table) -> int:
    return tx.execute(select(func.count()).select_from(rows)).scalar_one()


def _last_id(source: Tx, rows: Table) -> int:
    """Counts ids that were given out and then deleted, where SQLite keeps them."""
    given = select(literal_column("seq", Integer)).select_from(table("sqlite_sequence"))
    deleted = source.scalar(given.where(literal_column("name") == rows.name))
    return max(deleted or 0, source.scalar(select(func.max(rows.autoincrement_column))) or 0)


def copy_everything(source: Tx, target: Database, declared: MetaData) -> dict[str, int]:
    """Returns the number of rows in each table."""
    tables, counts = declared.tables, {}
    if unknown := set(inspect(source).get_table_names()) - {*tables, "alembic_version"}:
        raise GreenroomError(f"nothing was moved: these tables are not Greenroom's: {', '.join(sorted(unknown))}.")
    with target.writing() as tx:
        if used := [name for name, rows in tables.items() if _count(tx, rows)]:
            raise GreenroomError(
                f"nothing was moved: {target.place} already holds a home (there are rows in {used[0]}). "
                "Name an empty database, or another GREENROOM_DATABASE_SCHEMA."
            )
        for name, rows in tables.items():
            for batch in source.execute(select(rows)).mappings().partitions(_BATCH):
                tx.execute(insert(rows), [dict(row) for row in batch])
            if (serial := rows.autoincrement_column) is not None and (last := _last_id(source, rows)):
                tx.execute(select(func.setval(func.pg_get_serial_sequence(name, serial.name), last)))
            counts[name] = _count(tx, rows)
            if counts[name] != (expected := _count(source, rows)):
                raise GreenroomError(f"nothing was moved: {counts[name]} of the {expected} rows in {name} arrived.")
            tx.exec_driver_sql(f'ANALYZE "{name}"')
    return counts
