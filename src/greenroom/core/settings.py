"""Building blocks for the settings of a character and of its integrations."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Settings(BaseModel):
    """The docstring below a setting is its entry in the reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    def is_in_use(self, name: str) -> bool:
        """Whether a setting has any effect, given the others. A faulty value in one that has none is passed over."""
        return True


class Section(Settings):
    """The settings under one name in the front matter. `name: false` turns it off."""

    enabled: bool = True

    def is_in_use(self, name: str) -> bool:
        return self.enabled or name == "enabled"

    @property
    def env_keys(self) -> Collection[str]:
        """The `.env` keys that its values name."""
        return ()


@dataclass(frozen=True, init=False)
class Env:
    """In `Annotated[...]`: the `.env` keys that fill a setting which the front matter leaves out."""

    keys: tuple[str, ...]

    def __init__(self, *keys: str) -> None:
        object.__setattr__(self, "keys", keys)


class Leeway(Enum):
    """How a setting may be changed from the page. One that has none is changed only in its file."""

    ANY = auto()
    LESS = auto()
    """A smaller number, a switch turned off, or a list with nothing added."""
    MORE = auto()


def _split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in re.split("[,，、،]", value) if part.strip()]
    return value


Words = Annotated[tuple[str, ...], BeforeValidator(_split_commas)]
"""A list, which may also be typed as `a, b, c`."""

Chance = Annotated[float, Field(ge=0, le=1)]
