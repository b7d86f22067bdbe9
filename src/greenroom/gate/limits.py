"""An account's rate limits. They are kept in the database, so they hold across restarts and processes."""

from sqlalchemy import bindparam, delete, select, update

from greenroom.core.clock import DAY
from greenroom.core.tool import Limit
from greenroom.store.database import Tx, add_rows, upsert
from greenroom.store.tables.outbox import holds, sends

UNCLASSED = "other"

_OF_CLASS = (sends.c.account == bindparam("account_id")) & (sends.c.limit_class == bindparam("class_name"))
_SENT = select(sends.c.at).where(_OF_CLASS, sends.c.at > bindparam("since")).order_by(sends.c.at)
_RESERVATION = _OF_CLASS & (sends.c.at == bindparam("reserved_at"))
_SETTLE = update(sends).where(_RESERVATION)
_HOLD = select(holds.c.until, holds.c.reason).where(
    holds.c.account == bindparam("account_id"), holds.c.limit_class == bindparam("class_name")
)


class Quota:
    """One rate-limit class of one account."""

    def __init__(self, tx: Tx, account: str, limit_class: str | None, limit: Limit | None = None) -> None:
        self._tx = tx
        self._account = account
        self.name = limit_class or UNCLASSED
        self.limit = limit or Limit()
        self._key = {"account_id": account, "class_name": self.name}

    def sent_times(self, now: float) -> list[float]:
        longest = max(DAY, self.limit.gap, *(seconds for seconds, _ in self.limit.windows))
        return list(self._tx.scalars(_SENT, {**self._key, "since": now - longest}))

    def next_slot(self, now: float, sent_times: list[float] | None = None) -> tuple[float, str]:
        """When the next write may go, and what holds it until then."""
        times = self.sent_times(now) if sent_times is None else sent_times
        waits = [(now, "")]
        if hold := self._tx.execute(_HOLD, self._key).first():
            waits.append((hold.until, hold.reason))
        if times:
            waits.append((times[-1] + self.limit.gap, f"the {self.name} cooldown"))
        for seconds, most in self.limit.windows:
            if len(times) >= most:
                frees_at = (times[-most] if most else now) + seconds
                waits.append((frees_at, f"the {self.name} limit of {most} in {seconds / 3600:g} h"))
        return max(waits, key=lambda wait: wait[0])

    def reserve(self, at: float) -> None:
        add_rows(self._tx, sends, {"account": self._account, "limit_class": self.name, "at": at})

    def settle(self, reserved_at: float, at: float) -> None:
        """Moves a reservation to when the write had surely arrived, which is what the service counts from."""
        self._tx.execute(_SETTLE, {**self._key, "reserved_at": reserved_at, "at": at})

    def refund(self, reserved_at: float) -> None:
        self._tx.execute(delete(sends).where(_RESERVATION), {**self._key, "reserved_at": reserved_at})

    def hold(self, until: float, reason: str) -> None:
        key = {"account": self._account, "limit_class": self.name}
        upsert(self._tx, holds, key, {"until": until, "reason": reason})
