"""The session of an account that signs in with a password, on a network that rations logins."""

import asyncio
import os
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field, ValidationError

from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.errors import AccountProblem, NotSent, RateLimited, ServiceError, Suspended, Uncertain
from greenroom.core.integration import Context
from greenroom.core.observation import Record

T = TypeVar("T")
_AFTER_A_WRONG_PASSWORD = 6 * HOUR


class Expired(AccountProblem):
    """The network refused a token."""


class WrongPassword(AccountProblem):
    def __init__(self, message: str) -> None:
        # Soon, so that a corrected password is noticed. The wrong one is not sent again then.
        super().__init__(message, retry_after=MINUTE)


class Tokens(Record):
    access: str = Field(repr=False)
    refresh: str = Field(repr=False)
    server: str
    """Where the access token is to be used."""


class _Kept(Record):
    tokens: Tokens | None = None
    failures: int = 0
    problem: str = ""
    retry_at: float = 0.0


Renew = Callable[[Tokens | None], Awaitable[Tokens]]
"""Refreshes a session. Given none, it logs in."""


class Login:
    """Kept in a file that only the owner can read, since the database is copied into backups."""

    def __init__(self, context: Context[Any], server: str, name: str, password: str) -> None:
        self.name, self.password, self._clock = name, password, context.clock
        self._path = context.data / "sessions" / sha256(ascii((server, name, password)).encode()).hexdigest()[:32]
        self._lock, self._kept = asyncio.Lock(), _Kept()
        with suppress(OSError, ValidationError):
            self._kept = _Kept.model_validate_json(self._path.read_bytes())

    async def use(self, request: Callable[[Tokens], Awaitable[T]], renew: Renew) -> T:
        """Makes a request, and once more with new tokens if those are refused."""
        tokens = self._kept.tokens or await self._replace(None, renew)
        try:
            return await request(tokens)
        except Expired:
            return await request(await self._replace(tokens, renew))

    async def _replace(self, refused: Tokens | None, renew: Renew) -> Tokens:
        async with self._lock:
            if (tokens := self._kept.tokens) and tokens != refused:
                return tokens  # another request has renewed them meanwhile
            try:
                with suppress(Expired):
                    if tokens:
                        return self._adopt(await renew(tokens))
                return self._adopt(await self._log_in(renew))
            except Uncertain as error:  # whatever became of the login, the request itself was not made
                raise NotSent(f"signing in failed: {error}") from error

    async def _log_in(self, renew: Renew) -> Tokens:
        kept, now = self._kept, self._clock.now()
        if 0 < kept.retry_at - now <= _AFTER_A_WRONG_PASSWORD:
            raise AccountProblem(kept.problem, min(kept.retry_at - now, MINUTE))
        try:
            return await renew(None)
        except ServiceError as error:  # a failure is counted too
            if not isinstance(error, Suspended):  # which freezes the account anyway
                wait = self._wait_after(error)
                self._keep(_Kept(failures=kept.failures + 1, problem=str(error), retry_at=now + wait))
            raise

    def _wait_after(self, error: ServiceError) -> float:
        if isinstance(error, RateLimited):
            return min(error.retry_after, _AFTER_A_WRONG_PASSWORD)
        is_wrong = isinstance(error, WrongPassword)
        return _AFTER_A_WRONG_PASSWORD if is_wrong else min(15 * 2 ** min(self._kept.failures, 6), 15 * MINUTE)

    def _adopt(self, tokens: Tokens) -> Tokens:
        self._keep(_Kept(tokens=tokens))
        return tokens

    def _keep(self, kept: _Kept) -> None:
        self._kept = kept
        with suppress(OSError):  # on a full disk the session lasts as long as this process
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor, draft = tempfile.mkstemp(dir=self._path.parent)
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(kept.model_dump_json())
            Path(draft).replace(self._path)
