"""The `mcp` section."""

import re
import shlex
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic_core import to_jsonable_python

from greenroom.core.http import is_loopback, is_private
from greenroom.core.settings import Section, Settings, Words

KEY = re.compile(r"\$\{(\w+)\}")
_SECRET_NAME = re.compile(r"(?:^|[_-])(?:KEY|APIKEY|SECRET|TOKEN|PASSWORD|AUTHORIZATION)$", re.IGNORECASE)


def _names(named: Mapping[str, Any]) -> Mapping[str, Any]:
    for name in (name for name in named if not re.fullmatch(r"[\w./-]{1,128}", name, re.ASCII)):
        raise ValueError(f"`{name}` cannot be a name. Use letters, digits, _ and -")
    return named


def _without_secrets(values: Mapping[str, str]) -> Mapping[str, str]:
    for name in (name for name, value in values.items() if _SECRET_NAME.search(name) and not KEY.search(value)):
        key = name.upper().replace("-", "_") if name.lower() != "authorization" else "MY_SERVER_TOKEN"
        raise ValueError(f"`{name}` holds a secret. Put it in .env as {key}, and write ${{{key}}} in its place")
    return values


def _as_texts(values: Any) -> Any:
    """YAML reads a bare `true` as a switch, and a program wants the word."""
    if not isinstance(values, Mapping):
        return values
    return {name: str(value).lower() if isinstance(value, bool) else value for name, value in values.items()}


def _words(line: Any) -> Any:
    """Splits as a shell would, except that a backslash stays, as Windows needs."""
    return shlex.split(line.replace("\\", "\\\\")) if isinstance(line, str) else line


def _address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise ValueError("expected an address such as https://example.org/mcp, without a user name")
    if parts.scheme == "http" and not (is_loopback(parts.hostname) or is_private(parts.hostname)):
        raise ValueError("a server beyond your own network needs https")
    return url


Values = Annotated[Mapping[str, str], BeforeValidator(_as_texts), AfterValidator(_without_secrets)]


class ListedTool(Settings):
    description: str = Field(min_length=1, max_length=200)
    """One line on what it tells, and on the form of its query. The model never sees the server's own."""
    tool: str | None = None
    """The server's name for it, where one tool is listed several times. Defaults to the entry's name."""
    arguments: Annotated[Mapping[str, Any], AfterValidator(to_jsonable_python)] = {}
    """Sent as they are with every call."""
    query: str | None = None
    """The one argument that the model fills in. Without it, the model fills in none."""
    choices: Words = ()
    """The only values that the query may have."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_line(cls, value: Any) -> Any:
        return {"description": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _query_is_free(self) -> Self:
        if self.query in self.arguments:
            raise ValueError(f"`{self.query}` is both the query and a fixed argument")
        if self.choices and not self.query:
            raise ValueError("`choices` needs `query`, to name the argument that they are for")
        return self


class Server(Settings):
    command: str | None = None
    """The program to start, in the home's folder. No shell is used."""
    args: Annotated[tuple[str, ...], BeforeValidator(_words)] = ()
    """Its arguments."""
    env: Values = {}
    """Its variables, beside the few that any program needs. `${NAME}` stands for a key in `.env`."""
    url: Annotated[str, AfterValidator(_address)] | None = None
    """In place of `command`: the address of a server that speaks Streamable HTTP."""
    headers: Values = {}
    """Sent to `url`. `${NAME}` stands for a key in `.env`."""
    timeout_seconds: float = Field(default=20, gt=0, le=300)
    """How long a look-up may take, the server's start included."""
    tools: Annotated[Mapping[str, ListedTool], AfterValidator(_names)] = {}
    """The only tools that are ever called."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        if (self.url and (self.args or self.env)) or (self.command and self.headers):
            raise ValueError("`args` and `env` go with `command`, and `headers` with `url`")
        if not self.tools:
            raise ValueError("list under `tools` each tool that may be called, with a line of description")
        return self

    @property
    def env_keys(self) -> Collection[str]:
        return {key for text in (*self.args, *self.env.values(), *self.headers.values()) for key in KEY.findall(text)}


class McpSettings(Section):
    enabled: bool = False
    """It is on when the character names this section."""
    servers: Annotated[Mapping[str, Server], AfterValidator(_names)] = {}
    """The servers in which it may look facts up, each under a name of your choice."""

    @property
    def env_keys(self) -> Collection[str]:
        return {key for server in self.servers.values() for key in server.env_keys}
