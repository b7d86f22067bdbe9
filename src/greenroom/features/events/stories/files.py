"""Reads the home's storylines, a file each."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from greenroom.character.dates import timestamp
from greenroom.character.durations import Duration
from greenroom.character.home import Home
from greenroom.character.markdown import read_markdown, read_yaml
from greenroom.character.posting import TimeZone
from greenroom.character.validation import suggestion, validate
from greenroom.core.errors import GreenroomError
from greenroom.core.settings import Settings, Words
from greenroom.features.events.settings import MAX_TEXT, Story, as_stories

MOST_BEATS = 500
Ids = Annotated[Words, AfterValidator(lambda names: tuple(dict.fromkeys(name.strip().casefold() for name in names)))]


class Beat(Story):
    known_to: Ids | None = None
    """Who learns of it. Defaults to the whole cast."""
    posted_by: Ids | None = None
    """Who of them posts about it, in this order. Defaults to all of them."""
    after: Duration | None = None
    """The wait since the beat before, in place of `every`."""


class Storyline(Settings):
    title: str = ""
    """For your own use."""
    cast: Annotated[Ids, Field(min_length=1)]
    """The ids of its characters."""
    premise: str = Field(default="", max_length=MAX_TEXT)
    """What all of them know from the start. In a Markdown file, the text below the front matter."""
    time_zone: TimeZone | None = None
    """Of its dates. Defaults to that of the first of the cast."""
    every: Duration = timedelta(hours=6)
    """The wait before a beat that has no date."""
    beats: Annotated[tuple[Beat, ...], BeforeValidator(as_stories), Field(max_length=MOST_BEATS)] = ()

    def knowers(self, beat: Beat) -> tuple[str, ...]:
        return self.cast if beat.known_to is None else beat.known_to

    def tellers(self, beat: Beat) -> tuple[str, ...]:
        if beat.post is False or (beat.post is None and beat.priority == "low"):
            return ()
        return self.knowers(beat) if beat.posted_by is None else beat.posted_by

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        for number, beat in enumerate(self.beats, 1):
            for name in (name for name in (*self.knowers(beat), *self.tellers(beat)) if name not in self.cast):
                raise ValueError(f"beat {number}: `{name}` is not in `cast`.{suggestion(name, self.cast)}".rstrip("."))
            for name in (name for name in self.tellers(beat) if name not in self.knowers(beat)):
                raise ValueError(f"beat {number}: `{name}` is in `posted_by`, and so must be in `known_to`")
            if beat.at and beat.after:
                raise ValueError(f"beat {number}: give `at` or `after`, not both")
        dated = [(n, timestamp(beat.at, self.time_zone or "UTC")) for n, beat in enumerate(self.beats, 1) if beat.at]
        for (first, at), (second, next_at) in pairwise(dated):
            if next_at < at:
                raise ValueError(
                    f"beat {second} is dated before beat {first}. List the beats in the order of the story"
                )
        return self


def read_storyline(path: Path) -> Storyline:
    if path.suffix.lower() not in (".yaml", ".yml", ".md"):
        raise GreenroomError(f"{path}: a storyline's name ends in .yaml or .md.")
    raw = read_markdown(path) if path.suffix.lower() == ".md" else read_yaml(path)
    if raw.notices:
        raise GreenroomError(raw.notices[0])
    settings = {**raw.settings, "premise": f"{raw.settings.get('premise') or ''}\n{raw.persona}".strip()}
    for number, beat in enumerate(beats if isinstance(beats := settings.get("beats"), list) else (), 1):
        if isinstance(beat, Mapping) and ("text" not in beat or any(" " in str(key) for key in beat)):
            raise GreenroomError(f"{path}: beat {number} needs its `text`, in quotes if it holds a colon or a comma.")
        # Left blank, it would otherwise tell the whole cast a secret.
        if isinstance(beat, Mapping) and beat.get("known_to", "") is None:
            raise GreenroomError(f"{path}: beat {number}: `known_to` is blank. Name who knows, or leave it out.")
        if isinstance(beat, Mapping):
            validate(Beat, beat, f"{path}: beat {number}")
    return validate(Storyline, settings, path)


@dataclass
class StorylineFiles:
    """The storylines as last read. A file that breaks keeps its last good version."""

    home: Path
    storylines: dict[str, Storyline] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    stamps: dict[Path, tuple[int, int]] = field(default_factory=dict)

    def refresh(self) -> bool:
        """Reads them again if any has changed, and returns whether one had."""
        stamps = {}
        for path in sorted(Home(self.home).storylines.glob("*")):
            with suppress(OSError):
                if path.is_file() and path.name[0] not in ".~#_" and path.name[-1] != "~" and path.stem != "README":
                    stamps[path] = (path.stat().st_mtime_ns, path.stat().st_size)
        if stamps == self.stamps:
            return False
        names = {path.stem for path in stamps}
        storylines = {name: each for name, each in self.storylines.items() if name in names}
        problems, read = {}, set()
        for path in stamps:
            try:
                if path.stem in read:
                    raise GreenroomError(f"{path}: another storyline is named {path.stem}.")
                storylines[path.stem] = read_storyline(path)
                read.add(path.stem)
            except GreenroomError as error:
                problems[path.name] = str(error)
        self.storylines, self.problems, self.stamps = storylines, problems, stamps
        return True

    def of(self, character_id: str) -> dict[str, Storyline]:
        return {name: each for name, each in self.storylines.items() if character_id.casefold() in each.cast}
