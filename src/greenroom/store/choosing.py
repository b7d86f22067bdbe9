"""Which database a home uses. It never starts afresh in one while its history lies in the other."""

from collections.abc import Sequence
from contextlib import closing

from sqlalchemy import Table, exists, select

from greenroom.character.home import PRIVATE_FOLDER, Home
from greenroom.core.errors import GreenroomError
from greenroom.store.database import FILE_NAME, Database, OnLock, StorageError
from greenroom.store.postgres import SCHEMA, SCHEMES, Postgres
from greenroom.store.tables.loop import observations
from greenroom.store.tables.outbox import actions
from greenroom.store.tally import TALLY_FILE_NAME

MOVED_FILE_NAME = f"{FILE_NAME}.moved"
_PAGE_BYTES = 4096
_OWN_FILE = "sqlite"
_NOT_OURS = "If that DATABASE_URL is another program's, put GREENROOM_DATABASE_URL=sqlite in {env_file}."


def server_of(home: Home) -> Postgres | None:
    address = home.environment.get("GREENROOM_DATABASE_URL", "DATABASE_URL")
    if address in (None, _OWN_FILE):
        return None
    if address.partition("://")[0] not in SCHEMES:
        raise GreenroomError(f"DATABASE_URL must begin with postgresql://. {_NOT_OURS.format(env_file=home.env_file)}")
    return Postgres.at(address, home.environment.get("GREENROOM_DATABASE_SCHEMA") or SCHEMA)


def _file_has_history(home: Home, tables: Sequence[Table]) -> bool:
    if not (home.data / FILE_NAME).exists():
        return False
    with closing(Database.in_folder(home.data)) as database, database.reading() as tx:
        return any(tx.scalar(select(exists().select_from(table))) for table in tables)


def refuse_if_lost(home: Home) -> None:
    """A home that has had a database does not begin another, which would know nothing of what was sent."""
    file = home.data / FILE_NAME
    size = file.stat().st_size if file.exists() else 0
    # Until its first checkpoint, all but one page of it is in the write-ahead log.
    is_empty = size == 0 or (size <= _PAGE_BYTES and not file.with_name(f"{FILE_NAME}-wal").exists())
    if is_empty and any((home.data / name).exists() for name in (TALLY_FILE_NAME, "greenroom.log")):
        raise StorageError(
            f"the database {file} is {'empty' if file.exists() else 'missing'}, though this home has run before. "
            f"Put it back, or run `greenroom restore FILE` with a backup. To start afresh, and risk repeating what "
            f"was sent, move the folder {home.data} away."
        )


def database_of(home: Home, on_lock: OnLock | None = None, history: Sequence[Table] = ()) -> Database:
    """`history` are tables beyond the journal and the inbox whose rows must not be left behind."""
    if server := server_of(home):
        if _file_has_history(home, (actions, observations, *history)):
            raise GreenroomError(
                f"DATABASE_URL is set, but this home's history is in {home.data / FILE_NAME}. "
                f"`greenroom move-database` moves it to {server}. {_NOT_OURS.format(env_file=home.env_file)}"
            )
        database = Database(server, on_lock)
        home.data.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)  # for the log, and pictures
        return database
    if (moved := home.data / MOVED_FILE_NAME).exists():
        raise GreenroomError(
            f"this home has moved to PostgreSQL: set DATABASE_URL in {home.env_file}. "
            f"{moved} knows nothing of what was sent since, so running it could post twice."
        )
    refuse_if_lost(home)
    return Database.in_folder(home.data, on_lock=on_lock)
