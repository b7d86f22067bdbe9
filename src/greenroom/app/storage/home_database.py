"""Opens a home's database, which takes a fraction of the time that its characters and the engine do."""

from sqlalchemy import select

from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError
from greenroom.features.memory.tables import memories
from greenroom.store.choosing import database_of
from greenroom.store.database import Database, OnLock
from greenroom.store.tables.loop import characters


def open_database(home: Home, on_lock: OnLock | None = None) -> Database:
    try:
        return database_of(home, on_lock, history=[memories])
    except OSError as error:
        raise GreenroomError(f"{home.data} cannot be written: {error.strerror}") from error


def has_loaded(database: Database, ids: set[str]) -> bool:
    """Whether the home has ever loaded its characters, these among them."""
    with database.reading() as tx:
        known = set(tx.scalars(select(characters.c.id)))
    return bool(known) and ids <= known
