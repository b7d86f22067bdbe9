"""Tells what kind of thing a path is, and reads it."""

from pathlib import Path

from greenroom.character.environment import Environment, read_env_file
from greenroom.compat.folders import Folder, Predecessor, recognise
from greenroom.compat.importing.contents import SourceContents
from greenroom.compat.importing.files import EXPECTED, NoCharacter, holds_json, read_file
from greenroom.compat.importing.predecessor import read_predecessor
from greenroom.compat.openclaw import reading as openclaw
from greenroom.compat.paths import is_within, locate
from greenroom.core.errors import GreenroomError
from greenroom.loop.catalogue import Catalogue

_COLLECTION_FOLDERS = (".", "characters", "agents")


def predecessor_in(path: Path) -> Predecessor | None:
    """The program whose folder this is, going by its own `.env` and not the environment of this process."""
    if not path.is_dir():
        return None
    env_file = locate(path, ".env", confined=True)
    values = read_env_file(env_file) if env_file else {}
    return recognise(Folder(path, Environment(values, written=values), confined=True))


def _read_collection(folder: Path, contents: SourceContents) -> None:
    """Reads a folder of character files, among which other JSON and other pictures may lie."""
    kinds = []
    for path in (path for subfolder in _COLLECTION_FOLDERS for path in sorted((folder / subfolder).glob("*"))):
        if path.name.startswith(".") or not (path.is_file() and is_within(folder, path)):
            continue
        try:
            if path.suffix.lower() in (".json", ".png") or (not path.suffix and holds_json(path)):
                kind, character = read_file(path, contents)
                kinds.append(kind)
                contents.characters.append(character)
        except NoCharacter:
            contents.dropped[path.name] = "not a character"
        except GreenroomError as error:
            contents.pass_over(path, error)
    contents.kind = ", ".join(dict.fromkeys(kinds))


def read_source(path: Path, catalogue: Catalogue) -> SourceContents:
    contents = SourceContents()
    if not (path.is_file() or path.is_dir()):
        raise GreenroomError(f"{path}: there is no such file or folder")
    folder = path.parent if path.name.casefold() in map(str.casefold, openclaw.FILES) else path
    if predecessor := predecessor_in(path):
        read_predecessor(predecessor, catalogue, contents)
    elif folder.is_dir() and openclaw.is_workspace(folder):
        contents.kind, contents.characters = openclaw.KIND, [openclaw.read_workspace(folder, contents)]
    elif path.is_dir():
        _read_collection(path, contents)
    else:
        contents.kind, character = read_file(path, contents)
        contents.characters.append(character)
    if not contents.characters:
        faults = "".join(f"\n{name}: {why}" for name, why in (contents.dropped | contents.failures).items())
        raise GreenroomError(f"{path}: there is no character in it. {EXPECTED}{faults}")
    return contents
