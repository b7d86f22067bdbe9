"""The SQLite file in a home's `data/`."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from sqlalchemy import URL, Connection, Engine, create_engine, event

# Room for all of the loop's statements. More would only hold lists of ids of every length.
_KEEP_PREPARED = {"cached_statements": 300}


@dataclass(frozen=True)
class Sqlite:
    path: Path
    durable: bool = True
    writers: ClassVar[int] = 1

    def __str__(self) -> str:
        return str(self.path)

    def engine(self, **options: Any) -> Engine:
        engine = create_engine(URL.create("sqlite", database=str(self.path)), connect_args=_KEEP_PREPARED, **options)
        event.listen(engine, "connect", self._configure)
        return engine

    def _configure(self, connection: Any, _record: Any) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA busy_timeout=2000")
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA secure_delete=ON")  # or erased text would stay in the file's free pages
        connection.execute(f"PRAGMA synchronous={'FULL' if self.durable else 'OFF'}")

    def begin_reading(self, tx: Connection) -> None:
        tx.exec_driver_sql("BEGIN")

    def begin_writing(self, tx: Connection, owners: Sequence[str]) -> float:
        """Locks the file, whatever the owners. Returns how long that took."""
        began = time.monotonic()
        tx.exec_driver_sql("BEGIN IMMEDIATE")
        return time.monotonic() - began

    def is_locked(self, error: BaseException | None) -> bool:
        return str(getattr(error, "sqlite_errorname", "")).startswith("SQLITE_BUSY")

    def is_clash(self, error: BaseException | None) -> bool:
        return False

    def writes_under_way(self, tx: Connection) -> set[str]:
        """None can be told of, and none can be overtaken."""
        return set()

    def migrating(self, tx: Connection) -> AbstractContextManager[None]:
        return nullcontext()
