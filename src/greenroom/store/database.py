"""Transactions on SQLite or PostgreSQL. Queries are synchronous, with one thread hop per transaction."""

import asyncio
import json
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Table, create_engine, event, insert, update
from sqlalchemy.exc import DatabaseError, IntegrityError

from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER
from greenroom.core.errors import GreenroomError
from greenroom.store.migrate import bring_up_to_date

T = TypeVar("T")
Tx = Connection
FILE_NAME = "greenroom.db"
_POSTGRES_WRITE_LOCK = "SELECT pg_advisory_xact_lock(1735553381)"


class StorageError(GreenroomError):
    """Nothing can be recorded, so nothing may be sent."""


class Database:
    def __init__(self, url: str | URL, *, durable: bool = True) -> None:
        self.engine = create_engine(url, json_serializer=partial(json.dumps, ensure_ascii=False))
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        if self.is_sqlite:
            event.listen(self.engine, "connect", partial(_configure_sqlite, durable=durable))
        # One writer at a time queues in order here, rather than polling for the database's lock.
        self._writer = ThreadPoolExecutor(1, "db-write")
        self._readers = ThreadPoolExecutor(4, "db-read")
        bring_up_to_date(self.reading, self.writing)

    @classmethod
    def in_folder(cls, folder: Path, *, durable: bool = True) -> "Database":
        folder.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
        path = folder / FILE_NAME
        if not path.exists():
            path.touch(mode=PRIVATE_FILE)
        return cls(URL.create("sqlite", database=str(path)), durable=durable)

    @contextmanager
    def _transaction(self, opening: str | None) -> Iterator[Tx]:
        try:
            with self.engine.begin() as tx:
                if opening:
                    tx.exec_driver_sql(opening)
                yield tx
        except IntegrityError:
            raise
        except DatabaseError as error:
            where = self.engine.url.database if self.is_sqlite else self.engine.url
            raise StorageError(f"the database {where} cannot be used: {error.orig}") from error

    def reading(self) -> AbstractContextManager[Tx]:
        return self._transaction("BEGIN" if self.is_sqlite else None)

    def writing(self) -> AbstractContextManager[Tx]:
        """Writers take turns, so a read followed by a write within one transaction is atomic."""
        return self._transaction("BEGIN IMMEDIATE" if self.is_sqlite else _POSTGRES_WRITE_LOCK)

    async def read(self, work: Callable[[Tx], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._readers, _within, self.reading, work)

    async def write(self, work: Callable[[Tx], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._writer, _within, self.writing, work)

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self.engine.dispose()


def _within(transaction: Callable[[], AbstractContextManager[Tx]], work: Callable[[Tx], T]) -> T:
    with transaction() as tx:
        return work(tx)


def _configure_sqlite(connection: Any, _record: Any, *, durable: bool) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA busy_timeout=30000")
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute(f"PRAGMA synchronous={'FULL' if durable else 'OFF'}")


def upsert(tx: Tx, table: Table, key: Mapping[str, Any], values: Mapping[str, Any]) -> None:
    matches = [table.c[name] == value for name, value in key.items()]
    if not tx.execute(update(table).where(*matches), dict(values)).rowcount:
        tx.execute(insert(table), {**key, **values})


def insert_row(tx: Tx, table: Table, values: Mapping[str, Any]) -> int:
    """Returns the new row's id."""
    return int(tx.execute(insert(table).returning(table.c.id), dict(values)).scalar_one())
