"""When a rehearsal starts, and which beats of a story it reaches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from zoneinfo import ZoneInfo

from greenroom.character.dates import read_date, timestamp
from greenroom.character.home import Home
from greenroom.character.model import Character
from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.errors import GreenroomError
from greenroom.features.events.settings import EventSettings
from greenroom.features.events.stories.files import StorylineFiles
from greenroom.features.events.stories.progress import Progress

_MORNING = 8
_TO_POST = 10 * MINUTE


@dataclass(frozen=True)
class Calendar:
    time_zone: str
    """The first character's."""
    beats: Sequence[float]
    """Those that are dated."""
    storylines: Sequence[Progress] = ()

    @classmethod
    def of(cls, home: Home, cast: Sequence[Character]) -> "Calendar":
        """Raises if a storyline is at fault, since a rehearsal without it would mislead."""
        files = StorylineFiles(home.path)
        files.refresh()
        if files.problems:
            raise GreenroomError("\n".join(files.problems.values()))
        stories = [(each.section(EventSettings).stories, each.settings.posting.time_zone) for each in cast]
        shared = {name: story for each in cast for name, story in files.of(each.id).items()}
        storylines = [Progress.of(name, story, cast) for name, story in shared.items()]
        stories += [(each.storyline.beats, each.time_zone) for each in storylines]
        dates = sorted({timestamp(beat.at, zone) for beats, zone in stories for beat in beats if beat.at})
        return cls(cast[0].settings.posting.time_zone, dates, storylines)

    def _local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, ZoneInfo(self.time_zone))

    def start(self, written: str | None, now: float) -> float:
        """A day without a time starts in the morning, or with its first beat if that is earlier."""
        try:
            moment = self._local(now) if written in (None, "today") else read_date(written)
        except ValueError as error:
            raise GreenroomError(f"--start: {error}.") from None
        if written and written != "today" and (moment.time() != time() or ":" in written):
            return timestamp(moment, self.time_zone)
        midnight, morning = (timestamp(datetime.combine(moment, time(hour)), self.time_zone) for hour in (0, _MORNING))
        return min([morning, *(at for at in self.beats if at >= midnight)])

    def _times(self, start: float) -> list[float]:
        return sorted({*self.beats, *(at for each in self.storylines for at in each.planned(start))})

    def advice(self, start: float, hours: float) -> str | None:
        """How to see the beats that these hours miss."""
        times = self._times(start)
        if not (missed := [at for at in times if not start <= at <= start + hours * HOUR]):
            return None
        day = f"{self._local(self.beats[0] if self.beats else start):%Y-%m-%d}"
        better = self.start(day, start)
        needed = math.ceil((self._times(better)[-1] + _TO_POST - better) / HOUR)
        return (
            f"This rehearsal starts on {self._local(start):%Y-%m-%d at %H:%M}, and misses {len(missed)} of the story's "
            f"{len(times)} beats. For all of them: --start {day} --hours {needed}"
        )
