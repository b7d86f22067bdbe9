"""A mailbox over IMAP. Each call is one connection, made in a thread of its own."""

import asyncio
import imaplib
import re
import socket
import ssl
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar

from imap_tools.errors import ImapToolsError, MailboxLoginError
from imap_tools.imap_utf7 import utf7_decode
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxUnencrypted
from imap_tools.query import AND
from imap_tools.utils import encode_folder

from greenroom.core.errors import NotSent, ServiceError, Uncertain
from greenroom.core.text import one_line
from greenroom.core.threads import in_own_thread
from greenroom.integrations.mail.letters import Letter, read_letter
from greenroom.integrations.mail.post_office import Filed, Folder, Place
from greenroom.integrations.mail.servers import Server

T = TypeVar("T")
MESSAGE_BYTES = 5_000_000
_HEADER_BYTES = 100_000
_CANDIDATES = 100
_PASSING = re.compile(r"\[(?:UNAVAILABLE|INUSE|LIMIT|THROTTLED|SERVERBUG)\]|too many", re.IGNORECASE)
_FAILURES = (OSError, imaplib.IMAP4.error, ImapToolsError)
_BROKEN = (OSError, imaplib.IMAP4.abort)
_GARBLED = (ValueError, TypeError, LookupError, OverflowError)
"""How the libraries, and `int`, meet an answer that is not IMAP."""
_PERSONAL_PREFIX = re.compile(rb'\(\("([^"]*)"')
# Names are localised, so the flags of RFC 6154 come first. Gmail archives to All Mail.
_KNOWN_AS = {
    Folder.SENT: (r"\sent", "sent", "sent items", "sent messages", "sent mail"),
    Folder.TRASH: (r"\trash", "trash", "deleted items", "deleted messages", "bin"),
    Folder.ARCHIVE: (r"\archive", r"\all", "archive", "archives"),
}


def _arrival(facts: bytes) -> float:
    with suppress(*_GARBLED):
        if arrived := imaplib.Internaldate2tuple(facts):
            return time.mktime(arrived)
    return time.time()


class _Visit:
    """One logged-in connection. It avoids imap-tools' `flag` and `move`, which expunge other people's deletions."""

    def __init__(self, box: BaseMailBox) -> None:
        self.box = box
        self.validity = 0

    def open_inbox(self, *, readonly: bool = True) -> None:
        self.box.folder.set("INBOX", readonly)
        self.validity = int(self.box.client.response("UIDVALIDITY")[1][-1] or 0)

    def command(self, name: str, *arguments: Any) -> list[Any]:
        status, data = self.box.client.uid(name, *arguments)
        if status != "OK":
            raise imaplib.IMAP4.error(f"{name}: {data[-1]!r}")
        return data

    def search(self, *criteria: str) -> list[int]:
        return sorted(int(uid) for line in self.command("SEARCH", *criteria) for uid in (line or b"").split())

    def with_id(self, message_id: str) -> list[int]:
        return self.search("HEADER", "Message-ID", f'"{message_id}"')

    def read(self, uid: int, *, whole: bool = False) -> Filed | None:
        section = f"[]<0.{MESSAGE_BYTES}>" if whole else f"[HEADER]<0.{_HEADER_BYTES}>"
        data = self.command("FETCH", str(uid), f"(FLAGS INTERNALDATE BODY.PEEK{section})")
        for index, item in enumerate(data):
            if isinstance(item, tuple):
                facts = item[0] + b"".join(data[index + 1 : index + 2])  # some servers put the flags last
                flags = frozenset(flag.decode(errors="replace").title() for flag in imaplib.ParseFlags(facts))
                return Filed(read_letter(item[1], whole=whole), self.validity, uid, flags, _arrival(facts))
        return None

    def listing(self, uids: Sequence[int]) -> list[Filed]:
        """A message that the server chokes on is listed blank. If that broke the connection, it is the last."""
        found: list[Filed | None] = []
        for uid in uids:
            try:
                found.append(self.read(uid))
            except (*_FAILURES, *_GARBLED) as error:
                blank = Letter(f"{self.validity}:{uid}")
                found.append(Filed(blank, self.validity, uid, frozenset(), time.time(), is_blank=True))
                if isinstance(error, _BROKEN):
                    break
        return [*filter(None, found)]

    def locate(self, place: Place) -> int | None:
        if place.validity == self.validity:
            return place.uid if place.uid in self.search("UID", str(place.uid), "UNDELETED") else None
        if not place.fingerprint:
            return None
        uids = self.with_id(place.message_id) if place.message_id else self.search("UNDELETED")
        candidates = filter(None, map(self.read, uids[-_CANDIDATES:]))
        return next((each.uid for each in candidates if each.letter.fingerprint == place.fingerprint), None)

    @cached_property
    def _abilities(self) -> list[bytes]:
        """Asked again, because servers name few of them before the login."""
        return b" ".join(self.box.client.capability()[1]).upper().split()

    @cached_property
    def _prefix(self) -> str:
        """What the names of the user's own folders start with, such as `INBOX.` (RFC 2342)."""
        found = b"NAMESPACE" in self._abilities and _PERSONAL_PREFIX.match(self.box.client.namespace()[1][-1] or b"")
        return utf7_decode(found[1]) if found else ""

    @cached_property
    def _folders(self) -> dict[str, str]:
        """Full names, by flag and by the last part of the name."""
        found = [each for each in self.box.folder.list() if r"\noselect" not in map(str.lower, each.flags)]
        prefix = re.compile(f"^(?:inbox[./]|{re.escape(self._prefix.lower())})")
        by_name = {prefix.sub("", each.name.lower()): each.name for each in found}
        return by_name | {flag.lower(): each.name for each in found for flag in each.flags}

    def folder(self, wanted: Folder) -> str | None:
        return next((self._folders[name] for name in _KNOWN_AS[wanted] if name in self._folders), None)

    def made_folder(self, wanted: Folder) -> str:
        if not (name := self.folder(wanted)):
            self.box.folder.create(name := self._prefix + wanted.value)
        return name

    def has_sent(self, message_id: str) -> bool:
        if not (name := self.folder(Folder.SENT)):
            return False
        self.box.folder.set(name, readonly=True)
        return bool(self.with_id(message_id))

    def move(self, uid: int, folder: Folder) -> None:
        target = encode_folder(self.made_folder(folder))
        if b"MOVE" in self._abilities:
            self.command("MOVE", str(uid), target)
            return
        self.command("COPY", str(uid), target)
        self.command("STORE", str(uid), "+FLAGS", r"(\Deleted)")
        if b"UIDPLUS" in self._abilities:
            self.command("EXPUNGE", str(uid))


