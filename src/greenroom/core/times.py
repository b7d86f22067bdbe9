"""Times as owners type them."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo

from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.errors import GreenroomError
from greenroom.core.patterns import lazy_pattern

_TIME = lazy_pattern(r"(\d{1,2})(?:[:.h](\d\d))? ?(?:([ap])\.?m\.?)?")
_FROM_NOW = lazy_pattern(r"(?:in |\+)(\d{1,6}(?:\.\d{1,6})?) ?(m|mins?|minutes?|h|hrs?|hours?|d|days?)")
_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FORMS = "Write 18:30, tomorrow 9am, fri 18:30, in 2h, 2027-03-14 18:30 or 2027-03-14T18:30+01:00."


def time_of_day(written: str) -> time | None:
    """Reads `7`, `07:30`, `7.30pm` or `24:00`."""
    text = written.strip().lower()
    if not (found := _TIME.fullmatch({"noon": "12", "midnight": "0"}.get(text, text))):
        return None
    hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
    if minute > 59 or (not 1 <= hour <= 12 if half else (hour, minute) > (24, 0)):
        return None
    return time(hour % 12 + 12 * (half == "p") if half else hour % 24, minute)


def _days(word: str, today: date) -> list[date]:
    """The days that a word may mean, the nearest first."""
    week = [today + timedelta(days=days) for days in range(8)]
    if word in (named := {"": week[:2], "today": week[:1], "tomorrow": week[1:2]}):
        return named[word]
    with suppress(ValueError):
        return [date.fromisoformat(word)]
    return [day for day in week if len(word) >= 3 and _WEEKDAYS[day.weekday()].startswith(word)]


def read_time(written: str, now: float, zone: tzinfo | None) -> float:
    """The moment that is meant. One that names no zone is in `zone`, or else in this machine's."""
    text = " ".join(written.lower().replace(",", " ").split()).removeprefix("at ").replace(" at ", " ")
    if text == "now":
        return now
    if later := _FROM_NOW.fullmatch(text):
        return now + float(later[1]) * _UNITS[later[2][0]]
    word, _, rest = ("", "", text) if time_of_day(text) else text.partition(" ")
    with suppress(ValueError, OverflowError, OSError):
        if clock := time_of_day(rest):
            days = _days(word, datetime.fromtimestamp(now, zone).date())
            if moments := [datetime.combine(day, clock, zone).timestamp() for day in days]:
                return next((each for each in moments if each > now), moments[-1])
        elif ":" in text:  # a date alone would mean midnight, which nobody intends
            moment = datetime.fromisoformat(text.upper().replace(" UTC", "Z"))
            return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
    raise GreenroomError(f"“{written[:60]}” is not a time. {_FORMS}")


def show_time(at: float, zone: tzinfo | None) -> str:
    moment = datetime.fromtimestamp(at, zone).astimezone(zone)
    return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M %Z}"
