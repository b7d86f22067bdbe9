"""Looks at a SQLite file as it is, without creating or migrating it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from greenroom.store.database import StorageError

_LOG_ENDINGS = ("-wal", "-shm")


def with_logs(path: Path) -> list[Path]:
    """The database's file and its logs, which belong together."""
    return [each for ending in ("", *_LOG_ENDINGS) if (each := path.with_name(path.name + ending)).exists()]


def _connect(path: Path, options: str, seconds: float = 30) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?{options}", timeout=seconds, uri=True)


@contextmanager
def _explained(path: Path, verb: str = "used") -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, DBAPIError) as error:
        raise StorageError(f"the database {path} cannot be {verb}: {getattr(error, 'orig', error)}") from error


@contextmanager
def read_only(path: Path) -> Iterator[Connection]:
    # With no log beside it, nothing has it open, and a mere `mode=ro` would leave an empty log behind.
    options = "mode=ro" if len(with_logs(path)) > 1 else "mode=ro&immutable=1"
    engine = create_engine("sqlite://", creator=lambda: _connect(path, options), poolclass=NullPool)
    with _explained(path), engine.connect() as tx:
        yield tx


def check_integrity(path: Path) -> None:
    with read_only(path) as tx:
        verdict = str(tx.exec_driver_sql("PRAGMA integrity_check(1)").scalar())
    if verdict != "ok":
        raise StorageError(f"the database {path} is damaged: {verdict.splitlines()[-1]}")


def copy_database(path: Path, target: Path) -> None:
    """Copies a database as of one moment, while a running process goes on writing."""
    with (
        _explained(path, "copied"),
        closing(_connect(path, "mode=rw")) as source,
        closing(sqlite3.connect(target)) as copy,
    ):
        source.backup(copy)


def is_in_use(path: Path) -> bool:
    """Whether any connection, even an idle one, holds a lock. A file too damaged to open is not in use."""
    try:
        with closing(_connect(path, "mode=rw", seconds=1)) as connection:
            connection.execute("PRAGMA locking_mode=EXCLUSIVE")
            connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname.startswith("SQLITE_BUSY")
    return False
