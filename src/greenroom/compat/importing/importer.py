"""`greenroom import`: reads everything, checks it, and only then changes the home, all at once."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from greenroom.app.installed import installed_catalogue
from greenroom.app.keys import HOME_WIDE, character_keys
from greenroom.app.opening import load_cast_files
from greenroom.app.setup.scaffolding import checked_id
from greenroom.app.storage.home_database import open_database
from greenroom.character.environment import Environment, read_env_file, suffix
from greenroom.character.files import character_files, is_character_file
from greenroom.character.home import KEPT_OUT_OF_GIT, Home
from greenroom.character.validation import Problems, from_environment
from greenroom.compat.history.held_notes import held_notes, how_to_release
from greenroom.compat.history.marks import ImportMarks
from greenroom.compat.history.transfer import store_history
from greenroom.compat.importing.contents import ImportedCharacter, SourceContents
from greenroom.compat.importing.left_out import left_out
from greenroom.compat.importing.run_in_place import copy_earlier_runs
from greenroom.compat.importing.scrubbing import Scrubber
from greenroom.compat.importing.sources import predecessor_in, read_source
from greenroom.compat.importing.staging import StagedChanges, character_path, files_of, staged_changes
from greenroom.core.errors import GreenroomError
from greenroom.core.text import estimate_tokens
from greenroom.loop.catalogue import Catalogue
from greenroom.store.database import Tx

_LONG_PERSONA = 700


class Mapped(BaseModel):
    what: str
    to: str


class Dropped(BaseModel):
    what: str
    why: str


class LeftOut(BaseModel):
    character: str
    field: str
    text: str


class Report(BaseModel):
    source: str
    kind: str
    characters: list[str]
    added: Mapping[str, int]
    """Empty when everything was there already."""
    files: list[str]
    keys: list[str]
    mapped: list[Mapped]
    dropped: list[Dropped]
    left_out: list[LeftOut]
    """Each sentence of a persona that its character lacks."""
    failed: list[Dropped]
    """The character files that were not imported."""
    notices: list[str]


def _rename(contents: SourceContents, character_id: str) -> None:
    if len(contents.characters) > 1:
        raise GreenroomError("--id names one character, and this source has several. Import their files one by one.")
    contents.characters = [replace(contents.characters[0], id=checked_id(character_id))]


@dataclass
class _Import:
    home: Home
    source: Path
    contents: SourceContents
    catalogue: Catalogue

    def __post_init__(self) -> None:
        self.scrubber = Scrubber(self.home.environment.values | self.contents.secrets)
        self.files: dict[str, dict[Path, str]] = {}
        self.keys: dict[str, dict[str, tuple[str, str]]] = {}
        self.written: list[Path] = []
        self.saved: dict[str, str] = {}
        self._present = Environment(read_env_file(self.home.env_file)).values

    def plan(self) -> None:
        paths = {character_path(self.home, each.id) for each in self.contents.characters}
        others = [path for path in character_files(self.home) if path not in paths]
        if any(path.parent != self.home.characters for path in others):
            raise GreenroomError(f"{self.home.path} is another program's folder. Import into a new one, with --home.")
        taken = {suffix(name) for name in load_cast_files(others, self.home, self.catalogue).characters}
        problems, sound = Problems(), []
        for character in self.contents.characters:
            try:
                self._plan_for(character, taken, has_company=bool(others))
            except GreenroomError as error:
                problems += str(error).split("\n")
                self.contents.pass_over(self.source / character.file, error)
            else:
                sound.append(character)
        if not sound:
            problems.raise_any()
        self.contents.characters = sound

    def _plan_for(self, character: ImportedCharacter, taken: Collection[str], *, has_company: bool) -> None:
        if not is_character_file(name := character_path(self.home, character.id).name):
            raise GreenroomError(f"a file called {name} would not be loaded. Choose an id with --id.")
        if suffix(character.id) in taken:
            raise self._id_is_taken(character)
        if suffix(character.id) in map(suffix, self.files):
            raise GreenroomError(f"another file has the id {character.id} too. Import this one alone, with --id.")
        files, keys = files_of(character, self.home, self.scrubber), self._keys_of(character, has_company=has_company)
        self._check(character, files[character_path(self.home, character.id)], dict(keys.values()))
        self.files[character.id], self.keys[character.id] = files, keys

    def _keys_of(self, character: ImportedCharacter, *, has_company: bool) -> dict[str, tuple[str, str]]:
        """The name here and the value of each key. Beside other characters, a key ends in the id wherever it can."""
        ending, personal, keys = suffix(character.id), character_keys(self.catalogue), {}
        for key, value in self.contents.keys.items():
            is_own = key in personal and self._present.get(key) != value and (has_company or key in self._present)
            keys[key] = f"{key}_{ending}" if is_own else key, value
        return keys | {f"{key}_{ending}": (f"{key}_{ending}", value) for key, value in character.keys.items()}

    def _id_is_taken(self, character: ImportedCharacter) -> GreenroomError:
        return GreenroomError(f"{self.home.path} has another character called {character.id}. Choose an id with --id.")

    def _check(self, character: ImportedCharacter, text: str, keys: Mapping[str, str]) -> None:
        """Loads the character as `run` will. An error names each key as the source does."""
        environment, called = Environment({**keys, **self._present}), character.file or character.id
        problems = Problems()
        with problems.gathered():
            self.catalogue.try_out(character_path(self.home, character.id).name, text, environment, called)
        for model in HOME_WIDE:
            with problems.gathered():
                from_environment(model, Environment(keys))
        try:
            problems.raise_any()
        except GreenroomError as error:
            message = str(error)
            for name in keys.keys() - self._present.keys():
                written = name if name in self.contents.secrets else name.removesuffix(f"_{suffix(character.id)}")
                message = message.replace(f"{name} in .env or the environment", f"{written} in .env of {self.source}")
            raise GreenroomError(message) from error
        if (tokens := estimate_tokens(character.persona)) > _LONG_PERSONA:
            self.contents.notices.append(
                f"{character.id}'s persona adds about {tokens:,} tokens to every model call. "
                "Facts are cheaper in a file under `notes.files`."
            )

    def _stage_files(self, character: ImportedCharacter, marks: ImportMarks, work: StagedChanges) -> None:
        files, path = self.files[character.id], character_path(self.home, character.id)
        is_first = marks.claim("source", str(self.source))
        if not path.exists():
            for each in (each for each in files if not each.exists()):
                self.written.append(each)
                work.add_file(each, files[each])
        elif path.read_text(encoding="utf-8", errors="replace") != files[path]:
            if is_first:
                raise self._id_is_taken(character)
            self.contents.notices.append(f"{path} differs from its source, and was left as it is.")

    def stage(self, tx: Tx, work: StagedChanges) -> None:
        for character in self.contents.characters:
            self._stage_files(character, marks := ImportMarks(tx, character.id), work)
            for key, (name, value) in self.keys[character.id].items():
                if marks.claim("key", key) and name not in self._present:
                    self.saved[name] = value
                elif self._present.get(name, value) != value:
                    plain = name.removesuffix(f"_{suffix(character.id)}")
                    self.contents.notices.append(f"{plain} keeps its value here.")
        if self.written and not (ignore_file := self.home.path / ".gitignore").exists():
            work.add_file(ignore_file, "".join(f"{pattern}\n" for pattern in KEPT_OUT_OF_GIT))
        if self.saved:
            work.add_keys(self.saved)


def import_source(home: Home, source: Path, now: float, character_id: str | None = None) -> Report:
    catalogue, source = installed_catalogue(), source.expanduser().resolve()
    contents = read_source(source, catalogue)
    stays = source == home.path.resolve() and predecessor_in(source) is not None
    if character_id and stays:
        raise GreenroomError("--id needs a home of its own. Name one with --home.")
    if character_id:
        _rename(contents, character_id)
    job, added = _Import(home, source, contents, catalogue), Counter[str]()
    if stays:
        contents.notices.append("The source is the home, so its personas and .env are used where they lie.")
    else:
        job.plan()
        if copy_earlier_runs(Home(source), home, is_renamed=bool(character_id)):
            contents.notices.append(
                "Greenroom has run in the source, so its database came too. Never run it there again."
            )
    with closing(open_database(home)) as database, staged_changes(home) as work, database.writing() as tx:
        if not stays:
            job.stage(tx, work)
        for character in contents.characters:
            if character.history:
                added += store_history(tx, character.id, character.history, now, job.scrubber.clean)
            if held := held_notes(tx, character.id):
                contents.notices.append(how_to_release(character.id, len(held)))
    if job.scrubber.found:
        contents.notices.append("Text that looked like a key was replaced by [secret]. Put any that is needed in .env.")
    return Report(
        source=str(source),
        kind=contents.kind,
        characters=[each.id for each in contents.characters],
        added=+Counter({"files": len(job.written), "keys": len(job.saved)}) + added,
        files=[str(path) for path in job.written],
        keys=[*job.saved],
        mapped=[
            Mapped(what=job.scrubber.known(what), to=to)
            for what, to in contents.mapped.items()
            if what.partition(": ")[0] not in contents.failures
        ],
        left_out=[
            LeftOut(character=each.id, field=job.scrubber.known(field), text=job.scrubber.clean(text))
            for each in contents.characters
            for field, text in dict.fromkeys(left_out(each))
        ],
        failed=[Dropped(what=name, why=job.scrubber.clean(why)) for name, why in contents.failures.items()],
        dropped=[Dropped(what=job.scrubber.known(what), why=why) for what, why in contents.dropped.items()],
        notices=job.scrubber.clean([*dict.fromkeys(contents.notices)]),
    )
