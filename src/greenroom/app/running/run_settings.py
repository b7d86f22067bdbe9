"""The `.env` keys that govern a whole run rather than one character."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from greenroom.character.environment import Environment
from greenroom.character.validation import from_environment
from greenroom.core.settings import Env, Settings

_OTHER_NAMES = {"WARN": "WARNING", "VERBOSE": "DEBUG", "SILLY": "DEBUG", "TRACE": "DEBUG", "FATAL": "CRITICAL"}
Level = Annotated[
    Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"] | None,
    BeforeValidator(lambda name: _OTHER_NAMES.get(name.upper(), name.upper())),
]


class RunSettings(Settings):
    dry_run: bool = False
    """Makes every run a dry run."""
    max_cycles: int = Field(default=0, ge=0)
    """`run` ends after this many sessions, each as with `--once`. With 0 it goes on."""
    level: Annotated[Level, Env("GREENROOM_LOG_LEVEL")] = None
    """The least that the log file records. Defaults to INFO."""
    stage: str = ""
    """`dev` makes DEBUG the default level."""

    @classmethod
    def read(cls, environment: Environment) -> "RunSettings":
        return from_environment(cls, environment)

    @property
    def log_level(self) -> str:
        return self.level or ("DEBUG" if self.stage.lower() == "dev" else "INFO")
