"""The commands given over one IMAP connection."""

import imaplib
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from imap_tools.errors import ImapToolsError
from imap_tools.imap_utf7 import utf7_decode
from imap_tools.mailbox import BaseMailBox
from imap_tools.utils import encode_folder

from greenroom.integrations.mail.letters import Letter, read_letter
from greenroom.integrations.mail.post_office import Folder, Place, StoredLetter

MESSAGE_BYTES = 5_000_000
_HEADER_BYTES = 100_000
_CANDIDATES = 100
FAILURES = (OSError, imaplib.IMAP4.error, ImapToolsError)
BROKEN = (OSError, imaplib.IMAP4.abort)
GARBLED = (ValueError, TypeError, LookupError, OverflowError)
"""How the libraries, and `int`, meet an answer that is not IMAP."""
_PERSONAL_PREFIX = re.compile(rb'\(\("([^"]*)"')
# Names are localised, so the flags of RFC 6154 come first. Gmail archives to All Mail.
_KNOWN_AS = {
    Folder.SENT: (r"\sent", "sent", "sent items", "sent messages", "sent mail"),
    Folder.TRASH: (r"\trash", "trash", "deleted items", "deleted messages", "bin"),
    Folder.ARCHIVE: (r"\archive", r"\all", "archive", "archives"),
}


def _arrival(facts: bytes) -> float:
    with suppress(*GARBLED):
        if arrived := imaplib.Internaldate2tuple(facts):
            return time.mktime(arrived)
    return time.time()


class ImapSession:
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

    def read(self, uid: int, *, whole: bool = False) -> StoredLetter | None:
        section = f"[]<0.{MESSAGE_BYTES}>" if whole else f"[HEADER]<0.{_HEADER_BYTES}>"
        data = self.command("FETCH", str(uid), f"(FLAGS INTERNALDATE BODY.PEEK{section})")
        for index, item in enumerate(data):
            if isinstance(item, tuple):
                facts = item[0] + b"".join(data[index + 1 : index + 2])  # some servers put the flags last
                flags = frozenset(flag.decode(errors="replace").title() for flag in imaplib.ParseFlags(facts))
                return StoredLetter(read_letter(item[1], whole=whole), self.validity, uid, flags, _arrival(facts))
        return None

    def listing(self, uids: Sequence[int]) -> list[StoredLetter]:
        """Lists messages' headers. One that the server chokes on is blank, and last if the connection broke."""
        found: list[StoredLetter | None] = []
        for uid in uids:
            try:
                found.append(self.read(uid))
            except (*FAILURES, *GARBLED) as error:
                blank = Letter(f"{self.validity}:{uid}")
                found.append(StoredLetter(blank, self.validity, uid, frozenset(), time.time(), is_blank=True))
                if isinstance(error, BROKEN):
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
        """The server's capabilities, asked for again because servers name few of them before the login."""
        return b" ".join(self.box.client.capability()[1]).upper().split()

    @cached_property
    def _prefix(self) -> str:
        """What the names of the user's own folders start with, such as `INBOX.` (RFC 2342)."""
        found = b"NAMESPACE" in self._abilities and _PERSONAL_PREFIX.match(self.box.client.namespace()[1][-1] or b"")
        return utf7_decode(found[1]) if found else ""

    @cached_property
    def _folders(self) -> dict[str, str]:
        """The folders' full names, by flag and by the last part of the name."""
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
