"""What other programs' keys and files can add to a home. They register in the entry-point group `greenroom.compat`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from greenroom.character.environment import Environment
from greenroom.character.unvalidated import RawCharacter

if TYPE_CHECKING:
    from greenroom.core.settings import Settings


@dataclass(frozen=True)
class Implied:
    """A value for a setting that follows from a `.env` key, which an error then names."""

    setting: str
    value: Any
    key: str


class ForeignKeys(Protocol):
    """A setting is named by its dotted path, which begins with its class's name if no character file holds it."""

    ALIASES: Mapping[str, Sequence[str]]
    """Further keys for a setting, tried after its own."""
    REPLACEMENTS: Mapping[str, str]
    """Keys with no effect, and what to do instead."""
    FOLDER_KEYS: Collection[str]
    PREFIX: str
    """Often left off a key, or added to one, by mistake."""
    Switches: "type[Settings]"
    """The keys from which settings are implied."""

    def implied_settings(self, environment: Environment, character_id: str) -> Sequence[Implied]: ...


class ForeignCharacters(Protocol):
    def personas(self, environment: Environment) -> list[Path]:
        """The character files of the program whose folder serves as the home."""

    def why_no_persona(self, environment: Environment) -> str | None: ...

    def plain_json(self, text: str) -> str:
        """A JSON character's text with spaces for its comments, so that everything keeps its place."""

    def read(self, path: Path, environment: Environment, known: Collection[str]) -> RawCharacter:
        """Reads a character file of any format, with other programs' fields turned into the `known` settings."""


@cache
def registered(name: str) -> Any:
    from importlib.metadata import distribution

    return distribution("greenroom").entry_points.select(group="greenroom.compat")[name].load()


def foreign_keys() -> ForeignKeys:
    return cast(ForeignKeys, registered("keys"))


def foreign_characters() -> ForeignCharacters:
    return cast(ForeignCharacters, registered("characters"))
