"""Opens a home: its settings, its database and its characters."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from greenroom.app.installed import installed_catalogue
from greenroom.app.renaming import Departures, note_files
from greenroom.app.running.run_settings import RunSettings
from greenroom.app.storage.home_database import open_database
from greenroom.character.compatibility import registered
from greenroom.character.environment import suffix
from greenroom.character.files import character_files, required_character_files
from greenroom.character.home import Home
from greenroom.character.model import Character
from greenroom.character.validation import suggestion
from greenroom.core.errors import GreenroomError
from greenroom.core.http import Http
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.runtime import Runtime, Surroundings
from greenroom.models.embedding_choice import chosen_embedder
from greenroom.models.providers import Providers
from greenroom.store.database import Database, OnLock, Tx


@dataclass
class CastFiles:
    """The characters that loaded, and what is wrong with each file that did not."""

    characters: dict[str, Character] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    @property
    def ids(self) -> list[str]:
        return [*{**self.characters, **self.problems}]

    def only(self, ids: Sequence[str]) -> "CastFiles":
        """The files of these ids. With no ids, everyone's."""
        for unknown in (name for name in ids if name not in self.characters and name not in self.problems):
            raise GreenroomError(f"there is no character {unknown}.{suggestion(unknown, self.ids)}")
        return CastFiles(
            {name: each for name, each in self.characters.items() if not ids or name in ids},
            {name: each for name, each in self.problems.items() if not ids or name in ids},
        )

    def sound(self) -> list[Character]:
        if self.problems:
            raise GreenroomError("\n".join(self.problems.values()))
        return list(self.characters.values())


def load_cast_files(paths: Sequence[Path], home: Home, catalogue: Catalogue) -> CastFiles:
    cast_files, environment = CastFiles(), home.environment
    by_suffix: dict[str, Path] = {}
    for path in paths:
        try:
            character = catalogue.load(path, environment)
        except GreenroomError as error:
            cast_files.problems[path.stem] = str(error)
            continue
        if (first := by_suffix.setdefault(suffix(character.id), path)) == path:
            cast_files.characters[character.id] = character
        else:
            cast_files.problems[path.name] = (
                f"{path}: its id is too like that of {first.name}; they would share their keys."
            )
    return cast_files


def home_cast_files(home: Home, catalogue: Catalogue) -> CastFiles:
    return load_cast_files(required_character_files(home), home, catalogue)


def departures_in(tx: Tx, home: Home) -> Departures:
    cast_files = load_cast_files(character_files(home), home, catalogue := installed_catalogue())
    return Departures(tx, home, catalogue, [*cast_files.characters.values()])


def live_runtime(home: Home, catalogue: Catalogue, data: Path, database: Database, *, dry_run: bool = False) -> Runtime:
    """An engine with the home's keys, which reaches the real services and models."""
    environment, http = home.environment, Http(environment=home.environment.values)
    resolve = Providers(environment, http, home.path).resolve
    outside = (environment, catalogue, http, resolve, chosen_embedder(environment))
    return Runtime(Surroundings(home.path, data, database, *outside, dry_run=dry_run))


@dataclass
class OpenHome:
    """A home with its database open and its characters loaded into a runtime."""

    home: Home
    runtime: Runtime
    cast_files: CastFiles
    renamed: dict[str, str] = field(default_factory=dict)
    """Those of the latest newcomers that wait for `greenroom rename`."""
    final_report: str | None = None
    """A rehearsal's, as HTML, once it is over."""

    @classmethod
    def open(cls, home: Home, *, dry_run: bool = False, on_lock: OnLock | None = None) -> "OpenHome":
        catalogue = installed_catalogue()
        cast_files = home_cast_files(home, catalogue)
        dry_run = dry_run or RunSettings.read(home.environment).dry_run
        runtime = live_runtime(home, catalogue, home.data, open_database(home, on_lock), dry_run=dry_run)
        open_home = cls(home, runtime, cast_files)
        cast_files.problems |= open_home.admit(list(cast_files.characters.values()))
        cast_files.characters = {name: each for name, each in cast_files.characters.items() if name in runtime.cast}
        return open_home

    def admit(self, newcomers: Sequence[Character]) -> dict[str, str]:
        """Adds characters, and returns what is wrong with those left out. A possible renaming waits for the owner."""
        runtime = self.runtime
        with runtime.database.writing() as tx:
            self.renamed = Departures(tx, self.home, runtime.surroundings.catalogue, newcomers).suspects()
            note_files(tx, admitted := [each for each in newcomers if each.id not in self.renamed])
        return self.renamed | runtime.admit(admitted)

    def hindrance(self, character_id: str) -> str | None:
        """What in its settings keeps a loaded character from running."""
        actor = self.runtime.cast[character_id]
        try:
            self.runtime.models.of(actor.character)
            if actor.character.is_reviewed:
                self.runtime.models.reviewer_of(actor.character)
        except GreenroomError as error:
            return str(error)
        if any(channel.is_outlet for channel in actor.channels.values()):
            return None
        networks = [each for each in self.runtime.surroundings.catalogue.integrations if each.network]
        if not (enabled := [each for each in networks if actor.character.sections[each.name].enabled]):
            return f"{actor.character.path}: every network is turned off."
        named = [each for each in enabled if each.name in actor.character.named]
        meant = named if named and not any(each.default_stage for each in named) else enabled
        keys = tuple(meant[0].credentials if len(meant) == 1 else (each.credentials[0] for each in meant))
        listed = (" and " if len(meant) == 1 else " or ").join(filter(None, (", ".join(keys[:-1]), keys[-1])))
        unfilled = [key for key in self.home.environment.placeholders if key.startswith(keys)]
        can_register = any(each.default_stage for each in meant)
        return (
            f"{character_id} has no account. Set {listed} "
            f"in {self.home.env_file}"
            + (f", or open one with `greenroom register {character_id}`." if can_register else ".")
            + (f" {unfilled[0]} still holds an example's value." if unfilled else "")
        )

    def prepare_to_run(self, ids: Sequence[str]) -> list[str]:
        """Keeps only the chosen characters that can run, and returns what is wrong with the others."""
        chosen = self.cast_files.only(ids)
        registered("history").catch_up(self.runtime, self.home.environment)
        hindrances = {name: problem for name in chosen.characters if (problem := self.hindrance(name))}
        self.cast_files.problems |= hindrances
        self.runtime.dismiss(self.runtime.cast.keys() - (chosen.characters.keys() - hindrances.keys()))
        problems = list(dict.fromkeys([*chosen.problems.values(), *hindrances.values()]))
        if not self.runtime.cast:
            raise GreenroomError("\n".join(problems))
        alarm = self.runtime.inheritance.check_tally()
        return [*problems, alarm] if alarm else problems

    async def close(self) -> None:
        await self.runtime.surroundings.http.close()
        self.runtime.database.close()
