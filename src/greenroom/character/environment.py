"""The process environment over a home's `.env`."""

import io
import os
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path

from dotenv.parser import parse_stream

from greenroom.core.errors import GreenroomError
from greenroom.core.patterns import lazy_pattern
from greenroom.core.text_files import read_text, uncurled

_PLACEHOLDER = lazy_pattern(
    r"""(?:[a-z0-9]{1,12}[-_]){0,3}(?:your[_.-][\w.-]+(?:@[\w.-]+)? | x{3}[x_-]* | \.{3} | … | \*{3,})
    | <[^<>@]+> | \[(?:your|insert|enter)[^\]]*\] | \{\{?[\w\ ]+\}\}?
    | (?:change|replace|fill)[\ _-]?(?:me|this|in) | (?:replace|insert|paste)[\ _-](?:with|your)[\ _-].*
    | todo | placeholder
    | [\w\ -]*(?:key|token|secret|password|name|description|url|email|address|id)[\ _-](?:goes[\ _-])?here
    | (?:true|false|yes|no|on|off|0|1)\ ?(?:/|\||\ or\ )\ ?(?:true|false|yes|no|on|off|0|1)
    | your[\w\ '’]{0,24}(?:name|description) | (?:you|recipient)@example\.com
    | agent_specific_\w+ | (?:[a-z]:)?[/\\]?(?:\w+[/\\])?path[/\\]to[/\\].*""",
    re.VERBOSE | re.IGNORECASE,
)
_INSTRUCTION = lazy_pattern(
    r"(?:(?:enter|put|add) )?(?:your .*|your(?:api)?(?:key|token|secret|password|email|user(?:name)?)(?:@.*)?)",
    re.IGNORECASE,
)
_PROSE_KEY = lazy_pattern(r"AGENT_NAME|APP_NAME|DESCRIPTION|KEYWORDS|QUERIES")
"""Keys whose real value may well begin with "Your"."""
_HOST = lazy_pattern(r"(?:\w+://)?(?:[^/@\s]*@)?([^/@\s]+)(?:/\S*)?")
_MADE_UP_LABEL = lazy_pattern(
    r"your[_-][\w-]+|(?:your|my-?(?=domain))(?:domain|(?:web)?site|server|host|blog|provider|company|instance|ip)|<[\w-]+>",
    re.IGNORECASE,
)
_MADE_UP_NUMBERS = lazy_pattern(r"(?:(?:\d+|x+)\.){3}x+(?::\d+)?", re.IGNORECASE)
_LONGEST_PLACEHOLDER = 200
_DECORATION = ("```", "---", "===")


def _says_what_goes_here(value: str, key: str) -> bool:
    """Such as `the agent's imap server`, under a key that ends in SERVER."""
    return bool(re.fullmatch(r"[A-Za-z'’]+(?: [A-Za-z'’]+)+", value)) and key.endswith(f"_{value.split()[-1].upper()}")


def is_placeholder(value: str, key: str = "") -> bool:
    """Whether a value is still that of an example file, such as `your_api_key_here`."""
    if len(value := value.strip()) > _LONGEST_PLACEHOLDER:
        return False
    host = found[1] if (found := _HOST.fullmatch(value)) else ""
    return bool(
        _PLACEHOLDER.fullmatch(value)
        or ((_INSTRUCTION.fullmatch(value) or _says_what_goes_here(value, key)) and not _PROSE_KEY.search(key))
        or any(map(_MADE_UP_LABEL.fullmatch, re.split("[.:]", host)))
        or _MADE_UP_NUMBERS.fullmatch(host)
    )


@lru_cache(maxsize=4096)
def suffix(character_id: str) -> str:
    return re.sub(r"\W", "_", character_id).upper()


def read_env_file(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    values, faults = {}, []
    for binding in parse_stream(io.StringIO(read_text(path))):
        text = binding.original.string
        if binding.error and not text.lstrip().startswith(_DECORATION):
            # The parser counts from the blank lines before the faulty one.
            line = binding.original.line + text.count("\n", 0, len(text) - len(text.lstrip()))
            faults.append(str(line))
        elif binding.key and binding.value:
            values[binding.key] = uncurled(binding.value)
    if faults:
        raise GreenroomError(f"{path}, line {', line '.join(faults[:30])}: expected NAME=value, with any quote closed")
    return values


class Environment:
    def __init__(self, values: Mapping[str, str], folder: Path | None = None, written: Collection[str] = ()) -> None:
        self.placeholders = [key for key, value in values.items() if is_placeholder(value, key)]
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
