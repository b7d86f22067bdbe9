"""The process environment over a home's `.env`."""

import io
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from greenroom.core.errors import GreenroomError
from greenroom.core.text_files import read_text

_PLACEHOLDER = re.compile(
    r"""your[_-][\w-]+(?:@[\w.-]+)? | your\ ?agent\ ?(?:name|description) | https?://(?:www\.)?yourdomain\.com(?:/.*)?
    | <[\w\ -]+> | (?:change|replace)[_-]?me | (?:[a-z]+[-_]){0,2}(?:x{3,}|\.{3})""",
    re.VERBOSE | re.IGNORECASE,
)


def is_placeholder(value: str) -> bool:
    """Whether a value is still that of an example file, such as `your_api_key_here`."""
    return bool(_PLACEHOLDER.fullmatch(value.strip()))


def suffix(character_id: str) -> str:
    return re.sub(r"\W", "_", character_id).upper()


def read_env_file(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    values = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        if binding.error:
            # The parser counts from the blank lines before the faulty one.
            text = binding.original.string
            line = binding.original.line + text.count("\n", 0, len(text) - len(text.lstrip()))
            raise GreenroomError(f"{path}, line {line}: expected NAME=value, with any quote closed")
        if binding.key and binding.value:
            values[binding.key] = binding.value
    return values


class Environment:
    def __init__(self, values: Mapping[str, str], folder: Path | None = None, written: Collection[str] = ()) -> None:
        self.placeholders = [key for key, value in values.items() if is_placeholder(value)]
        """These count as unset."""
        self.values = {key: value.strip() for key, value in values.items() if value.strip()}
        for key in self.placeholders:
            del self.values[key]
        self.folder = folder
        """Where the paths among the values start from."""
        self.written = tuple(written)
        """The keys that stand in the file itself."""

    @classmethod
    def read(cls, env_file: Path) -> "Environment":
        written = read_env_file(env_file)
        return cls(written | {key: value for key, value in os.environ.items() if value}, env_file.parent, written)

    def find(self, *keys: str, character_id: str | None = None) -> str | None:
        """The first of the keys that is set, trying the character's own before the shared ones."""
        own = [f"{key}_{suffix(character_id)}" for key in keys] if character_id else []
        return next((key for key in (*own, *keys) if key in self.values), None)

    def get(self, *keys: str, character_id: str | None = None) -> str | None:
        key = self.find(*keys, character_id=character_id)
        return self.values[key] if key else None
