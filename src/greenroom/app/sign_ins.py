"""Named sign-ins for colleagues who review drafts.

Each is a file that holds its token's digest. They are kept out of the database, so no restore revives a revoked one.
"""

import hmac
import re
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, ValidationError

from greenroom.core.clock import iso
from greenroom.core.errors import GreenroomError
from greenroom.core.whole_files import create_whole

MOST_SIGN_INS = 50
_NAME = re.compile(r"\w[\w .'’@-]{0,39}")
_RESERVED = ("owner", "the owner", "the rehearsal", "the reviewer")


class NoSuchSignIn(GreenroomError):
    pass


class SignIn(BaseModel):
    name: str
    created_at: float
    digest: str

    def as_json(self) -> dict[str, str]:
        return {"name": self.name, "created_at": iso(self.created_at)}


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def _tidied(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split())


def _is_name(name: str) -> bool:
    # Many scripts write vowels as marks, which `\w` leaves out.
    return len(name) <= 40 and bool(_NAME.fullmatch("".join(c for c in name if unicodedata.category(c)[0] != "M")))


@dataclass(frozen=True)
class SignIns:
    data: Path

    @property
    def _folder(self) -> Path:
        return self.data / "sign-ins"

    def _path(self, name: str) -> Path:
        return self._folder / f"{_digest(_tidied(name).casefold())[:20]}.json"

    def _read(self) -> Iterator[SignIn]:
        for path in self._folder.glob("*.json"):
            with suppress(OSError, ValidationError):  # revoked just now, or damaged: it admits nobody
                yield SignIn.model_validate_json(path.read_bytes())

    def all(self) -> list[SignIn]:
        return sorted(self._read(), key=lambda each: each.name.casefold())

    def name_of(self, token: str) -> str | None:
        digest = _digest(token).encode()
        return next((each.name for each in self._read() if hmac.compare_digest(each.digest.encode(), digest)), None)

    def add(self, name: str, now: float) -> tuple[SignIn, str]:
        """A new sign-in with its token, which cannot be had again."""
        if not _is_name(name := _tidied(name)):
            raise GreenroomError("a name has 1 to 40 letters and digits, with spaces or . ' - @ between them.")
        if name.casefold() in _RESERVED:
            raise GreenroomError(f"the journal already uses “{name}”. Give the colleague's own name.")
        if len(self.all()) >= MOST_SIGN_INS:
            raise GreenroomError(f"a home has at most {MOST_SIGN_INS} sign-ins. Revoke one first.")
        token = secrets.token_hex(20)
        sign_in = SignIn(name=name, created_at=now, digest=_digest(token))
        if not create_whole(self._path(name), sign_in.model_dump_json().encode(), private=True):
            raise GreenroomError(f"{name} has a sign-in already. Revoke it to make a new one.")
        return sign_in, token

    def revoke(self, name: str) -> None:
        try:
            self._path(name).unlink()
        except FileNotFoundError:
            known = ", ".join(each.name for each in self.all())
            others = f"There are: {known}." if known else "There are none."
            raise NoSuchSignIn(f"there is no sign-in for {name}. {others}") from None

    def revoke_all(self) -> None:
        for path in self._folder.glob("*.json"):
            path.unlink(missing_ok=True)
