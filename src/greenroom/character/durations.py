"""Lengths of time as owners write them."""

from datetime import timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator

from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.patterns import lazy_pattern

_WRITTEN = lazy_pattern(r"(\d{1,12}(?:\.\d+)?) *(ms|s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)?")
_UNITS = {"s": 1.0, "m": MINUTE, "h": HOUR, "d": DAY}
_LONGEST = 3650 * DAY


def _read(value: Any) -> timedelta:
    if isinstance(value, timedelta):
        return value
    if not (written := _WRITTEN.fullmatch(value.strip().lower()) if isinstance(value, str) else None):
        raise ValueError("write a number and a unit, such as 90s, 30m, 6h or 2d")
    number, unit = float(written[1]), written[2] or "ms"
    seconds = number / 1000 if unit == "ms" else number * _UNITS[unit[0]]
    if not 1 <= seconds <= _LONGEST:
        raise ValueError("it must be from a second to ten years, and a number without a unit counts milliseconds")
    return timedelta(seconds=seconds)


Duration = Annotated[timedelta, BeforeValidator(_read)]
"""Such as `30m` or `6h`. In `.env` a bare number counts milliseconds."""
