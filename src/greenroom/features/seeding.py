"""Brings what a character file says into the database, once for each change to the file."""

from collections.abc import Callable
from typing import Any

from greenroom.store.database import Database, Tx
from greenroom.store.values import load_value, save_value

CHARACTER_FILE = "character file"


def when_changed(
    database: Database, character_id: str, name: str, wanted: Any, apply: Callable[[Tx, Any], None]
) -> None:
    """Calls `apply` with what was last applied, if that differs. Unchanged files cost no write."""
    owner, key, wanted = f"mind:{character_id}", f"seeded {name}", wanted or None
    with database.reading() as tx:
        if load_value(tx, owner, key) == wanted:
            return
    with database.writing() as tx:
        if (before := load_value(tx, owner, key)) != wanted:
            apply(tx, before)
            save_value(tx, owner, key, wanted)
