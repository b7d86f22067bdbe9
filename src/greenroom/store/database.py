"""Transactions on SQLite or PostgreSQL. Queries are synchronous, with one thread hop per transaction."""

import asyncio
import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, insert, update
from sqlalchemy.exc import DBAPIError, IntegrityError, OperationalError

from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER
from greenroom.store.errors import ConnectionLost
from greenroom.store.errors import StorageError as StorageError
from greenroom.store.migrate import bring_up_to_date
from greenroom.store.postgres import Postgres
from greenroom.store.sqlite import Sqlite

T = TypeVar("T")
Tx = Connection
FILE_NAME = "greenroom.db"
_RECONNECT_SECONDS = 0.5
logger = logging.getLogger(__name__)


class Database:
    def __init__(self, place: Sqlite | Postgres) -> None:
        self.place = place
        self.engine = place.engine(json_serializer=partial(json.dumps, ensure_ascii=False))
        self.is_sqlite = isinstance(place, Sqlite)
        self.patient = False
        """Whether `read` and `write` wait for a server that has gone away. A worker does; a command says so."""
        # One writer at a time queues in order here, rather than polling for the database's lock.
        self._writer = ThreadPoolExecutor(1, "db-write")
        self._readers = ThreadPoolExecutor(4, "db-read")
        try:
            bring_up_to_date(self.reading, self.writing, place)
        except BaseException:
            self.close()
            raise

    @classmethod
    def in_folder(cls, folder: Path, *, durable: bool = True) -> "Database":
        folder.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
        path = folder / FILE_NAME
        if not path.exists():
            path.touch(mode=PRIVATE_FILE)
        return cls(Sqlite(path, durable))

    @contextmanager
    def _transaction(self, begin: Callable[[Tx], None]) -> Iterator[Tx]:
        connected = committing = False
        try:
            with self.engine.connect() as tx:
                connected = True
                begin(tx)
                yield tx
                committing = begin == self.place.begin_writing
                tx.commit()
        except IntegrityError:
            raise
        except DBAPIError as error:
            unreachable = not (connected or self.is_sqlite) and isinstance(error, OperationalError)
            # A commit whose answer was lost may have happened, so it is not for repeating.
            kind = ConnectionLost if unreachable or (error.connection_invalidated and not committing) else StorageError
            reason = str(error.orig).partition("\n")[0]
            raise kind(f"the database {self.place} cannot be used: {reason}") from error

    def reading(self) -> AbstractContextManager[Tx]:
        """Sees the database as it was at one moment."""
        return self._transaction(self.place.begin_reading)

    def writing(self) -> AbstractContextManager[Tx]:
        """Writers take turns, so a read followed by a write within one transaction is atomic."""
        return self._transaction(self.place.begin_writing)

    async def read(self, work: Callable[[Tx], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._readers, self._within, self.reading, work)

    async def write(self, work: Callable[[Tx], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._writer, self._within, self.writing, work)

    def _within(self, transaction: Callable[[], AbstractContextManager[Tx]], work: Callable[[Tx], T]) -> T:
        retried = False
        while True:
            try:
                with transaction() as tx:
                    return work(tx)
            except ConnectionLost as error:
                # The first failure may be only a pooled connection that has gone stale.
                if not retried:
                    logger.warning("%s; reconnecting", error)
                elif not self.patient:
                    raise
            time.sleep(_RECONNECT_SECONDS if retried else 0)
            retried = True

    def close(self) -> None:
        self.patient = False
        self._writer.shutdown()
        self._readers.shutdown()
        self.engine.dispose()


def upsert(tx: Tx, table: Table, key: Mapping[str, Any], values: Mapping[str, Any]) -> None:
    matches = [table.c[name] == value for name, value in key.items()]
    if not tx.execute(update(table).where(*matches), dict(values)).rowcount:
        tx.execute(insert(table), {**key, **values})


def is_row_id(number: int) -> bool:
    """The database would refuse to compare an id with any other number."""
    return 0 < number < 2**63


def insert_row(tx: Tx, table: Table, values: Mapping[str, Any]) -> int:
    """Returns the new row's id."""
    return int(tx.execute(insert(table).returning(table.c.id), dict(values)).scalar_one())
