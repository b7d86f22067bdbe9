"""Adds a character from a persona in Puppet Engine's form.

The caller chooses who it is, and not what it may do: approval, budgets, links, addresses, mail and wallets stay
with whoever can edit the home's files.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from greenroom.app.opening import OpenHome
from greenroom.app.workshop.creating import check_room_for
from greenroom.character.environment import suffix
from greenroom.character.files import is_character_file
from greenroom.character.model import CharacterSettings
from greenroom.compat.puppet.translation import from_fields
from greenroom.core.errors import GreenroomError
from greenroom.core.whole_files import create_whole
from greenroom.outbox.approval import NotPossibleNow

PERSONA_FIELDS = """id name description interests angles custom_system_prompt rotating_system_prompts personality
style_guide initial_memory behavior background quirks timezone""".split()
_PROVIDERS = ("openai", "grok")
_SECRET_FIELD = re.compile(r'"\w*(?:api_?key|private_?key|secret|access_?token|bearer_?token|password)": "[^"]', re.I)


@dataclass(frozen=True)
class AddedCharacter:
    id: str
    file: str
    left_out: list[str]
    """Fields that only the file's owner can set."""
    notices: list[str]


def add_character(open_home: OpenHome, persona: Mapping[str, Any]) -> AddedCharacter:
    home, runtime, character_id = open_home.home, open_home.runtime, str(persona.get("id", ""))
    catalogue, path = runtime.surroundings.catalogue, home.characters / f"{character_id}.json"
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", character_id) or not is_character_file(path.name):
        raise GreenroomError("id: use up to 64 letters, digits, hyphens and underscores.")
    given = json.dumps(persona, ensure_ascii=False)
    if _SECRET_FIELD.search(given) or runtime.redactor.finds(given):
        example = f"TWITTER_API_KEY_{suffix(character_id)}"
        raise GreenroomError(f"the persona holds a secret. Leave it out, and put it in .env, such as {example}.")
    check_room_for(open_home, character_id)
    allowed = [*PERSONA_FIELDS, *(["llm_provider"] if persona.get("llm_provider") in _PROVIDERS else [])]
    kept = {name: value for name, value in persona.items() if name in allowed}
    if faults := from_fields(kept, CharacterSettings.model_fields).faults:
        raise GreenroomError("\n".join(faults))
    # It would otherwise inherit the home's mailbox, blog and wallet along with their keys.
    withheld = {each.name: False for each in catalogue.integrations if not each.network}
    text = json.dumps(runtime.journal.clean(kept) | withheld | {"approval": "manual"}, indent=2, ensure_ascii=False)
    text = text.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair, and a file cannot
    character = catalogue.try_out(path.name, text, home.environment, called="the persona")
    try:
        if not create_whole(path, f"{text}\n".encode(), private=True):
            raise NotPossibleNow(f"there is already a character with an id like {character_id}.")
    except OSError as error:
        raise NotPossibleNow(f"{path.name} cannot be written: {error.strerror}.") from error
    return AddedCharacter(character.id, f"characters/{path.name}", sorted(persona.keys() - kept), [*character.notices])
