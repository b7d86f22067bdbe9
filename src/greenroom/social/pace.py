"""A limit on requests that the whole cast shares, as when a network counts them by address."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from greenroom.core.clock import DAY, MINUTE
from greenroom.core.errors import RateLimited
from greenroom.core.http import Reply


@dataclass
class Pace:
    seconds: float
    most: int
    _closed_until: float = 0.0
    _sent: deque[float] = field(default_factory=deque)

    def take(self, now: float) -> None:
        """Counts a request, or raises if it would be over the limit."""
        while self._sent and self._sent[0] <= now - self.seconds:
            self._sent.popleft()
        if len(self._sent) >= self.most:
            self._close(self._sent[0] + self.seconds)
        if now < self._closed_until:
            raise RateLimited("the rate limit for this machine's address", self._closed_until - now)
        self._sent.append(now)

    def note(self, now: float, reply: Reply, *, may_be_shared: bool) -> float:
        """The seconds until the limit in a reply's headers is reset. If it is this one, all wait."""
        wait, left = MINUTE, reply.headers.get("ratelimit-remaining") or reply.headers.get("x-ratelimit-remaining")
        with suppress(ValueError):
            wait = datetime.fromisoformat(reply.headers.get("x-ratelimit-reset", "")).timestamp() - now + 1
        with suppress(ValueError):
            wait = reply.retry_after or int(reply.headers.get("ratelimit-reset", "")) - now + 1
        wait, window = min(max(wait, 1), DAY), f";w={self.seconds:.0f}"
        is_spent = reply.status == 429 or left == "0"
        if is_spent and may_be_shared and reply.headers.get("ratelimit-policy", window).endswith(window):
            self._close(now + wait)
        return wait

    def _close(self, until: float) -> None:
        self._closed_until = max(self._closed_until, until)
