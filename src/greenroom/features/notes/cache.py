"""Keeps what has been read and embedded, in a file of its own: rehearsals share it, and backups leave it out."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from greenroom.character.home import PRIVATE_FILE, PRIVATE_FOLDER
from greenroom.features.notes.documents import Document

FILE_NAME = "notes-index.sqlite"
_TABLES = """
PRAGMA synchronous=OFF;
PRAGMA secure_delete=ON;
CREATE TABLE IF NOT EXISTS documents (path TEXT PRIMARY KEY, digest, passages, pieces, terms);
CREATE TABLE IF NOT EXISTS vectors (path TEXT, embedder TEXT, keys, vectors);
CREATE INDEX IF NOT EXISTS vectors_by_path ON vectors (path);
"""


@dataclass(frozen=True)
class Cache:
    """All of it can be made again, so a fault here costs only time. Paths are relative, since homes are moved."""

    home: Path
    connection: sqlite3.Connection

    def _key(self, path: str) -> str:
        return path.removeprefix(str(self.home)).lstrip("/\\") if path.startswith(str(self.home)) else path

    def _run(self, *statements: tuple[str, tuple[object, ...]]) -> list[tuple[bytes, ...]]:
        """Runs them as one transaction, and returns the rows of the last."""
        with suppress(sqlite3.OperationalError), self.connection:
            return [self.connection.execute(*each).fetchall() for each in statements][-1]
        return []

    def document(self, path: str, digest: str) -> Document | None:
        query = "SELECT passages, pieces, terms FROM documents WHERE path = ? AND digest = ?"
        return next((Document(Path(path).stem, *row) for row in self._run((query, (self._key(path), digest)))), None)

    def keep(self, path: str, digest: str, document: Document) -> None:
        row = (self._key(path), digest, document.passages, document.pieces, document.terms)
        self._run(("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?)", row))

    def vectors(self, path: str, embedder: str) -> tuple[bytes, bytes]:
        """The keys of the pieces that have been embedded, and their vectors."""
        query = "SELECT keys, vectors FROM vectors WHERE path = ? AND embedder = ?"
        rows = self._run((query, (self._key(path), embedder)))
        return b"".join(row[0] for row in rows), b"".join(row[1] for row in rows)

    def keep_vectors(self, path: str, embedder: str, keys: bytes, vectors: bytes, *, is_all: bool) -> None:
        """Each batch is kept, so that indexing carries on where it was stopped."""
        clear = [("DELETE FROM vectors WHERE path = ?", (self._key(path),))] if is_all else []
        self._run(*clear, ("INSERT INTO vectors VALUES (?, ?, ?, ?)", (self._key(path), embedder, keys, vectors)))

    def drop_deleted(self) -> None:
        for (path,) in self._run(("SELECT path FROM documents", ())):
            if not (self.home / str(path)).exists():
                self._run(*((f"DELETE FROM {table} WHERE path = ?", (path,)) for table in ("documents", "vectors")))  # noqa: S608


def _connect(file: Path) -> sqlite3.Connection:
    try:
        file.parent.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        file.touch(mode=PRIVATE_FILE)
        connection = sqlite3.connect(file, timeout=30, check_same_thread=False)
        connection.executescript(_TABLES)
    except (OSError, sqlite3.OperationalError):
        connection = sqlite3.connect(":memory:", check_same_thread=False)
        connection.executescript(_TABLES)
    return connection


@contextmanager
def opened(home: Path, file: Path) -> Iterator[Cache]:
    with closing(_connect(file)) as connection:
        yield Cache(home.resolve(), connection)
