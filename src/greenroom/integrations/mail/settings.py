"""The `mail` section."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from greenroom.core.settings import Env, Section, Words

MAILBOX_PASSWORD = "AGENT_MAIL_BOX_PASSWORD"  # noqa: S105
RELAY_PASSWORD = "SMTP_PASSWORD"  # noqa: S105
OWNER = "owner"

# ASCII only, so that no two spellings share an audience; no `%` or `!`, which some servers read as a route.
_ADDRESS = re.compile(r"[\w#$&'*+/=?^`{|}~-][\w#$&'*+/=?^`{|}~.-]{0,63}@[a-z0-9-]+(?:\.[a-z0-9-]+)*", re.A | re.I)


def is_address(text: str) -> bool:
    return len(text) <= 254 and "=?" not in text and bool(_ADDRESS.fullmatch(text))


def _address(text: str) -> str:
    if not is_address(text.strip()):
        raise ValueError("expected one address, such as ada@example.org")
    return text.strip().lower()


def _host(text: str) -> str:
    if not re.fullmatch(r"[\w-]{1,63}(?:\.[\w-]{1,63})*|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", text, re.A | re.I):
        raise ValueError("expected a host name alone, such as mail.example.org; the port is a setting of its own")
    return text.lower()


def _named(contacts: Any) -> Any:
    if isinstance(contacts, str):
        contacts = contacts.split(",")
    return {str(each).strip(): each for each in contacts} if isinstance(contacts, list) else contacts


Address = Annotated[str, AfterValidator(_address)]
Host = Annotated[str, AfterValidator(_host)]
Port = Annotated[int, Field(ge=1, le=65535)]
Security = Literal["tls", "starttls"]


class MailSettings(Section):
    mailbox: Annotated[bool, Env("USE_AGENT_MAILBOX")] = True
    """Whether the character uses its mailbox, once that has an address and a password."""
    address: Annotated[Address | None, Env("AGENT_MAIL_BOX_EMAIL")] = None
    """The character's own address."""
    user: Annotated[str | None, Env("AGENT_MAIL_BOX_USER")] = None
    """The login name, where it is not the address."""
    imap_host: Annotated[Host | None, Env("AGENT_IMAP_SERVER")] = None
    """The mailbox's IMAP server. A Gmail address needs none."""
    imap_port: Annotated[Port, Env("AGENT_IMAP_PORT")] = 993
    """The port of the IMAP server."""
    imap_security: Annotated[Security | None, Env("AGENT_IMAP_SECURITY")] = None
    """Defaults to `tls` on port 993, and to `starttls` elsewhere."""
    smtp_host: Annotated[Host | None, Env("AGENT_IMAP_SMTP_HOST")] = None
    """The mailbox's SMTP server. A Gmail address needs none."""
    smtp_port: Annotated[Port | None, Env("AGENT_SMTP_PORT")] = None
    """Defaults to `relay_port` on the relay's host, and to 587 elsewhere."""
    smtp_security: Annotated[Security | None, Env("AGENT_SMTP_SECURITY")] = None
    """Defaults to `tls` on port 465, and to `starttls` elsewhere."""
    ca_file: Annotated[Path | None, Env("MAIL_CA_FILE")] = None
    """A PEM file of further authorities to trust, for a private server."""
    timeout_seconds: Annotated[float, Env("MAIL_TIMEOUT_SECONDS")] = Field(default=30, gt=0, le=600)
    """How long a server may take over one command. A lost write is waited out for three times this."""
    poll_seconds: float = Field(default=300, ge=1)
    """Time between looks at the inbox."""
    answer_days: float = Field(default=7, gt=0, le=3650)
    """Unread mail that is older than this is left alone."""
    mails_per_day: int = Field(default=20, ge=0)
    """The most mails and replies in any 24 hours. Reports do not count."""
    replies_per_sender: int = Field(default=3, ge=0)
    """The most replies to one address in any 24 hours."""
    owner: Annotated[Address | None, Env("EMAIL_MOLTBOOK_AGENT_OWNER")] = None
    """The owner's address, which is the contact named `owner`."""
    contacts: Annotated[Mapping[str, Address], BeforeValidator(_named)] = {}
    """Whom the character may write to first, as `name: address`. The model sees only the names."""
    blocked_senders: Words = ()
    """Addresses, or whole domains, that get no mail. Checked again just before sending."""
    reports: Annotated[bool, Env("ENABLE_EMAIL_REPORTS")] = False
    """Mails reports to the owner. The `reports` section says when."""
    report_to: Annotated[Address | None, Env("EMAIL_TO")] = None
    """Where reports go. Defaults to `owner`."""
    relay_user: Annotated[str | None, Env("SMTP_USER")] = None
    """The login of a separate account that sends the reports. Without one the mailbox sends them."""
    relay_from: Annotated[Address | None, Env("SMTP_FROM")] = None
    """That account's address. Defaults to its login if that is an address, else to the recipient."""
    relay_host: Annotated[Host | None, Env("SMTP_HOST")] = None
    """That account's SMTP server. A Gmail address needs none."""
    relay_port: Annotated[Port, Env("SMTP_PORT")] = 587
    """The port of that server."""
    relay_security: Annotated[Security | None, Env("SMTP_SECURITY")] = None
    """Defaults to `tls` on port 465, and to `starttls` elsewhere."""

    def is_in_use(self, name: str) -> bool:
        if name in ("report_to", "relay_user", "relay_from", "relay_security"):
            return self.enabled and self.reports
        has_mailbox = self.mailbox and (name == "address" or self.address is not None)
        is_needed = has_mailbox or (self.reports and not name.startswith("imap_"))
        return super().is_in_use(name) and (is_needed or name in ("enabled", "mailbox", "reports"))

    @property
    def address_book(self) -> Mapping[str, str]:
        return {**self.contacts, OWNER: self.owner} if self.owner else self.contacts

    def blocks(self, address: str) -> bool:
        entries = (entry.lower().lstrip("@") for entry in self.blocked_senders)
        domain = f".{address.partition('@')[2]}"
        return any(address == entry or domain.endswith(f".{entry}") for entry in entries)
