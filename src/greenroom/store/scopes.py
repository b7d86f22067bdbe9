"""What a write touches, so that those of different characters need not take turns on PostgreSQL.

A write without a scope has the whole home to itself. One with a scope names characters, accounts or units, locks them
before it begins, and may change only their rows, which `row_guards.py` enforces. If it turns out to need more, it is
taken back and made again without a scope. On SQLite every write has the whole home.
"""

import re
from collections.abc import Collection, Iterable
from zlib import crc32

from sqlalchemy import Connection

from greenroom.core.errors import GreenroomError

Scope = Collection[str]
WHOLE_HOME: Scope = ()
OWNER_PATTERN = "[^:/]*$"
"""`wren`, `network:wren` and `deliver/network:wren` have one owner, and so one lock."""
_MOST_OWNERS = 32
_LOCK_PREFIX = "greenroom_lock_prefix"


class OutOfScope(GreenroomError):
    """A scoped write needs more than it has locked."""


def owners_in(scope: Scope) -> list[str]:
    """Empty for the whole home, which is also cheaper to lock than very many of its parts."""
    owners = {re.findall(OWNER_PATTERN, name)[0] for name in scope}
    return sorted(owners) if len(owners) <= _MOST_OWNERS else []


def lock_keys(prefix: int, names: Iterable[str]) -> list[int]:
    """In the one order in which everybody takes them."""
    return sorted({prefix << 32 | crc32(name.encode(errors="replace")) for name in names})


def mark_scoped(tx: Connection, prefix: int) -> None:
    tx.execution_options(**{_LOCK_PREFIX: prefix})


def is_scoped(tx: Connection) -> bool:
    return _LOCK_PREFIX in tx.get_execution_options()


def need_whole_home(tx: Connection) -> None:
    """For work that must see and change every character at one moment."""
    if is_scoped(tx):
        raise OutOfScope("it needs the whole home")


def take_turns(tx: Connection, kind: str, names: Iterable[object]) -> None:
    """Comes before reading other characters' rows for a rule that binds the cast.

    Writes that name the same thing follow one another from here on, so the later sees what the earlier did.
    """
    if is_scoped(tx):
        keys = lock_keys(tx.get_execution_options()[_LOCK_PREFIX], (f"{kind}/{name}" for name in names))
        tx.exec_driver_sql("SELECT count(pg_advisory_xact_lock(key)) FROM unnest(%s::bigint[]) key", (keys,))
