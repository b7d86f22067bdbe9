"""Loads a character file."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from greenroom.character.compatibility import Implied, foreign_characters, foreign_keys
from greenroom.character.environment import Environment
from greenroom.character.model import Character, CharacterSettings
from greenroom.character.validation import Problems, validate
from greenroom.core.settings import Section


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
