"""Reads a predecessor's files without changing them, and forgives a faulty row but not a faulty file."""

import json
import math
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, BeforeValidator, ConfigDict, ValidationError

from greenroom.character.validation import validate
from greenroom.compat.commented_json import read_commented_json
from greenroom.compat.history.records import Inventory
from greenroom.compat.paths import is_within
from greenroom.core.errors import GreenroomError
from greenroom.core.forgiving import Foreign
from greenroom.core.text import map_strings, printable
from greenroom.core.text_files import numbered_lines

MAX_JSON_BYTES = 20_000_000
MAX_JOURNAL_BYTES = 200_000_000
MAX_DATABASE_BYTES = 2_000_000_000
MAX_ROWS = 200_000
FAULTY = "cut short, or of another shape"
_MILLISECONDS_FROM = 1e11
_SIDECARS = ("-wal", "-journal")


def _moment(value: Any) -> float | None:
    """Reads a time in any form. One without a zone is local, as the predecessors wrote it."""
    with suppress(ValueError, TypeError, OverflowError):
        if math.isfinite(number := float(value)) and number > 0:
            return number / 1000 if number > _MILLISECONDS_FROM else number
    with suppress(ValueError, OverflowError, OSError):
        return max(datetime.fromisoformat(str(value)).timestamp(), 0) or None
    return None


def _names(value: Any) -> Any:
    return [each for each in value if each] if isinstance(value, list | Mapping) else value


Moment = Annotated[float | None, BeforeValidator(_moment)]
Names = Annotated[tuple[str, ...], BeforeValidator(_names)]


class Row(Foreign):
    """A record of another program. Any field may be missing or null, and others may stand beside it."""

    model_config = ConfigDict(str_strip_whitespace=True, allow_inf_nan=False)

    @classmethod
    def names_read(cls) -> set[str]:
        aliases = (field.validation_alias for field in cls.model_fields.values())
        others = (alias.choices if isinstance(alias, AliasChoices) else [alias] for alias in aliases if alias)
        return {*cls.model_fields, *(str(name) for names in others for name in names)}


RowT = TypeVar("RowT", bound=Row)


def sound_rows(shape: type[RowT], items: Iterable[Any], what: str, inventory: Inventory) -> list[RowT]:
    rows, faulty = [], []
    for number, item in enumerate(items, 1):
        if number > MAX_ROWS:
            raise GreenroomError(f"{what}: more entries than the limit of {MAX_ROWS:,}")
        try:
            rows.append(shape.model_validate(item))
        except ValidationError:
            faulty.append(number)
    if faulty:
        inventory.dropped[f"{what}: {len(faulty):,} faulty, from entry {faulty[0]}"] = FAULTY
    return rows


def read_json(path: Path, repeated: list[str] | None = None) -> Any:
    return map_strings(read_commented_json(path, MAX_JSON_BYTES, repeated), printable)


def parsed_as(shape: type[RowT], value: Any, path: Path) -> RowT:
    if not isinstance(value, dict):
        raise GreenroomError(f"{path}: expected one JSON object")
    return validate(shape, value, where=path)


def loose_json(text: str) -> Any:
    try:
        return map_strings(json.loads(text), printable)
    except (ValueError, RecursionError):
        return None


def read_json_lines(path: Path) -> Iterator[Any]:
    return (loose_json(line) for _, line in numbered_lines(path, MAX_JOURNAL_BYTES))


def with_sidecars(path: Path) -> list[Path]:
    """A database's file and those beside it, in which SQLite's latest commits may lie."""
    beside = (path.with_name(path.name + ending) for ending in _SIDECARS)
    return [path, *(each for each in beside if each.is_file() and is_within(path.parent, each))]


@contextmanager
def temporary_copy(database: Path) -> Iterator[Path]:
    """A copy to open, because even a read-only connection writes files beside a database in WAL mode."""
    with TemporaryDirectory(prefix="greenroom-") as folder:
        for file in with_sidecars(database):
            shutil.copyfile(file, Path(folder, file.name))
        yield Path(folder, database.name)


def last_written(path: Path) -> float:
    return max(each.stat().st_mtime for each in with_sidecars(path))


@dataclass
class Tables:
    _connection: sqlite3.Connection
    _name: str
    _inventory: Inventory
    _unread: set[str]

    def rows(self, table: str, shape: type[RowT]) -> list[RowT]:
        """A table's rows, oldest first. A table that an older version lacks is empty."""
        if table not in self._unread:
            return []
        self._unread.remove(table)
        present = {name for (name,) in self._connection.execute("SELECT name FROM pragma_table_info(?)", [table])}
        if not (columns := sorted(present & shape.names_read())):
            return []
        # Both the table's name and the columns' are our own words.
        found = self._connection.execute(f"SELECT {', '.join(columns)} FROM {table} ORDER BY rowid")  # noqa: S608
        items = (dict(zip(columns, values, strict=True)) for values in found)
        return sound_rows(shape, items, f"{self._name}: {table}", self._inventory)

    def drop_the_rest(self) -> None:
        for table in sorted(name for name in self._unread if not name.startswith("sqlite_")):
            self._inventory.dropped[f"{self._name}: {table}"] = "nothing here corresponds to it"


@contextmanager
def open_tables(path: Path, inventory: Inventory) -> Iterator[Tables]:
    """Opens another program's SQLite file, and reports the tables that nobody then reads."""
    try:
        if not path.is_file() or sum(each.stat().st_size for each in with_sidecars(path)) > MAX_DATABASE_BYTES:
            raise GreenroomError(f"{path}: expected a database of at most {MAX_DATABASE_BYTES:,} bytes")
        with temporary_copy(path) as copy, closing(sqlite3.connect(copy)) as connection:
            connection.text_factory = lambda raw: printable(raw.decode(errors="replace"))
            names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            tables = Tables(connection, path.name, inventory, names)
            yield tables
            tables.drop_the_rest()
    except sqlite3.Error as error:
        raise GreenroomError(f"{path}: not a sound SQLite database ({error}). Restore it from a backup.") from error
    except OSError as error:
        raise GreenroomError(f"{path}: {error.strerror}") from error
