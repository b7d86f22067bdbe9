"""Finds and loads character files."""

from collections.abc import Mapping
from pathlib import Path

from greenroom.character.environment import Environment
from greenroom.character.home import Home
from greenroom.character.markdown import read_markdown
from greenroom.character.model import Character, CharacterSettings
from greenroom.character.puppet import read_puppet, translated
from greenroom.character.validation import validate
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
    return files_in(home.characters)


def load_character(path: Path, environment: Environment, sections: Mapping[str, type[Section]]) -> Character:
    is_json = path.suffix.lower() == ".json"
    sheet = read_puppet(path, [*CharacterSettings.model_fields, *sections]) if is_json else read_markdown(path)
    sheet = translated(sheet, path)
    if not sheet.persona:
        raise GreenroomError(f"{path}: the persona is empty. Describe the character below the front matter.")
    own = {key: value for key, value in sheet.settings.items() if key not in sections}
    settings = validate(
        CharacterSettings, own, where=path, environment=environment, character_id=sheet.id, siblings=sections
    )
    validated = {}
    for name, model in sections.items():
        raw = sheet.settings.get(name)
        if isinstance(raw, bool):
            raw = {"enabled": raw}
        elif isinstance(raw, Mapping):
            raw = {"enabled": True, **raw}
        validated[name] = validate(
            model, raw or {}, where=path, environment=environment, character_id=sheet.id, prefix=(name,)
        )
    named = frozenset(sections.keys() & sheet.settings.keys())
    return Character(sheet.id, path, sheet.persona, settings, validated, named, sheet.secrets, sheet.notices)
