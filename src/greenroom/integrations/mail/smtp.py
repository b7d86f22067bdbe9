"""Sends over SMTP, one command at a time, so that each failure says exactly what is safe next."""

import re
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from aiosmtplib import SMTP, SMTPAuthenticationError, SMTPException, SMTPResponseException

from greenroom.core.errors import AccountProblem, NotSent, Refused, ServiceError, Uncertain
from greenroom.core.text import one_line
from greenroom.integrations.mail.servers import Server

_LATER = 300.0
_LOGIN_NEEDED = 530
# The codes are those of RFC 3463. Many servers give only words.
_FINAL_CODE = re.compile(r"5\.(?:1\.(?:[1236]|10)|2\.[13]|3\.4|6\.\d+)\b")
_FINAL_WORDS = re.compile(
    r"no such (?:user|mailbox|recipient)|(?:unknown|invalid) (?:user|recipient)|user unknown|does not exist"
    r"|mailbox (?:not found|unavailable)|\b(?:spam|virus)\b|too (?:big|large)",
    re.IGNORECASE,
)
_ALLOWANCE = re.compile(r"quota|limit|too many|exceed|\bfull\b|try (?:again|later)|temporar|suspend|sender|relay", re.I)
_FAILURES = (SMTPException, OSError)


class SmtpCourier:
    def __init__(self, server: Server) -> None:
        self._server = server

    async def check(self) -> None:
        async with self._session("localhost"):
            pass

    async def send(self, sender: str, recipient: str, raw: bytes, committing: Callable[[], Awaitable[None]]) -> None:
        async with self._session(sender.partition("@")[2]) as smtp:
            try:
                await smtp.mail(sender)
            except _FAILURES as error:
                raise self._before_any_message(error) from error
            try:
                await smtp.rcpt(recipient)
            except _FAILURES as error:
                raise self._verdict(error) or self._before_any_message(error) from error
            await committing()
            try:
                await smtp.data(raw)
            except _FAILURES as error:
                lost = Uncertain(f"{self._server} did not confirm the mail ({one_line(str(error), 200)})")
                raise self._verdict(error) or lost from error

    @asynccontextmanager
    async def _session(self, greeting_name: str) -> AsyncIterator[SMTP]:
        server = self._server
        smtp = SMTP(
            hostname=server.host,
            port=server.port,
            local_hostname=greeting_name,
            use_tls=server.starts_encrypted,
            start_tls=False,
            tls_context=server.tls,
            timeout=server.timeout,
        )
        try:
            try:
                await self._log_in(smtp)
            except _FAILURES as error:
                raise self._before_any_message(error) from error
            yield smtp
            with suppress(*_FAILURES):
                await smtp.quit(timeout=1)
        finally:
            smtp.close()

    async def _log_in(self, smtp: SMTP) -> None:
        server = self._server
        await smtp.connect()
        await smtp.ehlo()
        if not server.starts_encrypted:
            if smtp.supports_extension("starttls"):
                await smtp.starttls()
                await smtp.ehlo()
            elif not server.may_be_plain:
                raise server.unencrypted()
        if smtp.supports_extension("auth"):
            await smtp.login(server.user, server.password)

    def _answer(self, error: Exception) -> tuple[int, str]:
        """The server's refusal, as a code and in words. The code is 0 if it gave none."""
        if not isinstance(error, SMTPResponseException) or not 400 <= error.code < 600:
            return 0, ""
        return error.code, f"{self._server} said {error.code} {one_line(error.message, 200)}"

    def _verdict(self, error: Exception) -> ServiceError | None:
        """Sorts a refusal. It is final only if it is plainly about this recipient or this message."""
        code, said = self._answer(error)
        if not isinstance(error, SMTPResponseException) or not code:
            return None
        if code == _LOGIN_NEEDED:
            return AccountProblem(said)
        is_final = _FINAL_CODE.match(error.message) or (_FINAL_WORDS.search(said) and not _ALLOWANCE.search(said))
        return Refused(said) if code >= 500 and is_final else NotSent(said, _LATER)

    def _before_any_message(self, error: Exception) -> ServiceError:
        """Sorts a failure of the login. A final no is then about the account, so the draft is kept."""
        for cause in (error, error.__cause__):
            if isinstance(cause, ssl.SSLCertVerificationError):
                return self._server.untrusted(cause)
        code, said = self._answer(error)
        if code >= 500:
            return self._server.refused_login() if isinstance(error, SMTPAuthenticationError) else AccountProblem(said)
        if code:
            return NotSent(said, _LATER)
        return NotSent(f"cannot connect to {self._server} ({one_line(str(error), 200)})", retry_after=60)
