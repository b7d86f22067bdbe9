"""The storylines as their owner checks them."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import select

from greenroom.character.files import character_files
from greenroom.character.home import Home
from greenroom.character.validation import suggestion
from greenroom.core.errors import GreenroomError
from greenroom.features.events.stories.files import StorylineFiles
from greenroom.features.events.stories.progress import Progress
from greenroom.loop.feature import Engine
from greenroom.store.database import Tx
from greenroom.store.tables.loop import characters


@dataclass(frozen=True)
class PlannedBeat:
    storyline: str
    at: str
    """In the storyline's time zone."""
    has_happened: bool
    text: str
    known_to: tuple[str, ...]
    posted_by: tuple[str, ...]


def storyline_problems(tx: Tx, files: StorylineFiles) -> list[str]:
    if not files.storylines:
        return [*files.problems.values()]
    ids = (*tx.scalars(select(characters.c.id)), *(path.stem for path in character_files(Home(files.home))))
    known = {name.casefold() for name in ids}
    strangers = (
        f"the storyline {name}: `{member}` is none of your characters.{suggestion(member, known)}"
        for name, storyline in files.storylines.items()
        for member in storyline.cast
        if member not in known
    )
    return [*files.problems.values(), *strangers]


def overview(tx: Tx, engine: Engine) -> list[PlannedBeat]:
    """Every beat of every storyline. Raises if a file is at fault."""
    files, beats = StorylineFiles(engine.home), []
    files.refresh()
    if problems := storyline_problems(tx, files):
        raise GreenroomError("\n".join(problems))
    for name, story in files.storylines.items():
        progress = Progress.of(name, story, (actor.character for actor in engine.cast.values()))
        for timed in progress.timetable(tx, engine.clock.now(), files.storylines):
            at, beat = datetime.fromtimestamp(timed.at, ZoneInfo(progress.time_zone)), timed.beat
            when = at.isoformat(timespec="minutes")
            beats.append(PlannedBeat(name, when, bool(timed.key), beat.text, story.knowers(beat), story.tellers(beat)))
    return beats
