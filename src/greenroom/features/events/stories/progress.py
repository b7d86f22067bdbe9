"""How far a storyline has come. The cast shares one record, so no story waits for a character that is not running."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from greenroom.character.dates import timestamp
from greenroom.character.model import Character
from greenroom.core.clock import MINUTE, NEVER
from greenroom.core.observation import Record
from greenroom.core.saved import Saved
from greenroom.features.events.records import Event, Origin, key_of
from greenroom.features.events.settings import EventType
from greenroom.features.events.stories.files import Beat, Storyline
from greenroom.gate.duplicates import similarity
from greenroom.outbox.journal import RESTORED_AT
from greenroom.store.database import Tx
from greenroom.store.values import HOME, load, save

_OWNER = "storylines"
_REWORDED = 0.8
_NEXT_TELLER = MINUTE
"""So that each sees what those before it have posted."""


class _Told(Record):
    """A beat that has happened."""

    key: str
    text: str
    date: str
    """As the file had it."""
    at: float
    noted_at: float
    storyline: str


_TOLD = Saved[list[_Told]]("told", list[_Told], [])


@dataclass(frozen=True)
class TimedBeat:
    beat: Beat
    at: float
    key: str = ""
    """Once it has happened."""


@dataclass(frozen=True)
class Progress:
    name: str
    storyline: Storyline
    time_zone: str

    @classmethod
    def of(cls, name: str, storyline: Storyline, characters: Iterable[Character]) -> "Progress":
        zones = {each.id.casefold(): each.settings.posting.time_zone for each in characters}
        usual = next((zones[member] for member in storyline.cast if member in zones), "UTC")
        return cls(name, storyline, storyline.time_zone or usual)

    def _date(self, beat: Beat) -> float | None:
        return timestamp(beat.at, self.time_zone) if beat.at else None

    def _recognised(self, record: Sequence[_Told], others: Iterable[str]) -> dict[int, _Told]:
        """By place in the file. A beat may have been reworded or moved since, and its file renamed."""
        left = [told for told in record if told.storyline == self.name or told.storyline not in others]
        found: dict[int, _Told] = {}
        for is_exact in (True, False):
            for place, beat in enumerate(self.storyline.beats):
                same = (each for each in left if self._is_same(beat, each, is_exact))
                if place not in found and (told := next(same, None)):
                    found[place] = told
                    left.remove(told)
        return found

    def _is_same(self, beat: Beat, told: _Told, is_exact: bool) -> bool:
        has_its_date = str(beat.at) == told.date
        if not has_its_date and (self._date(beat) or 0) > told.noted_at:
            return False  # it has been put off, and happens anew
        if is_exact or told.storyline != self.name:
            return beat.text == told.text
        return (has_its_date and beat.at is not None) or similarity(beat.text, told.text) >= _REWORDED

    def timetable(self, tx: Tx, now: float, names: Iterable[str]) -> list[TimedBeat]:
        """Every beat, with when it happened or is expected. `names` are those of all the storylines."""
        return [*self._timed(self._recognised(load(tx, _OWNER, _TOLD), {*names}), now, load(tx, HOME, RESTORED_AT))]

    def planned(self, start: float) -> list[float]:
        """When each beat would happen, if the story began then."""
        return [timed.at for timed in self._timed({}, start, 0)]

    def _timed(self, told: dict[int, _Told], now: float, restored_at: float) -> Iterator[TimedBeat]:
        beats, previous = self.storyline.beats, None
        dates = [*map(self._date, beats)]
        for place, beat in enumerate(beats):
            if place in told:
                at = told[place].at
            elif (date := dates[place]) is not None:
                at = date
            else:
                wait = (beat.after or self.storyline.every).total_seconds()
                steps, limit = next(((n, each) for n, each in enumerate(dates[place:]) if each), (0, None))
                if previous is not None and limit:  # those before a dated beat are hurried, to be done by then
                    wait = min(wait, (limit - previous) / (steps + 1))
                at = now if previous is None else previous + wait
                # After downtime one beat comes now, and the next keeps its distance. One that was due before a restore
                # may have gone out, and stays in the past.
                at = min(at if at <= restored_at else max(now, at), limit or NEVER)
            previous = at
            yield TimedBeat(beat, at, told[place].key if place in told else "")

    def advance(self, tx: Tx, now: float, names: Iterable[str]) -> list[TimedBeat]:
        """Lets the beats happen whose time has come, and returns the timetable."""
        record = load(tx, _OWNER, _TOLD)
        told = self._recognised(record, {*names})
        recognised = {each.key for each in told.values()}
        others = [each for each in record if each.key not in recognised]
        timetable, mine = [], []
        for place, timed in enumerate([*self._timed(told, now, load(tx, HOME, RESTORED_AT))]):
            key = timed.key or (key_of(self.name, place, timed.beat.text, now) if timed.at <= now else "")
            timetable.append(TimedBeat(timed.beat, timed.at, key))
            if key:
                times = {"at": timed.at, "noted_at": told[place].noted_at if place in told else now}
                mine.append(_Told(key=key, text=timed.beat.text, date=str(timed.beat.at), storyline=self.name, **times))
        if not {*mine} <= {*record}:
            save(tx, _OWNER, _TOLD, [*mine, *others])
        return timetable

    def events_for(self, character_id: str, timetable: Sequence[TimedBeat]) -> Iterator[Event]:
        """One for each beat that has happened, and that the character knows of."""
        me = character_id.casefold()
        for timed in (each for each in timetable if each.key and me in self.storyline.knowers(each.beat)):
            tellers = self.storyline.tellers(timed.beat)
            due_at = timed.at + (tellers.index(me) * _NEXT_TELLER if me in tellers else 0)
            data = timed.beat.model_copy(update={"post": me in tellers})
            what = (character_id, timed.key, EventType.STORY, data, Origin.SCHEDULED, due_at, timed.beat.priority)
            yield Event(*what, storyline=self.name)
