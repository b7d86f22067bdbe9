"""Time, as Unix seconds. Nothing else reads the system clock, so a rehearsal can replace it."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol

MINUTE = 60.0
HOUR = 3600.0
DAY = 86400.0
NEVER = 1e11


class Clock(Protocol):
    def now(self) -> float: ...


class RealClock:
    def now(self) -> float:
        return time.time()


@dataclass
class SimulatedClock:
    time: float

    def now(self) -> float:
        return self.time


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def ago(seconds: float) -> str:
    """How long ago, roughly and in words."""
    for unit, name in ((365 * DAY, "years"), (30 * DAY, "months"), (7 * DAY, "weeks"), (DAY, "days")):
        if seconds >= 2 * unit:
            return f"{seconds / unit:.0f} {name} ago"
    if seconds >= 20 * HOUR:
        return "a day ago"
    return f"{seconds / HOUR:.0f} hours ago" if seconds >= 2 * HOUR else "just now"


def span(seconds: float) -> str:
    """A duration as a person would say it."""
    for unit, name in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min")):
        if seconds >= 2 * unit:
            return f"{seconds / unit:.0f} {name}"
    return f"{max(seconds, 0):.0f} s"
