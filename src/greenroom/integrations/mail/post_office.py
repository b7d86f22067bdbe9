"""What the integration needs of mail servers. IMAP and SMTP provide it, and so does the sandbox."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from greenroom.core.saved import Refs
from greenroom.integrations.mail.letters import Letter
from greenroom.integrations.mail.servers import Server

SEEN = r"\Seen"
ANSWERED = r"\Answered"


class Folder(StrEnum):
    SENT = "Sent"
    TRASH = "Trash"
    ARCHIVE = "Archive"


@dataclass(frozen=True)
class Place:
    """Where a message lies in the inbox, and how to know it again once the inbox has been renumbered."""

    validity: int
    uid: int
    fingerprint: str = ""
    message_id: str = ""

    @property
    def position(self) -> str:
        return f"{self.validity}:{self.uid}"


class MailRefs(Refs):
    """The message that a draft acts on, and the mail that it sends."""

    uid: str | None = None
    """A `Place.position`."""
    message: str | None = None
    """The fingerprint."""
    message_id: str | None = None
    references: str | None = None
    to: str = ""
    html: str | None = None
    """A report's second form."""

    @property
    def place(self) -> Place:
        validity, uid = map(int, (self.uid or "0:0").split(":"))
        return Place(validity, uid, self.message or "", self.message_id or "")


@dataclass(frozen=True)
class StoredLetter:
    letter: Letter
    validity: int
    uid: int
    flags: frozenset[str]
    arrived_at: float
    is_blank: bool = False
    """The server would not give it out, so only its place is known."""

    @property
    def place(self) -> Place:
        return Place(self.validity, self.uid, self.letter.fingerprint, self.letter.message_id)


class Mailbox(Protocol):
    """An inbox. Reading changes nothing, and listings hold headers only."""

    async def check(self) -> None: ...

    async def unread(self, after: Place, since: float, limit: int) -> Sequence[StoredLetter]:
        """Lists unread mail, oldest first. `after` counts only while the inbox keeps its numbering."""

    async def newest(self, limit: int, containing: str = "") -> Sequence[StoredLetter]: ...

    async def fetch(self, place: Place) -> StoredLetter | None: ...

    async def flag(self, place: Place, *flags: str) -> bool:
        """Sets flags on a message. False when it has left the inbox."""

    async def move(self, place: Place, folder: Folder) -> bool:
        """Moves a message to a folder. False when it has left the inbox."""

    async def has_sent(self, message_id: str) -> bool: ...

    async def keep_sent(self, message_id: str, raw: bytes) -> None:
        """Files a copy in Sent, unless the server has done so."""


class Courier(Protocol):
    async def check(self) -> None: ...

    async def send(self, sender: str, recipient: str, raw: bytes, committing: Callable[[], Awaitable[None]]) -> None:
        """Sends a message, awaiting `committing` at the last moment at which nothing can have been delivered."""


class PostOffice(Protocol):
    def mailbox(self, server: Server) -> Mailbox: ...

    def courier(self, server: Server) -> Courier: ...
