"""Two characters, files or models on the same post."""

from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from greenroom.app.opening import OpenHome
from greenroom.app.setup.scaffolding import checked_model
from greenroom.app.workshop.cues import Cue
from greenroom.app.workshop.editing import CharacterFile, NoSuchCharacter, files_by_id
from greenroom.app.workshop.offline import OfflineRuntime
from greenroom.app.workshop.takes import Take, take_on
from greenroom.character.files import ENDINGS
from greenroom.character.model import Character
from greenroom.character.validation import suggestion
from greenroom.core.errors import GreenroomError
from greenroom.core.tasks import started
from greenroom.core.text_files import read_text
from greenroom.models.providers import PROVIDERS

PREVIOUS = "@previous"


@dataclass(frozen=True)
class Pair:
    a: Take
    b: Take
    first: str
    """Which of the two to show first, `a` or `b`. It is drawn at random, so that the owner can judge blind."""


def _changed(character: Character, **settings: object) -> Character:
    return replace(character, settings=character.settings.model_copy(update=settings))


def with_model(character: Character, spec: str) -> Character:
    return _changed(character, model=checked_model(spec))


def standing_in(file: CharacterFile, other: Path) -> Character:
    """Another file in a character's place: with its memory, keys and budget, and the other's notes."""
    saved, version = file.load(), file.as_character(read_text(other), other.name)
    is_kept = other.is_relative_to(file.open_home.home.data)
    return _changed(replace(version, id=saved.id, path=file.path if is_kept else other), budget=saved.settings.budget)


def previous_version(file: CharacterFile) -> Character:
    if not (copy := file.versions.previous()):
        raise GreenroomError(f"no earlier version of {file.path.name} is kept. Change the file, then compare.")
    return standing_in(file, copy)


def _subject_of(open_home: OpenHome, names: tuple[str, str], named: str | None) -> CharacterFile:
    """The character that a model or a file plays."""
    ids = files_by_id(open_home)
    hints = (each for name in names for each in (name.removesuffix(PREVIOUS), Path(name).stem) if each in ids)
    if not (chosen := named or next(hints, None) or (next(iter(ids)) if len(ids) == 1 else None)):
        raise GreenroomError(f"say whose part this is, with --as and one of {', '.join(ids)}.")
    return CharacterFile.of(open_home, chosen)


def sides_named(
    open_home: OpenHome, names: tuple[str, str], character_id: str | None, shared_model: str | None = None
) -> list[Character]:
    """Each name is an id, `ID@previous`, a character file or `provider:model`."""
    ids = files_by_id(open_home)

    def side(name: str) -> Character:
        path = Path(name).expanduser().absolute()
        if (own := name.removesuffix(PREVIOUS)) in ids:
            file = CharacterFile.of(open_home, own)
            return file.load() if own == name else previous_version(file)
        if name.partition(":")[0].lower() in PROVIDERS:
            if shared_model:
                raise GreenroomError(f"{name} is a model, and --model would write in its place. Leave one of them out.")
            return with_model(_subject_of(open_home, names, character_id).load(), name)
        for own in (each for each, file in ids.items() if file.resolve() == path.resolve()):
            return CharacterFile.of(open_home, own).load()
        if path.suffix.lower() in ENDINGS:
            return standing_in(_subject_of(open_home, names, character_id), path)
        raise NoSuchCharacter(
            f"{name} is no character here, no .md or .json file, and no `provider:model`.{suggestion(name, ids)}"
        )

    return [*map(side, names)]


async def compare(engine: OfflineRuntime, a: Character, b: Character, cue: Cue) -> Pair:
    """Neither has a fallback, which would write under another model's name."""
    cue, key = cue.drawn(engine.random).filled(a.settings.interests), uuid4().hex
    sides = [_changed(each, fallback_model=None) for each in (a, b)]
    for side in sides:
        engine.models.of(side)  # before anything is spent on the other
    async with started(take_on(engine, side, cue, key) for side in sides) as (first, second):
        return Pair(await first, await second, engine.random.choice("ab"))
