"""How often a character writes an original post."""

from datetime import datetime, time, timedelta
from random import Random
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from greenroom.character.durations import Duration
from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.settings import Settings

USUAL_MIN_HOURS = 3.0
USUAL_MAX_HOURS = 12.0
_SPREAD = USUAL_MAX_HOURS / USUAL_MIN_HOURS
_TIME_TO_WRITE = 2 * MINUTE


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("not a time zone. Use a name such as Europe/Paris or America/New_York") from None
    return name


def _listed(value: object) -> object:
    return value.split(",") if isinstance(value, str) else [value] if isinstance(value, int) else value


TimeZone = Annotated[str, AfterValidator(_known_zone)]
Hours = Annotated[float, Field(gt=0, le=100_000)]
HoursOfDay = Annotated[tuple[Annotated[int, Field(ge=0, le=24)], ...], BeforeValidator(_listed)]


class Posting(Settings):
    enabled: bool = True
    """Whether the character writes original posts."""
    min_hours: Hours | None = None
    """The shortest gap between posts on one network. Defaults to 3, or a quarter of a `max_hours` of 3 or less."""
    max_hours: Hours | None = None
    """The longest gap. Defaults to 12, or twice a `min_hours` of 12 or more."""
    interval: Duration | None = None
    """A steady gap, such as `90m`, for a character that sets neither `min_hours` nor `max_hours`."""
    jitter_minutes: float = Field(default=5, ge=0, le=1440)
    """The most that is added at random to `interval`, and never more than a tenth of it."""
    peak_hours: HoursOfDay = ()
    """Hours of the day, from 0 to 23, in which a post is more likely."""
    peak_weight: float = Field(default=4, ge=1, le=100)
    """How many times as likely a peak hour is as another."""
    time_zone: TimeZone = "UTC"
    """The character's time zone, for peak and quiet hours, the daily target and scheduled events."""
    daily_target: int = Field(default=0, ge=0)
    """Until a day has this many posts, each comes as soon as the network and any `min_hours` allow."""
    retry_seconds: float = Field(default=900, ge=1)
    """The wait after an attempt that gave no post."""

    @model_validator(mode="before")
    @classmethod
    def _as_a_switch(cls, written: object) -> object:
        """`posting: false`, as a section is switched off."""
        return {"enabled": written} if isinstance(written, bool) else written

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_hours and self.max_hours and self.min_hours > self.max_hours:
            raise ValueError(f"the shortest gap ({self.min_hours:g} h) is above the longest ({self.max_hours:g} h)")
        return self

    def is_in_use(self, name: str) -> bool:
        return self.enabled or name in ("enabled", "time_zone")

    @property
    def gaps(self) -> tuple[float, float]:
        """The shortest and the longest gap between posts, in seconds."""
        least, most = self.min_hours, self.max_hours
        if self.interval and not (least or most):
            steady = self.interval.total_seconds()
            return steady, steady + min(self.jitter_minutes * MINUTE, steady / 10)
        least = least or (most / _SPREAD if most and most <= USUAL_MIN_HOURS else USUAL_MIN_HOURS)
        most = most or (least * 2 if least >= USUAL_MAX_HOURS else USUAL_MAX_HOURS)
        return least * HOUR, most * HOUR

    def local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, ZoneInfo(self.time_zone))

    def end_of_day(self, at: float) -> float:
        moment = self.local(at)
        return datetime.combine(moment.date() + timedelta(days=1), time(), moment.tzinfo).timestamp()

    def is_peak(self, at: float) -> bool:
        return self.local(at).hour in {hour % 24 for hour in self.peak_hours}

    def draw_next(self, last: float, random: Random) -> float:
        """Draws a time between the two gaps, with peak hours weighted, and early enough to write the post."""
        least, most = self.gaps
        most -= min(_TIME_TO_WRITE, (most - least) / 2)
        while True:
            at = last + random.uniform(least, most)
            if not self.peak_hours or self.is_peak(at) or random.random() < 1 / self.peak_weight:
                return at
