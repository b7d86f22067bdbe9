"""Writes a home into one zip file, while it runs."""

import os
import re
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic import BaseModel

from greenroom.app.storage.database_files import check_integrity, copy_database
from greenroom.character.files import character_files
from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER, Home
from greenroom.core.errors import GreenroomError
from greenroom.store.choosing import server_of
from greenroom.store.database import FILE_NAME, StorageError

MANIFEST = "greenroom-backup.json"
DATABASE = f"data/{FILE_NAME}"
_NAME = re.compile(r"greenroom-\d{8}-\d{6}-\d{3}\.zip")


class Manifest(BaseModel):
    taken_at: float


def backups_folder(home: Home) -> Path:
    return home.data / "backups"


def backups_in(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(path for path in folder.glob("*.zip") if _NAME.fullmatch(path.name))


def stamp(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y%m%d-%H%M%S-%f}"[:-3]


def refuse_server(home: Home) -> None:
    if server := server_of(home):
        raise GreenroomError(
            f"this home's database is {server}. Back it up with pg_dump, "
            "and after a pg_restore run `greenroom restore --in-place`."
        )


def _files(home: Home, with_env: bool) -> Iterator[Path]:
    found = {*home.characters.rglob("*"), *(home.data / "media").rglob("*"), *character_files(home)}
    found |= {*home.storylines.glob("*")}
    for path in sorted(found | ({home.env_file} if with_env else set())):
        if path.is_file() and path.is_relative_to(home.path) and ".." not in path.parts[len(home.path.parts) :]:
            yield path


def back_up(home: Home, now: float, folder: Path | None = None, *, with_env: bool = False, keep: int = 0) -> Path:
    """Writes a backup, whole or not at all. With `keep`, all but that many of the folder's are then deleted."""
    refuse_server(home)
    if not (database := home.data / FILE_NAME).exists():
        raise GreenroomError(f"there is nothing to back up: {database} does not exist.")
    folder = folder or backups_folder(home)
    folder.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
    target = folder / f"greenroom-{stamp(now)}.zip"
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as workshop:
        copy, draft = Path(workshop, FILE_NAME), Path(workshop, target.name)
        try:
            copy_database(database, copy)
            check_integrity(copy)  # a damaged copy must not push out a sound one
        except StorageError as error:
            cause = str(error).replace(str(copy), str(database))
            raise StorageError(f"no backup was made in {folder}: {cause}") from error
        draft.touch(mode=PRIVATE_FILE)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
                archive.writestr(MANIFEST, Manifest(taken_at=now).model_dump_json())
                archive.write(copy, DATABASE)
                for path in _files(home, with_env):
                    archive.write(path, path.relative_to(home.path).as_posix())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    for old in [path for path in backups_in(folder) if path != target][::-1][keep - 1 :] if keep else ():
        old.unlink()
    return target
