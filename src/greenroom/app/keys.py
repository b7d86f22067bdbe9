"""Every `.env` key that has an effect."""

from collections.abc import Iterable

from pydantic import BaseModel

from greenroom.app.access import ControlRoomSettings
from greenroom.app.running.run_settings import RunSettings
from greenroom.character.compatibility import foreign_keys
from greenroom.character.model import CharacterSettings
from greenroom.character.validation import env_table, home_prefix
from greenroom.core.proxies import NETWORK_KEYS
from greenroom.drivers.temporal_settings import WorkerSettings
from greenroom.drivers.units import DriverSettings
from greenroom.loop.catalogue import Catalogue
from greenroom.models.providers import PROVIDERS, PROXY_KEY, ModelSettings, ProviderChoice

HOME_WIDE = (RunSettings, ControlRoomSettings, ModelSettings, DriverSettings, WorkerSettings)
# No setting declares these: they are secrets, or are read before any setting is.
_OF_THE_HOME = (
    "OLLAMA_PROXY_HOST",
    "DATABASE_URL",
    "GREENROOM_DATABASE_URL",
    "GREENROOM_DATABASE_SCHEMA",
    "TEMPORAL_API_KEY",
)


def _declared(models: Iterable[tuple[str, type[BaseModel]]]) -> set[str]:
    return {key for prefix, model in models for keys in env_table(model, prefix).values() for key in keys}


def character_keys(catalogue: Catalogue) -> set[str]:
    """Those that may end in a character's id."""
    return {
        *_declared([("", CharacterSettings), ("", ProviderChoice), ("", foreign_keys().Switches)]),
        *_declared((f"{name}.", section) for name, section in catalogue.sections.items()),
        *(key for provider in PROVIDERS.values() for key in provider.keys),
        *(key for integration in catalogue.integrations for key in (*integration.credentials, *integration.other_keys)),
        PROXY_KEY,
    }


def known_keys(catalogue: Catalogue) -> set[str]:
    home_wide = _declared((home_prefix(model), model) for model in HOME_WIDE)
    return {*character_keys(catalogue), *home_wide, *foreign_keys().FOLDER_KEYS, *NETWORK_KEYS, *_OF_THE_HOME}
