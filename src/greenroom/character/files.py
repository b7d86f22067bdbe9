"""Finds and loads character files."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from greenroom.character.compatibility import Implied, foreign_characters, foreign_keys
from greenroom.character.environment import Environment
from greenroom.character.home import Home
from greenroom.character.model import Character, CharacterSettings
from greenroom.character.validation import Problems, validate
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
    """The home's character files. A predecessor's personas serve until it has some of its own."""
    return files_in(home.characters) or foreign_characters().personas(home.environment)


def load_character(path: Path, environment: Environment, sections: Mapping[str, type[Section]]) -> Character:
    raw = foreign_characters().read(path, environment, [*CharacterSettings.model_fields, *sections])
    problems, implied = Problems(), list[Implied]()
    if not raw.persona:
        problems.append(f"{path}: the persona is empty. Describe the character below the front matter.")
    own = {key: value for key, value in raw.settings.items() if key not in sections}
    with problems.gathered():
        implied += foreign_keys().implied_settings(environment, raw.id)
    check = partial(validate, where=path, environment=environment, character_id=raw.id, implied=implied)
    with problems.gathered():
        settings = check(CharacterSettings, own, siblings=sections)
    validated = {}
    for name, model in sections.items():
        written = raw.settings.get(name)
        if isinstance(written, bool):
            written = {"enabled": written}
        elif isinstance(written, Mapping):
            written = {"enabled": True, **written}
        with problems.gathered():
            validated[name] = check(model, written or {}, prefix=f"{name}.")
    problems.raise_any()
    named = frozenset(sections.keys() & raw.settings.keys())
    return Character(raw.id, path, raw.persona, settings, validated, named, raw.secrets, raw.notices)
