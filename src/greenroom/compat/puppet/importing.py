"""Imports a Puppet Engine persona."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from greenroom.app.installed import installed_catalogue
from greenroom.character.environment import suffix
from greenroom.character.model import CharacterSettings
from greenroom.character.validation import validate
from greenroom.compat.folders import as_id
from greenroom.compat.importing.contents import NOT_VOICE, VOICE, ImportedCharacter, SourceContents
from greenroom.compat.loose import as_text, snake_case
from greenroom.compat.puppet.translation import from_fields, is_id
from greenroom.core.errors import GreenroomError

_OWN_FIELDS = {
    "style_guide",
    "initial_memory",
    "custom_system_prompt",
    "rotating_system_prompts",
    "twitter_credentials",
}
_SECRET_FIELDS = {"twitter_credentials": ".env", "solana_integration": "the character's settings, and .env"}


def is_puppet(fields: Mapping[str, Any]) -> bool:
    has_blocks = any(isinstance(fields.get(name), Mapping) for name in ("personality", "behavior"))
    return not _OWN_FIELDS.isdisjoint(map(snake_case, fields)) or (has_blocks and "first_mes" not in fields)


def read_puppet_persona(fields: Mapping[str, Any], path: Path, contents: SourceContents) -> ImportedCharacter:
    sections, given_id = installed_catalogue().sections, fields.get("id")
    character_id = str(given_id) if is_id(given_id) else as_id(as_text(given_id) or path.stem)
    beyond_voice = (fields.keys() & {*CharacterSettings.model_fields, *sections}) - {*VOICE}
    voice = {name: value for name, value in fields.items() if name not in beyond_voice}
    translation = from_fields(voice | {"id": character_id}, VOICE)
    raw, notices = translation.character, [*translation.character.notices]
    if not is_id(given_id):
        notices.append(f"it has no usable `id`, so its id is {character_id}.")
    settings = dict(raw.settings)
    if trading := settings.pop("solana", None):
        try:
            if "solana" in sections:
                validate(sections["solana"], trading, "trading")
        except GreenroomError as error:
            notices.append(f"trading is off, since no limit is guessed at. {' '.join(str(error).splitlines())}")
            trading = {**trading, "enabled": False}
        # A node's address often holds a key, and is among the keys already.
        settings["solana"] = {name: value for name, value in trading.items() if name != "rpc_url"}
    for name in fields:
        if name in beyond_voice:
            contents.dropped[f"{path.name}: {name}"] = NOT_VOICE
        elif name not in translation.unread:
            contents.mapped[f"{path.name}: {name}"] = _SECRET_FIELDS.get(name, "the character file")
    contents.dropped |= {f"{path.name}: {name}": "it has no effect here" for name in translation.unread}
    said = {f"`{name}` has no effect." for name in translation.unread}
    contents.notices += [f"{path.name}: {notice}" for notice in notices if notice not in said]
    contents.secrets |= {f"{name}_{suffix(raw.id)}": value for name, value in raw.secrets.items()}
    return ImportedCharacter(raw.id, raw.persona, settings, keys=raw.secrets, written=fields, file=path.name)
