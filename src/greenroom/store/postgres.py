"""What PostgreSQL needs in order to behave like the SQLite file: a schema of our own, and locks for writers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar
from zlib import crc32

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, OperationalError

from greenroom.core.errors import GreenroomError
from greenroom.core.extras import require_extra
from greenroom.store import row_guards
from greenroom.store.scopes import lock_keys, mark_scoped

SCHEMA = "greenroom"
SCHEMES = ("postgres", "postgresql", "postgresql+psycopg")
_LOCK_CLASS = 1735553381
_LOCK_NOT_AVAILABLE = "55P03"
_DEADLOCK, _NOT_UNIQUE = "40P01", "23505"
_WAIT_MIDWAY = "500ms"
"""Once begun, a scoped write waits no longer for anything, and then lets go of all. So none can deadlock."""
_SET = "set_config(%s, %s, true)"
_WAITED = "extract(epoch FROM clock_timestamp() - statement_timestamp())::float"
_WRITERS = (
    "FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND granted "
    "AND classid = %s AND objid = %s AND objsubid = 2 AND datname = current_database()"
)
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
    writers: ClassVar[int] = 4
    """How many writes one process makes at a time."""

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
        engine = create_engine(self.url, isolation_level="READ COMMITTED", pool_size=10, **options)
        event.listen(engine, "connect", _accept_any_text)
        return engine

    @property
    def _own_tables(self) -> str:
        # Set for each transaction, because a connection pooler shares sessions with other programs.
        return f'SET LOCAL search_path TO "{self.schema}"'

    @property
    def lock_key(self) -> int:
        return crc32(self.schema.encode()) >> 1

    def begin_reading(self, tx: Connection) -> None:
        tx.exec_driver_sql(f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; {self._own_tables}")

    def begin_writing(self, tx: Connection, owners: Sequence[str]) -> float:
        """Locks the home, or else shares its lock and locks the owners. Returns how long that took."""
        keys = lock_keys(self.lock_key, owners)
        home = f"pg_advisory_xact_lock{'_shared' if owners else ''}({_LOCK_CLASS}, {self.lock_key})"
        steps = [_SET, _SET, _SET, home, *["pg_advisory_xact_lock(%s::bigint)"] * len(keys), _SET, _WAITED]
        values = (
            *("search_path", f'"{self.schema}"'),
            *(row_guards.SETTING, row_guards.as_setting(owners)),
            *("lock_timeout", f"{self.stall_seconds * 250:.0f}"),
            *keys,
            *("lock_timeout", _WAIT_MIDWAY if owners else None),
        )
        if owners:
            mark_scoped(tx, self.lock_key)
        try:
            return float(tx.exec_driver_sql(f"SELECT {', '.join(steps)}", values).one()[-1])
        except OperationalError as error:
            if self.is_locked(error.orig):
                tx.rollback()
                self._evict_stalled_writer(tx)
            raise

    def is_locked(self, error: BaseException | None) -> bool:
        return getattr(error, "sqlstate", None) == _LOCK_NOT_AVAILABLE

    def is_clash(self, error: BaseException | None) -> bool:
        """Whether a scoped write has met what it would not have met with the whole home locked."""
        return getattr(error, "sqlstate", None) in (row_guards.REFUSED, _LOCK_NOT_AVAILABLE, _DEADLOCK, _NOT_UNIQUE)

    def writes_under_way(self, tx: Connection) -> set[str]:
        found = tx.exec_driver_sql(f"SELECT virtualtransaction {_WRITERS}", (_LOCK_CLASS, self.lock_key))
        return set(found.scalars())

    def _evict_stalled_writer(self, tx: Connection) -> None:
        """The server's own idle timeout would miss a writer that stopped half way through a batch of statements."""
        tx.exec_driver_sql(
            f"SELECT pg_terminate_backend(pid) {_WRITERS} "
            "AND wait_event_type = 'Client' AND state_change < now() - make_interval(secs => %s)",
            (_LOCK_CLASS, self.lock_key, self.stall_seconds),
        )
        tx.rollback()

    @contextmanager
    def migrating(self, tx: Connection) -> Iterator[None]:
        # `IF NOT EXISTS` would need the right to create schemas even when an administrator has made this one.
        if tx.exec_driver_sql("SELECT current_schema()").scalar() is None:
            tx.exec_driver_sql(f'CREATE SCHEMA "{self.schema}"')
        row_guards.remove_guards(tx)
        yield
        row_guards.add_guards(tx)


def _accept_any_text(connection: Any, _record: Any) -> None:
    """PostgreSQL cannot store a NUL, and a stranger's NUL must not stop a character."""
    from psycopg.types.string import StrDumperUnknown

    class WithoutNul(StrDumperUnknown):
        def dump(self, obj: str) -> Any:
            return super().dump(obj.replace("\0", "\ufffd"))

    connection.adapters.register_dumper(str, WithoutNul)
