"""Tells what kind of thing a path is, and reads it."""

from pathlib import Path

from greenroom.character.environment import Environment, read_env_file
from greenroom.compat.cards import reading as cards
from greenroom.compat.cards.png import card_in_png
from greenroom.compat.eliza import reading as eliza
from greenroom.compat.folders import Folder, Predecessor, Program, recognise
from greenroom.compat.history.reading import read_json
from greenroom.compat.importing.contents import ImportedCharacter, SourceContents
from greenroom.compat.importing.predecessor import read_persona, read_predecessor, read_puppet_file
from greenroom.compat.openclaw import reading as openclaw
from greenroom.compat.paths import is_within, locate
from greenroom.core.errors import GreenroomError
from greenroom.loop.catalogue import Catalogue

_EXPECTED = (
    f"Give the folder of {', '.join(Program)} or OpenClaw; a JSON character of elizaOS or Puppet Engine; "
    "a Character Card, as JSON or PNG; or a persona in Markdown."
)
_COLLECTION_FOLDERS = (".", "characters")


def predecessor_in(path: Path) -> Predecessor | None:
    """The program whose folder this is, going by its own `.env` and not the environment of this process."""
    env_file = locate(path, ".env", confined=True) if path.is_dir() else None
    values = read_env_file(env_file) if env_file else {}
    return recognise(Folder(path, Environment(values, written=values), confined=True)) if path.is_dir() else None


def _read_file(path: Path, contents: SourceContents) -> tuple[str, ImportedCharacter]:
    ending = path.suffix.lower()
    if ending == ".png":
        return cards.KIND, cards.read_card(card_in_png(path), path, contents)
    if ending in (".md", ".markdown", ".txt"):
        return "Markdown persona", read_persona(path, contents)
    if ending == ".json" and isinstance(fields := read_json(path), dict):
        if cards.is_card(fields):
            return cards.KIND, cards.read_card(fields, path, contents)
        if eliza.is_eliza(fields):
            return eliza.KIND, eliza.read_eliza(fields, path, contents)
        if "id" in fields:
            return Program.PUPPET, read_puppet_file(path, contents)
    raise GreenroomError(f"{path}: not a character that can be imported. {_EXPECTED}")


def _read_collection(folder: Path, contents: SourceContents) -> None:
    """Reads a folder of character files, among which other JSON and other pictures may lie."""
    kinds = []
    for path in (path for subfolder in _COLLECTION_FOLDERS for path in sorted((folder / subfolder).glob("*"))):
        if path.suffix.lower() in (".json", ".png") and path.is_file() and is_within(folder, path):
            try:
                kind, character = _read_file(path, contents)
            except GreenroomError as error:
                contents.dropped[path.name] = str(error).removeprefix(str(path)).lstrip(":, ").partition(". ")[0]
            else:
                kinds.append(kind)
                contents.characters.append(character)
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
        contents.kind, character = _read_file(path, contents)
        contents.characters.append(character)
    if not contents.characters:
        faults = "".join(f"\n{name}: {why}" for name, why in contents.dropped.items())
        raise GreenroomError(f"{path}: there is no character in it. {_EXPECTED}{faults}")
    return contents
