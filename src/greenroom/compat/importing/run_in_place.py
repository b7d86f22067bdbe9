"""A predecessor's folder in which Greenroom has run holds a second history, which must move too."""

import shutil
from contextlib import closing

from sqlalchemy import exists, select

from greenroom.app.storage.database_files import copy_database, read_only
from greenroom.app.storage.home_database import open_database
from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER, Home
from greenroom.compat.history.reading import temporary_copy
from greenroom.compat.paths import is_within
from greenroom.core.errors import GreenroomError
from greenroom.store.choosing import server_of
from greenroom.store.database import FILE_NAME
from greenroom.store.tables.outbox import actions

_WRITE = actions.c.character, actions.c.subject_key, actions.c.created_at


def copy_earlier_runs(source: Home, home: Home, *, is_renamed: bool) -> bool:
    """Copies Greenroom's database from the source, so that nothing is answered again. True if it did."""
    theirs, ours = source.data / FILE_NAME, home.data / FILE_NAME
    if not theirs.is_file() or not is_within(source.path, theirs):
        return False
    with temporary_copy(theirs) as copy:
        copy_database(copy, whole := copy.with_name("whole.db"))
        with read_only(whole) as tx:
            latest = tx.execute(select(*_WRITE).where(actions.c.attempts > 0).order_by(actions.c.id.desc())).first()
        has_database = ours.exists() or server_of(home) is not None
        if not latest or (has_database and _has_write(home, *latest)):
            return False
        if has_database or is_renamed:
            raise GreenroomError(
                f"{theirs} records what Greenroom has sent from that folder, and only a new home can take it over. "
                "Name an empty folder with --home, and leave out --id."
            )
        home.data.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
        for picture in (source.data / "media").glob("*"):
            if picture.is_file() and is_within(source.path, picture):
                (home.data / "media").mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
                shutil.copy(picture, home.data / "media")
        whole.chmod(PRIVATE_FILE)
        shutil.copy(whole, staged := ours.with_suffix(".part"))
        staged.replace(ours)
    return True


def _has_write(home: Home, *identity: object) -> bool:
    same = (column == value for column, value in zip(_WRITE, identity, strict=True))
    with closing(open_database(home)) as database, database.reading() as tx:
        return bool(tx.scalar(select(exists().where(*same))))
