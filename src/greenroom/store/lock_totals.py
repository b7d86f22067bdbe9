"""The waits for locks of all the processes that have run a home."""

from collections import Counter

from greenroom.core.saved import Saved
from greenroom.store.database import Database, Tx
from greenroom.store.lock_waits import Waits
from greenroom.store.values import load, save

_OWNER = "lock waits"
_TOTALS = Saved[dict[str, dict[str, int]]]("totals", dict[str, dict[str, int]], {})


def lock_totals(tx: Tx) -> Waits:
    stored = load(tx, _OWNER, _TOTALS)
    return {lock: Counter(stored.get(lock, {})) for lock in ("home", "scope")}


async def add_own_waits(database: Database) -> None:
    own = database.lock_waits.take()

    def add(tx: Tx) -> None:
        totals = {lock: dict(counts + own.get(lock, Counter())) for lock, counts in lock_totals(tx).items()}
        save(tx, _OWNER, _TOTALS, totals)

    await database.write(add, scope=[_OWNER])
