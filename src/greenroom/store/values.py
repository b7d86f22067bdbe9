"""Small JSON values that belong to an account or a character."""

from typing import Any
from uuid import uuid4

from sqlalchemy import bindparam, delete, select

from greenroom.core.saved import Saved, T
from greenroom.store.database import Tx, upsert
from greenroom.store.tables.loop import saved_values

HOME = "home"
"""The owner of what belongs to the whole home."""
_NAME = Saved("name", str, "")
_MATCH = (saved_values.c.owner == bindparam("owner")) & (saved_values.c.key == bindparam("key"))
_LOAD = select(saved_values.c.value).where(_MATCH)


def load_value(tx: Tx, owner: str, key: str) -> Any:
    return tx.scalar(_LOAD, {"owner": owner, "key": key})


def save_value(tx: Tx, owner: str, key: str, value: Any) -> None:
    if value is None:
        tx.execute(delete(saved_values).where(_MATCH), {"owner": owner, "key": key})
    else:
        upsert(tx, saved_values, {"owner": owner, "key": key}, {"value": value})


def load(tx: Tx, owner: str, saved: Saved[T]) -> T:
    return saved.decode(load_value(tx, owner, saved.key))


def save(tx: Tx, owner: str, saved: Saved[T], value: T) -> None:
    save_value(tx, owner, saved.key, saved.encode(value))


def home_name(tx: Tx) -> str:
    """Tells this home from others on the same machine or Temporal server. Its copies share the name."""
    if not (name := load(tx, HOME, _NAME)):
        save(tx, HOME, _NAME, name := f"greenroom-{uuid4().hex[:12]}")
    return name
