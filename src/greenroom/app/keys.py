"""Every `.env` key that has an effect, and what to tell the owner about the others."""

import difflib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from greenroom.app.access import ControlRoomSettings
from greenroom.app.running.run_settings import RunSettings
from greenroom.character.compatibility import foreign_keys
from greenroom.character.environment import Environment, suffix
from greenroom.character.model import CharacterSettings
from greenroom.character.validation import env_table, home_prefix
from greenroom.core.proxies import NETWORK_KEYS
from greenroom.drivers.temporal_settings import WorkerSettings
from greenroom.drivers.units import DriverSettings
from greenroom.loop.catalogue import Catalogue
from greenroom.models.embedding_choice import EmbeddingSettings
from greenroom.models.providers import PROVIDERS, PROXY_KEY, ModelSettings, ProviderChoice

HOME_WIDE = (RunSettings, ControlRoomSettings, ModelSettings, EmbeddingSettings, DriverSettings, WorkerSettings)
_CLOSE = 0.8
_OF_THE_HOME = "OLLAMA_PROXY_HOST DATABASE_URL GREENROOM_DATABASE_URL GREENROOM_DATABASE_SCHEMA TEMPORAL_API_KEY"
"""No setting declares these: they are secrets, or are read before any setting is."""


def _declared(models: Iterable[tuple[str, type[BaseModel]]]) -> set[str]:
    return {key for prefix, model in models for keys in env_table(model, prefix).values() for key in keys}


def character_keys(catalogue: Catalogue) -> set[str]:
    """The keys that may end in a character's id."""
    return {
        *_declared([("", CharacterSettings), ("", ProviderChoice), ("", foreign_keys().Switches)]),
        *_declared((f"{name}.", section) for name, section in catalogue.sections.items()),
        *(key for provider in PROVIDERS.values() for key in provider.keys),
        *(key for integration in catalogue.integrations for key in (*integration.credentials, *integration.other_keys)),
        PROXY_KEY,
    }


def known_keys(catalogue: Catalogue) -> set[str]:
    home_wide = _declared((home_prefix(model), model) for model in HOME_WIDE)
    return {*character_keys(catalogue), *home_wide, *foreign_keys().FOLDER_KEYS, *NETWORK_KEYS, *_OF_THE_HOME.split()}


@dataclass(frozen=True)
class Advice:
    key: str
    kind: Literal["placeholder", "replaced", "misspelt", "unknown"]
    message: str
    """Follows the key. It never holds the value."""

    def __str__(self) -> str:
        return f"{self.key} {self.message}"


def base_key(key: str, known_keys: Collection[str]) -> str | None:
    """The known key that this one is, with or without something like a character's id at its end."""
    return max((known for known in known_keys if f"{key}_".startswith(f"{known}_")), key=len, default=None)


def _advise(key: str, known_keys: Collection[str], endings: Collection[str]) -> Advice | None:
    replacements, prefix = foreign_keys().REPLACEMENTS, foreign_keys().PREFIX
    base = base_key(key, {*known_keys, *replacements})
    if base and (key == base or not endings or key.removeprefix(f"{base}_") in endings):
        return None if base in known_keys else Advice(key, "replaced", f"has no effect. {replacements[base]}")
    # Either the name or the id is taken to be right. Every pair of them would take seconds with a large cast.
    spellings = [
        *known_keys,
        *(f"{known}_{end}" for end in endings if key.upper().endswith(end) for known in known_keys),
    ]
    spellings += [f"{base}_{ending}" for ending in endings] if base in known_keys else []
    prefixed = [known for known in (prefix + key, key.removeprefix(prefix)) if known in known_keys]
    if close := prefixed or difflib.get_close_matches(key.upper(), spellings, n=1, cutoff=_CLOSE):
        return Advice(key, "misspelt", f"has no effect. Did you mean {close[0]}?")
    why = f"no character has the id {key.removeprefix(f'{base}_').lower()}" if base else "Greenroom has no such key"
    return Advice(key, "unknown", f"has no effect: {why}.")


def advice(environment: Environment, known_keys: Collection[str], character_ids: Collection[str] = ()) -> list[Advice]:
    """Advice on each key with no effect, in the file's order. Given the ids, it also checks the keys' endings."""
    endings, found = {*map(suffix, character_ids)}, []
    for key in environment.written:
        if objection := _advise(key, known_keys, endings):
            found.append(objection)
        elif key in environment.placeholders:
            found.append(Advice(key, "placeholder", "holds an example's value, so it counts as unset. Fill it in."))
    return found
