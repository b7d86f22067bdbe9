"""Dates as owners write them."""

import re
from datetime import date, datetime, timedelta, timezone, tzinfo
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

from greenroom.core.patterns import lazy_pattern

_HOW = "write a whole date, with a time if you like, such as 2027-03-01 09:00 or 1 March 2027 9am"
_YEAR = lazy_pattern(r"(?<![\d:])\d{4}(?!\d)")
_DAY_AND_MONTH = lazy_pattern(r"(?<![\d:./-])(\d\d?)([/. -])(\d\d?)\2(?:\d{4}|\d\d)(?!\d)")
_SHIFTED_ZONE = lazy_pattern(r"(?:UTC|GMT)(?=[+-]\d)")  # dateutil reads UTC+1 as POSIX does, an hour behind
_DOTTED_TIME = lazy_pattern(r"(?<=\s)(\d\d?)\.(\d\d)(?![\d.])")


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))


def _parsed(text: str) -> datetime:
    from dateutil import parser

    if found := _DAY_AND_MONTH.search(text):
        first, second = int(found[1]), int(found[3])
        if first != second and 0 < first <= 12 and 0 < second <= 12:
            year = year_found[0] if (year_found := _YEAR.search(text)) else "YYYY"
            forms = (
                f"{year}-{m:02}-{d:02} for {d} {date(2000, m, d):%B}" for d, m in ((first, second), (second, first))
            )
            raise ValueError(f"{found[0]} is ambiguous. Write {', or '.join(forms)}")
    try:
        # What is left out is taken from the default, so two of them show whether anything is.
        tidy = _DOTTED_TIME.sub(r"\1:\2", _SHIFTED_ZONE.sub("", text))
        one, other = (parser.parse(tidy, default=datetime.fromordinal(day), tzinfos=_zone) for day in (1, 426))
    except (ValueError, OverflowError):
        raise ValueError(f"“{text}” is not a date: {_HOW}, and name no time zone") from None
    is_swapped = (iso := re.match(r"\d{4}[/.-](\d\d?)[/.-]", text)) and int(iso[1]) != one.month
    if one != other or is_swapped:
        raise ValueError(f"“{text}” is not a date: {_HOW}")
    return one


def read_date(value: Any) -> datetime:
    """Without a time it is midnight. Raises a `ValueError` that says what to write."""
    if not isinstance(value, str | date):
        raise ValueError(_HOW)
    moment = _parsed(" ".join(str(value).split())[:100])
    if not 1970 < moment.year < 3000:
        raise ValueError(_HOW)
    return moment


def timestamp(moment: datetime, time_zone: str) -> float:
    return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(time_zone)).timestamp()


Moment = Annotated[datetime, BeforeValidator(read_date)]
"""Such as `2027-03-01 09:00` or `1 March 2027`."""
