"""The hours of each day in which a character sends nothing."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator

from greenroom.core.patterns import lazy_pattern
from greenroom.core.times import time_of_day

_DASH = lazy_pattern(r"\.\.|[-\u2010-\u2015]| to | until ", re.IGNORECASE)
_FORM = "write a span such as 23:00-07:00 or 11pm-7am, or a list of spans"


def _span(written: object) -> str:
    ends = [*map(time_of_day, _DASH.split(written))] if isinstance(written, str) else []
    if len(ends) != 2 or None in ends:
        raise ValueError(_FORM)
    if ends[0] == ends[1]:
        raise ValueError(f"{written} begins when it ends. To stop a character all day, pause it")
    return f"{ends[0]:%H:%M}-{ends[1]:%H:%M}"


def _read(value: object) -> tuple[str, ...]:
    if value in (None, "", False):
        return ()
    listed = value.split(",") if isinstance(value, str) else value if isinstance(value, list | tuple) else [value]
    spans, start = tuple(map(_span, listed)), datetime(2000, 1, 1)  # noqa: DTZ001 - any day will do
    if (quiet_until(spans, start) or start) >= start + timedelta(days=1):
        raise ValueError("they leave no hour of the day. To stop a character, pause it")
    return spans


QuietHours = Annotated[tuple[str, ...], BeforeValidator(_read)]


def _around(spans: Sequence[str], now: datetime) -> Iterator[tuple[datetime, datetime]]:
    """Each span as it falls on the days next to this one, by the clock on the wall."""
    for day in (now.date() + timedelta(days=days) for days in (-2, -1, 0, 1)):
        for span in spans:
            start, end = (
                datetime.fromisoformat(f"{day} {each}").replace(tzinfo=now.tzinfo) for each in span.split("-")
            )
            yield start, end if end > start else end + timedelta(days=1)


def quiet_until(spans: Sequence[str], now: datetime) -> datetime | None:
    """When the quiet ends, if it is quiet now. Spans that touch count as one."""
    until = now
    for start, end in sorted(_around(spans, now)):
        if start <= until < end:
            until = end
    return until if until > now else None


def last_quiet(spans: Sequence[str], now: datetime) -> datetime | None:
    """When it was last quiet."""
    return max((end for _, end in _around(spans, now) if end <= now), default=None)
