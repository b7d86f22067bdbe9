"""What PostgreSQL needs in order to behave like the SQLite file: a schema of our own, and one writer at a time."""

import re
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, OperationalError

from greenroom.core.errors import GreenroomError
from greenroom.core.extras import require_extra

SCHEMA = "greenroom"
SCHEMES = ("postgres", "postgresql", "postgresql+psycopg")
_LOCK_CLASS = 1735553381
_LOCK_NOT_AVAILABLE = "55P03"
# Without these, a machine that has vanished is noticed after a quarter of an hour. The URL can override them.
_DEFAULTS = {
    "application_name": "greenroom",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "20000",
}


@dataclass(frozen=True)
class Postgres:
    url: URL
    schema: str = SCHEMA
    stall_seconds: float = 8.0
    """A writer that says nothing for this long, while another waits, loses its connection and its changes."""

    @classmethod
    def at(cls, address: str, schema: str = SCHEMA) -> "Postgres":
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            url = None
        # An unescaped @ would leave part of the password in the host's name, and so in messages.
        if not url or "@" in f"{url.host}{url.database}":
            raise GreenroomError(
                "DATABASE_URL must look like postgresql://user:password@host/database. In a password, write @ as %40."
            )
        if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", schema):
            raise GreenroomError("GREENROOM_DATABASE_SCHEMA takes lower-case letters, digits and underscores.")
        return cls(url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query}), schema)

    def __repr__(self) -> str:
        """Never the password, which can also be in the query."""
        return URL.create("postgresql", self.url.username, None, *self.url[3:6]).render_as_string()

    def engine(self, **options: Any) -> Engine:
        require_extra("postgres", "psycopg", "DATABASE_URL")
        engine = create_engine(self.url, isolation_level="READ COMMITTED", **options)
        event.listen(engine, "connect", _accept_any_text)
        return engine

    @property
    def _own_tables(self) -> str:
        # Set for each transaction, because a connection pooler shares sessions with other programs.
        return f'SET LOCAL search_path TO "{self.schema}"'

    @property
    def _lock_key(self) -> int:
        return crc32(self.schema.encode()) >> 1

    def begin_reading(self, tx: Connection) -> None:
        tx.exec_driver_sql(f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; {self._own_tables}")

    def begin_writing(self, tx: Connection) -> None:
        """The lock is held until the commit, so ids also become visible in the order in which they were given."""
        try:
            tx.exec_driver_sql(
                f"{self._own_tables}; SET LOCAL lock_timeout = {self.stall_seconds * 250:.0f}; "
                f"SELECT pg_advisory_xact_lock({_LOCK_CLASS}, {self._lock_key}); SET LOCAL lock_timeout TO DEFAULT"
            )
        except OperationalError as error:
            if self.is_locked(error.orig):
                tx.rollback()
                self._evict_stalled_writer(tx)
            raise

    def is_locked(self, error: BaseException | None) -> bool:
        return getattr(error, "sqlstate", None) == _LOCK_NOT_AVAILABLE

    def _evict_stalled_writer(self, tx: Connection) -> None:
        """The server's own idle timeout would miss a writer that stopped half way through a batch of statements."""
        tx.exec_driver_sql(
            "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid) "
            "WHERE locktype = 'advisory' AND granted AND classid = %s AND objid = %s AND objsubid = 2 "
            "AND datname = current_database() AND wait_event_type = 'Client' "
            "AND state_change < now() - make_interval(secs => %s)",
            (_LOCK_CLASS, self._lock_key, self.stall_seconds),
        )
        tx.rollback()

    def make_room(self, tx: Connection) -> None:
        # `IF NOT EXISTS` would need the right to create schemas even when an administrator has made this one.
        if tx.exec_driver_sql("SELECT current_schema()").scalar() is None:
            tx.exec_driver_sql(f'CREATE SCHEMA "{self.schema}"')


def _accept_any_text(connection: Any, _record: Any) -> None:
    """PostgreSQL cannot store a NUL, and a stranger's NUL must not stop a character."""
    from psycopg.types.string import StrDumperUnknown

    class WithoutNul(StrDumperUnknown):
        def dump(self, obj: str) -> Any:
            return super().dump(obj.replace("\0", "\ufffd"))

    connection.adapters.register_dumper(str, WithoutNul)
