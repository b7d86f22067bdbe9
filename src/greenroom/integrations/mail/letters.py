"""Reads a message as mail is really written. Any bytes give a letter, so that none can jam the inbox."""

import re
from dataclasses import dataclass, replace
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import getaddresses
from hashlib import sha256

from greenroom.core.charsets import decoded
from greenroom.core.text import one_line, printable
from greenroom.integrations.mail.bodies import read_body
from greenroom.integrations.mail.settings import is_address

# The standard parser's time grows with the square of a header's length, and with lines times nesting.
_HEADER_LENGTH = 4000
_MOST_LINES = 100_000
_MOST_MULTIPARTS = 50
_MULTIPART = re.compile(rb"content-type:\s*multipart/", re.IGNORECASE)
_MESSAGE_ID = re.compile(r"<[!#-;=?-\[\]-~]{1,250}>")
_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[bq]\?[^?]*\?=)*", re.IGNORECASE)
_DAEMON = re.compile(r"(?:mailer-daemon|postmaster|listserv|majordomo|bounces?)[@+-]|owner-|.*-(?:request|bounces)[@+]")
_NO_REPLY = re.compile(r"(?:.*[._+-])?(?:no|do[._-]?not)[._-]?reply[^@]{0,256}+@")
_LIST_HEADERS = ("list-id", "list-unsubscribe", "list-post", "mailing-list")
_ROBOT_HEADERS = ("x-autoreply", "x-autorespond", "x-failed-recipients")


@dataclass(frozen=True)
class Letter:
    fingerprint: str
    """Includes the sender, so that nobody can suppress another's mail by borrowing its Message-ID."""
    sender: str = ""
    """The one address in From, in lower case. Empty if there is not exactly one."""
    name: str = ""
    subject: str = ""
    message_id: str = ""
    references: tuple[str, ...] = ()
    unanswerable: str | None = None
    """What it is, if it must get no reply."""
    text: str = ""
    attachments: tuple[str, ...] = ()


class _ShortHeaders(Compat32):
    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_HEADER_LENGTH]


def _parsed(raw: bytes) -> Message:
    if len(_MULTIPART.findall(raw)) > _MOST_MULTIPARTS:
        raise ValueError("too many parts")
    return message_from_bytes(b"\n".join(raw.splitlines()[:_MOST_LINES]) + b"\n\n", policy=_ShortHeaders())


def _words(run: re.Match[str]) -> str:
    try:
        parts = decode_header(run.group())
    except HeaderParseError:
        return run.group()
    return "".join(decoded(part, charset) if isinstance(part, bytes) else part for part, charset in parts)


def _readable(header: str, length: int) -> str:
    return one_line(printable(_ENCODED_WORDS.sub(_words, header)), length)


class _Headers:
    def __init__(self, message: Message) -> None:
        self._values: dict[str, list[str]] = {}
        for name, value in message.raw_items():
            raw = value.encode("utf-8", "surrogateescape")
            self._values.setdefault(name.lower(), []).append(" ".join(decoded(raw, None).split()))

    def all(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def first(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def keyword(self, name: str) -> str:
        return re.split(r"[;(\s]", self.first(name).lower())[0]


def _unanswerable(headers: _Headers, sender: str) -> str | None:
    """Why a message must get no automatic answer, after RFC 3834."""
    is_report = headers.keyword("content-type") == "multipart/report"
    if is_report or headers.first("return-path").replace(" ", "") == "<>" or _DAEMON.match(sender):
        return "a bounce or a server's notice"
    if any(map(headers.all, _LIST_HEADERS)) or headers.keyword("precedence") in ("bulk", "list", "junk"):
        return "list or bulk mail"
    if (
        headers.keyword("auto-submitted") not in ("", "no")
        or headers.keyword("precedence") == "auto_reply"
        or any(map(headers.all, _ROBOT_HEADERS))
        or re.search(r"\b(?:all|autoreply)\b", headers.first("x-auto-response-suppress"), re.IGNORECASE)
        or _NO_REPLY.match(sender)
    ):
        return "automatic mail"
    if not sender:
        return "mail without one clear sender"
    # Only ever a reason to distrust: a forger can write this header too.
    if any("dmarc=fail" in verdict.lower() for verdict in headers.all("authentication-results")):
        return "mail with a forged sender"
    return "marked as spam" if headers.keyword("x-spam-flag") == "yes" else None


def _from_headers(head: bytes) -> Letter:
    headers = _Headers(_parsed(head))
    # Parsed before decoding, or a display name could spell an address.
    senders = [pair for pair in getaddresses(headers.all("from")[:5]) if "@" in pair[1]]
    name, address = senders[0] if len(senders) == 1 else ("", "")
    sender = address.lower() if is_address(address) else ""
    message_id = next(iter(_MESSAGE_ID.findall(headers.first("message-id"))), "")
    identity = message_id or "\n".join(map(headers.first, ("date", "subject", "received")))
    references = _MESSAGE_ID.findall(headers.first("references") or headers.first("in-reply-to"))
    return Letter(
        fingerprint=sha256(f"{sender}\n{identity}".encode()).hexdigest()[:32],
        sender=sender,
        name=_readable(name, 60),
        subject=_readable(headers.first("subject"), 200),
        message_id=message_id,
        references=(*references[:1], *references[1:][-8:]),
        unanswerable=_unanswerable(headers, sender),
    )


def read_letter(raw: bytes, *, whole: bool = True) -> Letter:
    """Parses a message, or with `whole` False its headers alone."""
    head = re.split(rb"\r?\n\r?\n", raw, maxsplit=1)[0]
    letter = Letter(sha256(head).hexdigest()[:32])
    try:
        letter = _from_headers(head)
        if not whole:
            return letter
        text, attachments = read_body(_parsed(raw))
    except Exception:  # noqa: BLE001 - the parsers answer absurd nesting or parameters in many ways
        return replace(letter, unanswerable="too malformed to read")
    return replace(letter, text=text, attachments=tuple(_readable(name, 60) for name in attachments))
