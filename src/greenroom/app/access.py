"""Where the control room listens, who may enter it, and where notifications go."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from greenroom.app.sign_ins import SignIns
from greenroom.character.environment import Environment
from greenroom.character.home import PRIVATE_FOLDER
from greenroom.character.validation import home_prefix, validate
from greenroom.core.errors import GreenroomError
from greenroom.core.settings import Env, Settings
from greenroom.core.text_files import read_text
from greenroom.core.whole_files import create_whole

TOKEN_FILE = "web-token"  # noqa: S105 - a file's name
_ADDRESS_FILE = "web-address"
_TOKEN = re.compile(r"[A-Za-z0-9_-]{24,200}")
_TOKEN_FORM = "24 to 200 letters, digits, hyphens and underscores"  # noqa: S105


def _origin(url: str) -> str:
    """An origin as a browser writes it, so that it can be compared with `Origin`."""
    parts = urlsplit(url.lower())
    has_more = parts.username or parts.path.strip("/") or parts.query or parts.fragment
    if parts.scheme not in ("http", "https") or not parts.hostname or has_more:
        raise ValueError("expected an address without a path, such as https://greenroom.example.org")
    is_usual_port = parts.port == (443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if is_usual_port else parts.netloc}"


def _strong(token: str) -> str:
    if not _TOKEN.fullmatch(token):
        raise ValueError(f"use {_TOKEN_FORM}")
    return token


def _addresses(value: Any) -> Any:
    """Splits a list of addresses, which may hold commas of their own."""
    return re.split(r"(?<![\s,])[\s,]++(?=\w+://)", value) if isinstance(value, str) else value


class ControlRoomSettings(Settings):
    enabled: Annotated[bool, Env("GREENROOM_WEB")] = True
    """Whether `run` and `rehearse` serve the page and the API."""
    host: Annotated[str, Env("GREENROOM_HOST")] = "127.0.0.1"
    """The address to listen on."""
    port: Annotated[int, Env("GREENROOM_PORT")] = Field(default=8420, ge=0, le=65535)
    """The port to listen on. 0 picks a free one."""
    public_url: Annotated[Annotated[str, AfterValidator(_origin)] | None, Env("GREENROOM_PUBLIC_URL")] = None
    """Where a phone reaches the page, as through a reverse proxy. Notifications link to it."""
    token: Annotated[Annotated[str, AfterValidator(_strong)] | None, Env("GREENROOM_TOKEN")] = None
    """The token that signs in. Defaults to a random one, kept in `data/web-token`."""
    notify: Annotated[tuple[str, ...], BeforeValidator(_addresses), Env("GREENROOM_NOTIFY")] = ()
    """Apprise addresses that hear of waiting drafts, and of whatever stops a character."""
    notify_minutes: Annotated[float, Env("GREENROOM_NOTIFY_MINUTES")] = Field(default=10, ge=1)
    """The shortest gap between two notifications. A first problem does not wait for it."""

    @classmethod
    def read(cls, environment: Environment, **options: object) -> "ControlRoomSettings":
        """Reads the settings. Options that are not None outrank `.env`."""
        return validate(cls, options, "the options", environment, prefix=home_prefix(cls))

    def local_url(self, port: int | None = None) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)  # noqa: S104 - only compared
        return f"http://{f'[{host}]' if ':' in host else host}:{port or self.port}"


def served_at(data: Path) -> str | None:
    """Where the home's page is being served. An option or a busy port makes that differ from what `.env` says."""
    try:
        return (data / _ADDRESS_FILE).read_text(encoding="utf-8")
    except OSError:
        return None


@contextmanager
def known_as_served(data: Path, url: str) -> Iterator[None]:
    """Tells other commands the page's address. The page does not depend on that."""
    path = data / _ADDRESS_FILE
    with suppress(OSError):
        path.unlink(missing_ok=True)
        create_whole(path, url.encode(), private=True)
    try:
        yield
    finally:
        if served_at(data) == url:
            with suppress(OSError):
                path.unlink()


def stored_token(data: Path, *, renew: bool = False) -> str:
    """The home's token. It is made on first use, and kept so that a sign-in outlasts a restart."""
    path = data / TOKEN_FILE
    try:
        data.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        if renew:
            path.unlink(missing_ok=True)
            SignIns(data).revoke_all()
        if not path.exists():
            create_whole(path, f"{secrets.token_urlsafe(32)}\n".encode(), private=True)
    except OSError as error:
        raise GreenroomError(f"{path} cannot be written: {error.strerror}. Set GREENROOM_TOKEN instead.") from error
    if not _TOKEN.fullmatch(token := read_text(path).strip()):
        raise GreenroomError(f"{path}: expected {_TOKEN_FORM}. `greenroom web --new-token` replaces it.")
    return token
