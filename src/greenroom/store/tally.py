"""Counts a home's writes, and keeps the count outside the database too, where a copy or a loss cannot rewind it."""

import logging
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_state_path
from sqlalchemy import bindparam, func, select, update

from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER
from greenroom.core.saved import Saved
from greenroom.store.database import FILE_NAME, Tx
from greenroom.store.tables.outbox import accounts
from greenroom.store.values import HOME, home_name, load, save

TALLY_FILE_NAME = "greenroom.tally"
_WRITES = Saved("writes", int, 0)
"""Those that no account's own count holds."""
_COUNT = update(accounts).where(accounts.c.id == bindparam("account")).values(writes=accounts.c.writes + 1)
_COUNTED = select(func.sum(accounts.c.writes))
_INODE = Saved[str | None]("inode", str, None)
logger = logging.getLogger(__name__)


def count_write(tx: Tx, account: str) -> None:
    """Each account has its own count, or all would wait for one row."""
    tx.execute(_COUNT, {"account": account})


def _writes(tx: Tx) -> int:
    return load(tx, HOME, _WRITES) + (tx.scalar(_COUNTED) or 0)


def pool_counts(tx: Tx) -> None:
    """Comes before an account is removed, whose writes would otherwise seem to have been lost."""
    save(tx, HOME, _WRITES, _writes(tx))
    tx.execute(update(accounts).values(writes=0))


def _read(path: Path) -> int:
    try:
        return int(path.read_text(encoding="ascii"))
    except (OSError, ValueError):
        return 0


@dataclass(frozen=True)
class Tally:
    data: Path
    shared: Path
    """A folder for all the copies of the home on this machine. With a file for each key, since copies may part ways."""

    @classmethod
    def of(cls, tx: Tx, data: Path) -> "Tally":
        return cls(data, user_state_path("greenroom", appauthor=False) / home_name(tx))

    def _files(self, tx: Tx, account: str | None = None) -> list[Path]:
        keys = select(accounts.c.fingerprint)
        fingerprints = tx.scalars(keys.where(accounts.c.id == account) if account else keys)
        return [self.data / TALLY_FILE_NAME, *(self.shared / fingerprint[:12] for fingerprint in fingerprints)]

    @property
    def _inode(self) -> str | None:
        return str(file.stat().st_ino) if (file := self.data / FILE_NAME).exists() else None

    def missed(self, tx: Tx) -> int:
        """How many writes were made that the database does not know of."""
        return max(max(map(_read, self._files(tx))) - _writes(tx), 0)

    def has_come_from_elsewhere(self, tx: Tx) -> bool:
        """Whether it is a copy, and nothing here can tell what its original has done since."""
        is_copy = self._inode and load(tx, HOME, _INODE) not in (None, self._inode)
        return bool(is_copy) and (self.shared.is_relative_to(self.data.parent) or not self.shared.exists())

    def catch_up(self, tx: Tx, *, in_place: bool = True) -> None:
        """Once whatever was missed has been provided for."""
        save(tx, HOME, _WRITES, load(tx, HOME, _WRITES) + self.missed(tx))
        save(tx, HOME, _INODE, self._inode if in_place else None)
        self._store([self.shared / "run"], 0)

    def keep(self, tx: Tx, account: str) -> None:
        """Not in the transaction that counted the write, or a crash before its commit would pass for a loss."""
        self._store(self._files(tx, account), _writes(tx))

    def _store(self, files: list[Path], count: int) -> None:
        for file in files:
            try:
                file.parent.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
                file.touch(mode=PRIVATE_FILE)
                file.write_text(str(max(count, _read(file))), encoding="ascii")
            except OSError as error:
                logger.debug("%s cannot be written: %s", file, error)
