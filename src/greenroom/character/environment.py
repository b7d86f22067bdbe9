"""The process environment over a home's `.env`."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from greenroom.character.text_files import read_text
from greenroom.core.errors import GreenroomError


def suffix(character_id: str) -> str:
    return re.sub(r"\W", "_", character_id).upper()


def read_env_file(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    values = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        if binding.error:
            raise GreenroomError(f"{path}, line {binding.original.line}: expected NAME=value")
        if binding.key and binding.value:
            values[binding.key] = binding.value
    return values


class Environment:
    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = {key: value.strip() for key, value in values.items() if value.strip()}

    @classmethod
    def read(cls, env_file: Path) -> "Environment":
        return cls(read_env_file(env_file) | {key: value for key, value in os.environ.items() if value})

    def find(self, *keys: str, character_id: str | None = None) -> str | None:
        """The first of the keys that is set, trying the character's own before the shared ones."""
        own = [f"{key}_{suffix(character_id)}" for key in keys] if character_id else []
        return next((key for key in (*own, *keys) if key in self.values), None)

    def get(self, *keys: str, character_id: str | None = None) -> str | None:
        key = self.find(*keys, character_id=character_id)
        return self.values[key] if key else None
