"""A limit on requests that the whole cast shares, as when a network counts them by address."""

from collections import deque
from dataclasses import dataclass, field

from greenroom.core.errors import RateLimited


@dataclass
class Pace:
    _closed_until: float = 0.0
    _sent: deque[float] = field(default_factory=deque)

    def take(self, now: float, seconds: float, most: int) -> None:
        """Counts a request, or raises if it would be over the limit."""
        while self._sent and self._sent[0] <= now - seconds:
            self._sent.popleft()
        if len(self._sent) >= most:
            self.close(self._sent[0] + seconds)
        if now < self._closed_until:
            raise RateLimited("the rate limit for this machine's address", self._closed_until - now)
        self._sent.append(now)

    def close(self, until: float) -> None:
        self._closed_until = max(self._closed_until, until)
