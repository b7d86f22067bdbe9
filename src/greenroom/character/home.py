"""The folder that holds `.env`, `characters/` and `data/`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dotenv import set_key

from greenroom.character.environment import Environment

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
KEPT_OUT_OF_GIT = (".env", "data/")


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def env_file(self) -> Path:
        return self.path / ".env"

    @property
    def characters(self) -> Path:
        return self.path / "characters"

    @property
    def storylines(self) -> Path:
        return self.path / "storylines"

    @property
    def data(self) -> Path:
        return self.path / "data"

    @cached_property
    def environment(self) -> Environment:
        return Environment.read(self.env_file)

    def save_secrets(self, secrets: Mapping[str, str]) -> None:
        """Adds to `.env`, which only the owner can read, and flushes it to the disk."""
        self.env_file.touch(mode=PRIVATE_FILE)
        self.env_file.chmod(PRIVATE_FILE)
        for key, value in secrets.items():
            set_key(self.env_file.resolve(), key, value, quote_mode="auto")
        with self.env_file.open("ab") as file:
            os.fsync(file.fileno())
