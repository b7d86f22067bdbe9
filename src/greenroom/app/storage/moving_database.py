"""Moves a home from its SQLite file into PostgreSQL."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from greenroom.app.installed import all_tables
from greenroom.character.home import Home
from greenroom.core.errors import GreenroomError
from greenroom.store.choosing import MOVED_FILE_NAME, server_of
from greenroom.store.copying import copy_everything, held_alone
from greenroom.store.database import FILE_NAME, Database


@dataclass(frozen=True)
class Move:
    server: str
    rows: dict[str, int]
    """By table."""
    old_file: Path


def move_database(home: Home) -> Move:
    file, old_file = home.data / FILE_NAME, home.data / MOVED_FILE_NAME
    if not (server := server_of(home)):
        raise GreenroomError(f"set DATABASE_URL in {home.env_file} to the PostgreSQL database to move into.")
    if old_file.exists():
        raise GreenroomError(f"this home has moved already; its old file is {old_file}.")
    if not file.exists():
        raise GreenroomError(f"there is nothing to move: {file} does not exist.")
    with held_alone(file) as source, closing(Database(server)) as target:
        rows = copy_everything(source, target, all_tables())
    file.rename(old_file)
    return Move(str(server), rows, old_file)
