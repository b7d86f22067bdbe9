"""Which items have been brought across already."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

from sqlalchemy import insert, select

from greenroom.compat.history.records import History
from greenroom.store.database import Tx
from greenroom.store.tables.imported import imported


def _digest(identity: tuple[object, ...]) -> str:
    return blake2b(json.dumps(identity, sort_keys=True).encode(), digest_size=12).hexdigest()


@dataclass
class ImportMarks:
    """The items already imported for one character or account. It lives for one transaction."""

    tx: Tx
    owner: str

    @cached_property
    def _known(self) -> set[str]:
        return set(self.tx.scalars(select(imported.c.item).where(imported.c.owner == self.owner)))

    def claim(self, *identity: object) -> bool:
        """Marks an item as imported, and says whether this is the first time ever."""
        if (item := _digest(identity)) in self._known:
            return False
        self._known.add(item)
        self.tx.execute(insert(imported), {"owner": self.owner, "item": item})
        return True


@dataclass
class Past:
    """A history that is being stored for a character."""

    tx: Tx
    character_id: str
    history: History
    now: float
    clean: Callable[[Any], Any]

    def when(self, at: float | None) -> float:
        return min(at or self.now, self.now)
