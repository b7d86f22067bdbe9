"""A mailbox over IMAP. Each call is one connection, made in a thread of its own."""

import asyncio
import imaplib
import re
import socket
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypeVar

from imap_tools.errors import MailboxLoginError
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxUnencrypted
from imap_tools.query import AND

from greenroom.core.errors import NotSent, ServiceError, Uncertain
from greenroom.core.text import one_line
from greenroom.core.threads import in_own_thread
from greenroom.integrations.mail.imap_session import BROKEN, FAILURES, GARBLED, ImapSession
from greenroom.integrations.mail.post_office import Folder, Place, StoredLetter
from greenroom.integrations.mail.servers import Server

T = TypeVar("T")
_PASSING = re.compile(r"\[(?:UNAVAILABLE|INUSE|LIMIT|THROTTLED|SERVERBUG)\]|too many", re.IGNORECASE)


class ImapMailbox:
    def __init__(self, server: Server) -> None:
        self._server = server

    async def check(self) -> None:
        await self._visit(lambda session: session.open_inbox())

    async def unread(self, after: Place, since: float, limit: int) -> Sequence[StoredLetter]:
        def work(session: ImapSession) -> list[StoredLetter]:
            session.open_inbox()
            last = after.uid if after.validity == session.validity else 0
            recent = AND(date_gte=datetime.fromtimestamp(since, UTC).date())
            uids = session.search("UID", f"{last + 1}:*", "UNSEEN", "UNANSWERED", "UNDELETED", str(recent))
            # `n:*` matches the last message even when its UID is below n.
            return session.listing([uid for uid in uids if uid > last][:limit])

        return await self._visit(work)

    async def newest(self, limit: int, containing: str = "") -> Sequence[StoredLetter]:
        def work(session: ImapSession) -> list[StoredLetter]:
            session.open_inbox()
            criteria = ["UNDELETED"]
            if containing:
                # As a literal, the model's words cannot be read as a command.
                session.box.client.literal = containing.encode()  # type: ignore[assignment]
                criteria = ["CHARSET", "UTF-8", "UNDELETED", "TEXT"]
            return [each for each in session.listing(session.search(*criteria)[::-1][:limit]) if not each.is_blank]

        return await self._visit(work)

    async def fetch(self, place: Place) -> StoredLetter | None:
        def work(session: ImapSession) -> StoredLetter | None:
            session.open_inbox()
            uid = session.locate(place)
            try:
                return session.read(uid, whole=True) if uid else None
            except imaplib.IMAP4.error as error:  # it may be this one message, for which the others must not wait
                raise Uncertain(f"{self._server} did not give out a message ({one_line(str(error), 200)})") from error

        return await self._visit(work)

    async def flag(self, place: Place, *flags: str) -> bool:
        return await self._change(
            place, lambda session, uid: session.command("STORE", str(uid), "+FLAGS", f"({' '.join(flags)})")
        )

    async def move(self, place: Place, folder: Folder) -> bool:
        return await self._change(place, lambda session, uid: session.move(uid, folder))

    async def has_sent(self, message_id: str) -> bool:
        return await self._visit(lambda session: session.has_sent(message_id))

    async def keep_sent(self, message_id: str, raw: bytes) -> None:
        def work(session: ImapSession) -> None:
            if not session.has_sent(message_id):
                session.box.append(raw, session.made_folder(Folder.SENT), flag_set=[r"\Seen"])

        await self._visit(work)

    async def _change(self, place: Place, change: Callable[[ImapSession, int], object]) -> bool:
        def work(session: ImapSession) -> bool:
            session.open_inbox(readonly=False)
            if uid := session.locate(place):
                change(session, uid)
            return uid is not None

        return await self._visit(work)

    async def _visit(self, work: Callable[[ImapSession], T]) -> T:
        call = _Call(self._server)
        try:
            # The socket's own timeout would let a server that trickles go on for ever.
            async with asyncio.timeout(4 * self._server.timeout):
                return await in_own_thread(lambda: call.make(work))
        except TimeoutError as error:
            raise Uncertain(f"{self._server} took too long to answer") from error
        finally:
            call.hang_up()


class _Call:
    """Connects, logs in and does one piece of work, unless another thread hangs up."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._box: BaseMailBox | None = None
        self._is_over = False

    def hang_up(self) -> None:
        self._is_over = True
        if self._box:
            with suppress(OSError):
                # An SSL socket's own method would first drop the encryption, under the other thread's feet.
                socket.socket.shutdown(self._box.client.sock, socket.SHUT_RDWR)

    def make(self, work: Callable[[ImapSession], T]) -> T:
        server, logged_in = self._server, False
        box: BaseMailBox | None = None
        try:
            if server.starts_encrypted:
                box = MailBox(server.host, server.port, server.timeout, ssl_context=server.tls)
            else:
                box = MailBoxUnencrypted(server.host, server.port, server.timeout)
            self._box = box
            if self._is_over:
                raise ConnectionAbortedError
            self._log_in(box)
            logged_in = True
            result = work(ImapSession(box))
            with suppress(*FAILURES):
                box.logout()
            return result
        except FAILURES as error:
            raise self._sorted(error, logged_in) from error
        except GARBLED as error:
            raise Uncertain(f"{server} gave an answer that cannot be read ({type(error).__name__})") from error
        finally:
            if box:
                with suppress(OSError):
                    box.client.shutdown()

    def _log_in(self, box: BaseMailBox) -> None:
        server = self._server
        if not server.starts_encrypted:
            if "STARTTLS" in box.client.capabilities:
                box.client.starttls(server.tls)
            elif not server.may_be_plain:
                raise server.unencrypted()
        log_in = box.login if f"{server.user}{server.password}".isascii() else box.login_utf8
        log_in(server.user, server.password, initial_folder=None)

    def _sorted(self, error: Exception, logged_in: bool) -> ServiceError:
        server, detail = self._server, one_line(str(error), 200)
        broke = isinstance(error, BROKEN)
        if isinstance(error, ssl.SSLCertVerificationError):
            return server.untrusted(error)
        if not broke and _PASSING.search(detail):
            return NotSent(f"{server} is busy ({detail})", retry_after=300)
        if isinstance(error, MailboxLoginError):
            return server.refused_login()
        if not logged_in:
            return NotSent(f"cannot connect to {server} ({detail})", retry_after=60)
        if broke:
            return Uncertain(f"the connection to {server} broke ({detail})")
        # A full mailbox, a missing right or a locked folder can all pass, so no refusal of a command is final.
        return NotSent(f"{server} refused a command ({detail})", retry_after=300)
