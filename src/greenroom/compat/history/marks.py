"""Which items have been brought across already."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from sqlalchemy import insert, select

from greenroom.store.database import Tx
from greenroom.store.tables.imported import imported


def _digest(identity: tuple[object, ...]) -> str:
    return blake2b(json.dumps(identity, sort_keys=True).encode(), digest_size=12).hexdigest()


@dataclass
class Marks:
    """Of one character or one account. Lives for one transaction."""

    tx: Tx
    owner: str

    @cached_property
    def _known(self) -> set[str]:
        return set(self.tx.scalars(select(imported.c.item).where(imported.c.owner == self.owner)))

    def claim(self, *identity: object) -> bool:
        """True the first time ever."""
        if (item := _digest(identity)) in self._known:
            return False
        self._known.add(item)
        self.tx.execute(insert(imported), {"owner": self.owner, "item": item})
        return True
