"""How long writes have waited for their locks. Each process counts its own, and adds them to the home's totals."""

import threading
from collections import Counter

Waits = dict[str, Counter[str]]
"""By the kind of lock, `home` or `scope`: the `writes` that took it, and the `microseconds` that they waited."""


class LockWaits:
    def __init__(self) -> None:
        self._waits: Waits = {}
        self._counting = threading.Lock()

    def note(self, lock: str, seconds: float, writes: int = 1) -> None:
        with self._counting:
            counts = self._waits.setdefault(lock, Counter())
            counts["writes"] += writes
            counts["microseconds"] += round(seconds * 1e6)

    def take(self) -> Waits:
        """Those since the last call."""
        with self._counting:
            waits, self._waits = self._waits, {}
        return waits
