"""Puts a backup back. Nothing is deleted, and nothing changes until the backup has proved sound."""

import shutil
import tempfile
import zlib
from contextlib import closing, suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from pydantic import BaseModel, ValidationError

from greenroom.app.installed import installed_catalogue
from greenroom.app.storage.backup import DATABASE, MANIFEST, Manifest, backups_folder, refuse_server, stamp
from greenroom.app.storage.database_files import check_integrity, is_in_use, read_only, with_logs
from greenroom.app.storage.home_database import open_database
from greenroom.app.storage.rewinding import Sequel
from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER, Home
from greenroom.core.errors import GreenroomError
from greenroom.loop.precautions import take_precautions
from greenroom.store.database import FILE_NAME, Database, StorageError
from greenroom.store.tally import Tally

_HAS_SENT = "this home has sent things since that backup, so leave out --nothing-since."


class Restoration(BaseModel):
    taken_at: float | None = None
    doubted: int | None = None
    """The drafts that may have gone out since. None where the backup was trusted to be the home's last state."""
    carried_over: int | None = None
    """The later writes that the replaced database told of. None if it could not be read."""
    old_database: Path | None = None
    files: list[Path] = []
    kept: list[Path] = []
    """Files that differ from the backup's, and were left as they are."""


def _unpack(backup: Path, folder: Path) -> Manifest:
    try:
        with ZipFile(backup) as archive:
            if not {MANIFEST, DATABASE} <= set(archive.namelist()):
                raise GreenroomError(f"{backup} is not a Greenroom backup, so nothing was changed.")
            if (size := sum(member.file_size for member in archive.infolist())) > shutil.disk_usage(folder).free:
                raise GreenroomError(f"{backup} needs {size / 1e6:,.0f} MB, which the disk lacks. Nothing was changed.")
            archive.extractall(folder)  # it keeps every path within the folder
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
        check_integrity(folder / DATABASE)
    except (BadZipFile, zlib.error, EOFError, ValidationError, StorageError) as error:
        raise GreenroomError(f"{backup} is damaged or not a backup, so nothing was changed. Try another.") from error
    (folder / MANIFEST).unlink()
    return manifest


def _sequel(database: Path, taken_at: float, now: float) -> Sequel | None:
    with suppress(StorageError, ValueError), read_only(database) as tx:
        return Sequel.read(tx, taken_at, now)
    return None


def _put_back_files(home: Home, unpacked: Path, done: Restoration) -> None:
    for source in sorted(path for path in unpacked.rglob("*") if path.is_file()):
        target = home.path / source.relative_to(unpacked)
        if not target.exists():
            target.parent.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
            source.chmod(PRIVATE_FILE)
            shutil.move(source, target)
            done.files.append(target)
        elif target.read_bytes() != source.read_bytes():
            done.kept.append(target)


def _refuse_while_running(database: Path) -> None:
    if is_in_use(database):
        raise GreenroomError(f"{database} is in use. Stop whatever is running this home, then try again.")


def restore(home: Home, backup: Path, now: float, *, nothing_since: bool = False) -> Restoration:
    refuse_server(home)
    database = home.data / FILE_NAME
    _refuse_while_running(database)
    home.data.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".restoring-", dir=home.data) as workshop:
        unpacked, incoming = Path(workshop, "files"), Path(workshop, FILE_NAME)
        unpacked.mkdir()
        taken_at = _unpack(backup, unpacked).taken_at
        (unpacked / DATABASE).replace(incoming).chmod(PRIVATE_FILE)
        done, sequel = Restoration(taken_at=taken_at), _sequel(database, taken_at, now)
        if nothing_since and sequel and sequel.writes:
            raise GreenroomError(_HAS_SENT)
        with closing(Database.in_folder(incoming.parent)) as restored, restored.writing() as tx:
            if sequel and not nothing_since:
                sequel.carry_over(tx)
                done.carried_over = len(sequel.writes)
            tally = Tally.of(tx, home.data)
            if nothing_since and tally.missed(tx):
                raise GreenroomError(_HAS_SENT)
            done.doubted = None if nothing_since else len(take_precautions(tx, installed_catalogue(), now))
            tally.catch_up(tx, in_place=False)
        _refuse_while_running(database)
        if old_files := with_logs(database):
            backups_folder(home).mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
            done.old_database = backups_folder(home) / f"replaced-{stamp(now)}"
            done.old_database.mkdir(mode=PRIVATE_FOLDER)
            for path in old_files:
                shutil.move(path, done.old_database)
        incoming.replace(database)
        _put_back_files(home, unpacked, done)
    return done


def restore_in_place(home: Home, now: float) -> Restoration:
    """Takes a restore's precautions on a database that was put back by pg_restore or a disk snapshot."""
    _refuse_while_running(home.data / FILE_NAME)
    with closing(open_database(home)) as database, database.writing() as tx:
        Tally.of(tx, home.data).catch_up(tx)
        return Restoration(doubted=len(take_precautions(tx, installed_catalogue(), now)))
