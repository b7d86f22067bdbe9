"""Transactions on SQLite or PostgreSQL. Queries are synchronous, with at most one thread hop per transaction."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import ColumnElement, Connection, Insert, Table, Text, Update, bindparam, insert, literal, update
from sqlalchemy.exc import DBAPIError, IntegrityError, OperationalError

from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER
from greenroom.core.errors import GreenroomError
from greenroom.core.saved import T
from greenroom.store.lock_waits import LockWaits
from greenroom.store.migrate import bring_up_to_date
from greenroom.store.postgres import Postgres
from greenroom.store.scopes import WHOLE_HOME, OutOfScope, Scope, is_scoped, owners_in
from greenroom.store.sqlite import Sqlite

Tx = Connection
Connect = Callable[[], AbstractContextManager[Tx]]
OnLock = Callable[[str], None]
FILE_NAME = "greenroom.db"
LOCK_PATIENCE = 30.0
_RECONNECT_SECONDS = 0.5
_LOOKS_AT_WRITES, _LOOK_SECONDS = 50, 0.1
logger = logging.getLogger(__name__)


class StorageError(GreenroomError):
    """Nothing can be recorded, so nothing may be sent."""


class ConnectionLost(StorageError):
    """The server cannot be reached, and the transaction surely had no effect."""


def _as_json(value: Any) -> str:
    return to_json(value).decode()


class Database:
    def __init__(self, place: Sqlite | Postgres, on_lock: OnLock | None = None) -> None:
        """With `on_lock`, which tells the owner of a wait, it is patient from the start."""
        self.place = place
        # The connection that was used last has the pages and statements that are wanted next.
        self.engine = place.engine(json_serializer=_as_json, json_deserializer=from_json, pool_use_lifo=True)
        self.is_sqlite = isinstance(place, Sqlite)
        self.patient = on_lock is not None
        """Whether it waits out a lock, and a server that has gone away. A run does; a command says so."""
        self._on_lock = on_lock
        self._locked_since: float | None = None
        self.lock_waits = LockWaits()
        # Writes that would wait for each other queue in order here, rather than at the database's locks.
        self._writers = [ThreadPoolExecutor(1, "db-write") for _ in range(place.writers)]
        self._readers = ThreadPoolExecutor(4, "db-read")
        try:
            bring_up_to_date(self.reading, self.writing, place)
        except BaseException:
            self.close()
            raise

    @classmethod
    def in_folder(cls, folder: Path, *, durable: bool = True, on_lock: OnLock | None = None) -> "Database":
        folder.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
        path = folder / FILE_NAME
        if not path.exists():
            path.touch(mode=PRIVATE_FILE)
        return cls(Sqlite(path, durable), on_lock)

    @contextmanager
    def _transaction(self, scope: Scope | None, connect: Connect | None = None) -> Iterator[Tx]:
        """With no scope at all, it only reads."""
        asked_at = time.monotonic()
        while True:
            connected = begun = committing = False
            try:
                with (connect or self.engine.connect)() as tx:
                    connected = True
                    self._begin(tx, scope)
                    begun = True
                    yield tx
                    committing = scope is not None
                    tx.commit()
                return
            except DBAPIError as error:
                if not begun and self.place.is_locked(error.orig):
                    self._endure_lock(asked_at)
                    continue
                reason = str(error.orig).partition("\n")[0]
                if begun and is_scoped(tx) and self.place.is_clash(error.orig):
                    raise OutOfScope(reason) from error
                if isinstance(error, IntegrityError):
                    raise
                unreachable = not (connected or self.is_sqlite) and isinstance(error, OperationalError)
                # A commit whose answer was lost may have happened, so it is not for repeating.
                is_lost = unreachable or (error.connection_invalidated and not committing)
                kind = ConnectionLost if is_lost else StorageError
                raise kind(f"the database {self.place} cannot be used: {reason}") from error

    def _owners(self, scope: Scope) -> list[str]:
        return [] if self.is_sqlite else owners_in(scope)

    def _begin(self, tx: Tx, scope: Scope | None) -> None:
        if scope is None:
            self.place.begin_reading(tx)
            return
        owners, asked_at = self._owners(scope), time.monotonic()
        lock = "scope" if owners else "home"
        try:
            self.lock_waits.note(lock, self.place.begin_writing(tx, owners))
        except DBAPIError:
            self.lock_waits.note(lock, time.monotonic() - asked_at, writes=0)
            raise
        self._locked_since = None

    def _endure_lock(self, asked_at: float) -> None:
        """The wait counts from the first write that was held up, so that those behind it do not each wait anew."""
        is_news = self._locked_since is None
        since = self._locked_since = self._locked_since or asked_at
        locked = f"the database {self.place} is locked by another program"
        if not self.patient and (waited := time.monotonic() - since) >= LOCK_PATIENCE:
            raise StorageError(f"{locked}, and has been for {waited:.0f} s. Close that program, and try again")
        if is_news and self._on_lock:
            logger.warning(news := f"{locked}. Waiting for it; nothing is sent meanwhile.")
            self._on_lock(news)

    def reading(self) -> AbstractContextManager[Tx]:
        """Sees the database as it was at one moment."""
        return self._transaction(None)

    def writing(self, scope: Scope = WHOLE_HOME) -> AbstractContextManager[Tx]:
        """Writers whose scopes meet take turns, so a read followed by a write within one transaction is atomic."""
        return self._transaction(scope)

    async def read(self, work: Callable[[Tx], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._readers, self._within, self.reading, work)

    async def glance(self, work: Callable[[Tx], T]) -> T:
        """For a few indexed queries. A reader of SQLite waits for no lock, so a thread would cost more than they do."""
        return self._within(self.reading, work) if self.is_sqlite else await self.read(work)

    async def write(self, work: Callable[[Tx], T], scope: Scope = WHOLE_HOME) -> T:
        """Work with a scope may be called twice, and others' rows may change while it runs. See `scopes.py`."""
        writer = self._writers[hash(min(self._owners(scope), default="")) % len(self._writers)]
        loop, context = asyncio.get_running_loop(), copy_context()  # which says who is deciding
        return await loop.run_in_executor(writer, context.run, self._write, work, scope)

    def _write(self, work: Callable[[Tx], T], scope: Scope) -> T:
        try:
            return self._within(partial(self.writing, scope), work)
        except OutOfScope as error:
            logger.debug("a write for %s locks the whole home: %s", min(scope), error)
        return self._within(self.writing, work)

    async def outwait_writes(self) -> None:
        """Returns when the writes that are under way, in any process, have ended. It holds up no other."""
        under_way = await self.read(self.place.writes_under_way)
        for _ in range(_LOOKS_AT_WRITES):
            if not under_way:
                return
            await asyncio.sleep(_LOOK_SECONDS)
            under_way &= await self.read(self.place.writes_under_way)
        await self.write(lambda tx: None)  # which ends one that has stalled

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
        for threads in (*self._writers, self._readers):
            threads.shutdown()
        self.engine.dispose()


