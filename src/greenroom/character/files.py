"""Finds and loads character files."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from greenroom.character.environment import Environment
from greenroom.character.home import Home
from greenroom.character.markdown import read_markdown
from greenroom.character.model import Character, CharacterSettings
from greenroom.character.sheet import Sheet
from greenroom.character.validation import validate
from greenroom.compat.folders import predecessor_of
from greenroom.compat.puppet.translation import read_puppet, translated
from greenroom.compat.switches import implied_settings
from greenroom.core.errors import GreenroomError
from greenroom.core.settings import Section

BUNDLED = Path(__file__).parent.parent / "bundled"
DEFAULT_CHARACTER = "wren"
ENDINGS = (".md", ".json")


def is_character_file(name: str) -> bool:
    stem, dot, ending = name.rpartition(".")
    return f"{dot}{ending}".lower() in ENDINGS and name[0] not in ".~#_" and stem.upper() != "README"


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if is_character_file(path.name))


def character_files(home: Home) -> list[Path]:
    """A predecessor's personas serve until the home has characters of its own."""
    if own := files_in(home.characters):
        return own
    return predecessor.personas if (predecessor := predecessor_of(home.environment)) else []


def _read_sheet(path: Path, environment: Environment, sections: Mapping[str, type[Section]]) -> Sheet:
    if path.suffix.lower() == ".json":
        return read_puppet(path, [*CharacterSettings.model_fields, *sections])
    is_own = not environment.folder or path.parent in (Home(environment.folder).characters, BUNDLED)
    predecessor = None if is_own else predecessor_of(environment)
    sheet = read_markdown(path)
    return predecessor.dressed(sheet) if predecessor and predecessor.persona == path else sheet


def load_character(path: Path, environment: Environment, sections: Mapping[str, type[Section]]) -> Character:
    sheet = translated(_read_sheet(path, environment, sections), path)
    if not sheet.persona:
        raise GreenroomError(f"{path}: the persona is empty. Describe the character below the front matter.")
    own = {key: value for key, value in sheet.settings.items() if key not in sections}
    implied = implied_settings(environment, sheet.id)
    check = partial(validate, where=path, environment=environment, character_id=sheet.id)
    settings = check(CharacterSettings, own, siblings=sections, implied=implied.get("", ()))
    validated = {}
    for name, model in sections.items():
        raw = sheet.settings.get(name)
        if isinstance(raw, bool):
            raw = {"enabled": raw}
        elif isinstance(raw, Mapping):
            raw = {"enabled": True, **raw}
        validated[name] = check(model, raw or {}, prefix=(name,), implied=implied.get(name, ()))
    named = frozenset(sections.keys() & sheet.settings.keys())
    return Character(sheet.id, path, sheet.persona, settings, validated, named, sheet.secrets, sheet.notices)