class ImapMailbox:
    def __init__(self, server: Server) -> None:
        self._server = server

    async def check(self) -> None:
        await self._visit(lambda visit: visit.open_inbox())

    async def unread(self, after: Place, since: float, limit: int) -> Sequence[Filed]:
        def work(visit: _Visit) -> list[Filed]:
            visit.open_inbox()
            last = after.uid if after.validity == visit.validity else 0
            recent = AND(date_gte=datetime.fromtimestamp(since, UTC).date())
            uids = visit.search("UID", f"{last + 1}:*", "UNSEEN", "UNANSWERED", "UNDELETED", str(recent))
            # `n:*` matches the last message even when its UID is below n.
            return visit.listing([uid for uid in uids if uid > last][:limit])

        return await self._visit(work)

    async def newest(self, limit: int, containing: str = "") -> Sequence[Filed]:
        def work(visit: _Visit) -> list[Filed]:
            visit.open_inbox()
            criteria = ["UNDELETED"]
            if containing:
                # As a literal, the model's words cannot be read as a command.
                visit.box.client.literal = containing.encode()  # type: ignore[assignment]
                criteria = ["CHARSET", "UTF-8", "UNDELETED", "TEXT"]
            return [each for each in visit.listing(visit.search(*criteria)[::-1][:limit]) if not each.is_blank]

        return await self._visit(work)

    async def fetch(self, place: Place) -> Filed | None:
        def work(visit: _Visit) -> Filed | None:
            visit.open_inbox()
            uid = visit.locate(place)
            try:
                return visit.read(uid, whole=True) if uid else None
            except imaplib.IMAP4.error as error:  # it may be this one message, for which the others must not wait
                raise Uncertain(f"{self._server} did not give out a message ({one_line(str(error), 200)})") from error

        return await self._visit(work)

    async def flag(self, place: Place, *flags: str) -> bool:
        return await self._change(
            place, lambda visit, uid: visit.command("STORE", str(uid), "+FLAGS", f"({' '.join(flags)})")
        )

    async def move(self, place: Place, folder: Folder) -> bool:
        return await self._change(place, lambda visit, uid: visit.move(uid, folder))

    async def has_sent(self, message_id: str) -> bool:
        return await self._visit(lambda visit: visit.has_sent(message_id))

    async def keep_sent(self, message_id: str, raw: bytes) -> None:
        def work(visit: _Visit) -> None:
            if not visit.has_sent(message_id):
                visit.box.append(raw, visit.made_folder(Folder.SENT), flag_set=[r"\Seen"])

        await self._visit(work)

    async def _change(self, place: Place, change: Callable[[_Visit, int], object]) -> bool:
        def work(visit: _Visit) -> bool:
            visit.open_inbox(readonly=False)
            if uid := visit.locate(place):
                change(visit, uid)
            return uid is not None

        return await self._visit(work)

    async def _visit(self, work: Callable[[_Visit], T]) -> T:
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

    def make(self, work: Callable[[_Visit], T]) -> T:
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
            result = work(_Visit(box))
            with suppress(*_FAILURES):
                box.logout()
            return result
        except _FAILURES as error:
            raise self._sorted(error, logged_in) from error
        except _GARBLED as error:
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
        broke = isinstance(error, _BROKEN)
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