# Building a statement costs several times more than running it.
@cache
def _inserting(table: Table) -> Insert:
    return insert(table)


@cache
def _inserting_for_id(table: Table) -> Insert:
    return insert(table).returning(table.c.id)


@cache
def _updating(table: Table, *key: str) -> Update:
    return update(table).where(*(table.c[name] == bindparam(f"key_{name}") for name in key))


def upsert(tx: Tx, table: Table, key: Mapping[str, Any], values: Mapping[str, Any]) -> None:
    if not change_row(tx, table, key, values):
        add_rows(tx, table, {**key, **values})


def check_columns(table: Table, names: Iterable[str]) -> None:
    """SQLAlchemy passes over a value for a column that does not exist."""
    if unknown := [name for name in names if name not in table.c]:
        raise TypeError(f"{table.name} has no column {', '.join(unknown)}")


def change_row(tx: Tx, table: Table, key: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
    """Whether there was such a row."""
    check_columns(table, values)
    matched = {f"key_{name}": value for name, value in key.items()}
    return bool(tx.execute(_updating(table, *key), {**matched, **values}).rowcount)


def add_rows(tx: Tx, table: Table, *rows: Mapping[str, Any]) -> None:
    if rows:
        tx.execute(_inserting(table), rows)


def one_of(column: ColumnElement[Any], values: Iterable[str]) -> ColumnElement[bool]:
    """For a fixed list. With `in_`, the SQL is put together again at each run."""
    return column.in_([literal(value, Text) for value in values])


def unindexed(column: ColumnElement[str]) -> ColumnElement[str]:
    """The same text. SQLite keeps no statistics, and would walk this column's index where another is far shorter."""
    return column.concat("")


def is_row_id(number: int) -> bool:
    """The database would refuse to compare an id with any other number."""
    return 0 < number < 2**63


def insert_row(tx: Tx, table: Table, values: Mapping[str, Any]) -> int:
    """Returns the new row's id."""
    return int(tx.execute(_inserting_for_id(table), values).scalar_one())
