"""`greenroom import`: reads everything, checks it, and only then changes the home, all at once."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from greenroom.app.installed import installed_catalogue
from greenroom.app.keys import character_keys
from greenroom.app.opening import load_cast_files, open_database
from greenroom.app.setup.scaffolding import checked_id
from greenroom.character.environment import Environment, read_env_file, suffix
from greenroom.character.files import character_files, is_character_file
from greenroom.character.home import KEPT_OUT_OF_GIT, Home
from greenroom.compat.history.held_notes import held_notes, how_to_release
from greenroom.compat.history.marks import Marks
from greenroom.compat.history.transfer import store_history
from greenroom.compat.importing.furnishing import Furnishing, character_path, files_of, furnishing, keys_of
from greenroom.compat.importing.haul import Haul, Newcomer
from greenroom.compat.importing.run_in_place import bring_database
from greenroom.compat.importing.scrubbing import Scrubber
from greenroom.compat.importing.sources import predecessor_in, read_source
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
    notices: list[str]


def _renamed(haul: Haul, character_id: str) -> None:
    if len(haul.newcomers) > 1:
        raise GreenroomError("--id names one character, and this source has several. Import their files one by one.")
    haul.newcomers = [replace(haul.newcomers[0], id=checked_id(character_id))]


@dataclass
class _Move:
    home: Home
    source: Path
    haul: Haul
    catalogue: Catalogue

    def __post_init__(self) -> None:
        self.scrubber = Scrubber(self.home.environment.values | self.haul.secrets)
        self.files: dict[str, dict[Path, str]] = {}
        self.keys: dict[str, dict[str, tuple[str, str]]] = {}
        self.written: list[Path] = []
        self.saved: dict[str, str] = {}
        self._present = Environment(read_env_file(self.home.env_file)).values

    def plan(self) -> None:
        paths = {character_path(self.home, each.id) for each in self.haul.newcomers}
        if len({suffix(each.id) for each in self.haul.newcomers}) < len(self.haul.newcomers):
            raise GreenroomError(f"{self.source}: two characters have the same id. Import each file with --id.")
        others = [path for path in character_files(self.home) if path not in paths]
        if any(path.parent != self.home.characters for path in others):
            raise GreenroomError(f"{self.home.path} is another program's folder. Import into a new one, with --home.")
        taken = {suffix(name) for name in load_cast_files(others, self.home, self.catalogue).characters}
        personal = character_keys(self.catalogue)
        for newcomer in self.haul.newcomers:
            if not is_character_file(name := character_path(self.home, newcomer.id).name):
                raise GreenroomError(f"a file called {name} would not be loaded. Choose an id with --id.")
            if suffix(newcomer.id) in taken:
                raise self._id_is_taken(newcomer)
            self.files[newcomer.id] = files_of(newcomer, self.home, self.scrubber)
            self.keys[newcomer.id] = keys_of(self.haul, newcomer, self._present, personal, has_company=bool(others))
            self._check(newcomer)

    def _id_is_taken(self, newcomer: Newcomer) -> GreenroomError:
        return GreenroomError(f"{self.home.path} has another character called {newcomer.id}. Choose an id with --id.")

    def _check(self, newcomer: Newcomer) -> None:
        """Loads the character as `run` will."""
        path = character_path(self.home, newcomer.id)
        environment = Environment(dict(self.keys[newcomer.id].values()) | self._present)
        try:
            self.catalogue.try_out(path.name, self.files[newcomer.id][path], environment, called=newcomer.id)
        except GreenroomError as error:
            raise GreenroomError(f"{self.source}: {error}") from error
        if (tokens := estimate_tokens(newcomer.persona)) > _LONG_PERSONA:
            self.haul.notices.append(
                f"{newcomer.id}'s persona adds about {tokens:,} tokens to every model call. "
                "Facts are cheaper in a file under `notes.files`."
            )

    def furnish(self, tx: Tx, work: Furnishing) -> None:
        for newcomer in self.haul.newcomers:
            marks, files = Marks(tx, newcomer.id), self.files[newcomer.id]
            path = character_path(self.home, newcomer.id)
            is_first = marks.claim("source", str(self.source))
            if path.exists() and path.read_text(encoding="utf-8", errors="replace") != files[path]:
                if is_first:
                    raise self._id_is_taken(newcomer)
                self.haul.notices.append(f"{path} differs from its source, and was left as it is.")
            elif not path.exists():
                self.written += [each for each in files if not each.exists()]
            for key, (name, value) in self.keys[newcomer.id].items():
                if marks.claim("key", key) and name not in self._present:
                    self.saved[name] = value
                elif self._present.get(name, value) != value:
                    self.haul.notices.append(f"{name.removesuffix(f'_{suffix(newcomer.id)}')} keeps its value here.")
            for each in (each for each in files if each in self.written):
                work.add_file(each, files[each])
        if self.written and not (ignore_file := self.home.path / ".gitignore").exists():
            work.add_file(ignore_file, "".join(f"{pattern}\n" for pattern in KEPT_OUT_OF_GIT))
        if self.saved:
            work.add_keys(self.saved)


def move_in(home: Home, source: Path, now: float, character_id: str | None = None) -> Report:
    catalogue, source = installed_catalogue(), source.expanduser().resolve()
    haul = read_source(source, catalogue)
    stays = source == home.path.resolve() and predecessor_in(source) is not None
    if character_id and stays:
        raise GreenroomError("--id needs a home of its own. Name one with --home.")
    if character_id:
        _renamed(haul, character_id)
    move, added = _Move(home, source, haul, catalogue), Counter[str]()
    if stays:
        haul.notices.append("The source is the home, so its personas and .env are used where they lie.")
    else:
        move.plan()
        if bring_database(Home(source), home, is_renamed=bool(character_id)):
            haul.notices.append("Greenroom has run in the source, so its database came too. Never run it there again.")
    with closing(open_database(home)) as database, furnishing(home) as work, database.writing() as tx:
        if not stays:
            move.furnish(tx, work)
        for newcomer in haul.newcomers:
            if newcomer.history:
                added += store_history(tx, newcomer.id, newcomer.history, now, move.scrubber.clean)
            if held := held_notes(tx, newcomer.id):
                haul.notices.append(how_to_release(newcomer.id, len(held)))
    if move.scrubber.found:
        haul.notices.append("Text that looked like a key was replaced by [secret]. Put any that is needed in .env.")
    inventory, clean = haul.inventory, move.scrubber.clean
    return Report(
        source=str(source),
        kind=haul.kind,
        characters=[each.id for each in haul.newcomers],
        added=+Counter({"files": len(move.written), "keys": len(move.saved)}) + added,
        files=[str(path) for path in move.written],
        keys=[*move.saved],
        mapped=[Mapped(what=move.scrubber.known(what), to=to) for what, to in inventory.mapped.items()],
        dropped=[Dropped(what=move.scrubber.known(what), why=why) for what, why in inventory.dropped.items()],
        notices=clean([*dict.fromkeys(haul.notices)]),
    )
