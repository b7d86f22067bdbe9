"""The files and keys that an import adds to a home. Nothing that is there is overwritten."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from greenroom.character.home import Home
from greenroom.compat.importing.contents import ImportedCharacter
from greenroom.compat.importing.scrubbing import Scrubber
from greenroom.core.errors import GreenroomError


def character_path(home: Home, character_id: str) -> Path:
    return home.characters / f"{character_id}.md"


def files_of(character: ImportedCharacter, home: Home, scrubber: Scrubber) -> dict[Path, str]:
    """The texts of a character's files. Its own comes last, so that it never appears before what it needs."""
    settings, files = scrubber.clean(character.settings), {}
    if character.notes.strip():
        settings["notes"] = {"files": [name := f"notes/{character.id}.md"]}
        files[home.characters / name] = f"{scrubber.clean(character.notes).strip()}\n"
    if character.original:
        original = json.dumps(scrubber.clean(character.original), indent=2, ensure_ascii=False)
        files[home.characters / "originals" / f"{character.id}.json"] = f"{original}\n"
    front_matter = yaml.safe_dump({**settings, "approval": "manual"}, allow_unicode=True, sort_keys=False, width=10**6)
    text = f"---\n{front_matter}---\n{scrubber.clean(character.persona)}\n"
    return files | {character_path(home, character.id): text}


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for missing in (each for each in (*reversed(folder.parents), folder) if not each.exists()):
        missing.mkdir()
        undo.callback(missing.rmdir)


class StagedChanges:
    def __init__(self, home: Home, undo: ExitStack) -> None:
        self._home = home
        self._undo = undo
        self.staged: dict[Path, Path] = {}

    def add_file(self, path: Path, text: str) -> None:
        _make_folder(path.parent, self._undo)
        staged = path.with_name(f".{path.name}.part")
        self._undo.callback(staged.unlink, missing_ok=True)
        staged.write_text(text, encoding="utf-8")
        self.staged[staged] = path

    def add_keys(self, keys: Mapping[str, str]) -> None:
        env_file = self._home.env_file
        if env_file.exists():
            self._undo.callback(env_file.write_bytes, env_file.read_bytes())
        else:
            self._undo.callback(env_file.unlink, missing_ok=True)
        self._home.save_secrets(keys)


@contextmanager
def staged_changes(home: Home) -> Iterator[StagedChanges]:
    """Collects changes to a home. The files get their names when the block ends, and a failure undoes all."""
    try:
        with ExitStack() as undo:
            yield (work := StagedChanges(home, undo))
            undo.pop_all()
        for staged, path in work.staged.items():
            staged.replace(path)
    except OSError as error:
        raise GreenroomError(f"{error.filename or home.path} cannot be written: {error.strerror}") from error
