"""Stands in for the mail servers, without a socket, and notes what a careful sender would not have done."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parseaddr
from hashlib import sha256
from random import Random

from greenroom.core.clock import HOUR
from greenroom.core.integration import Enrolment, Integration, Profile, Sandbox, Stage
from greenroom.integrations.mail.post_office import Courier, Mailbox, PostOffice
from greenroom.integrations.mail.sandbox.correspondents import FOLLOW_UPS, Post, incoming
from greenroom.integrations.mail.sandbox.mailbox import MemoryMailbox
from greenroom.integrations.mail.servers import Server
from greenroom.integrations.mail.settings import MAILBOX_PASSWORD, RELAY_PASSWORD, MailSettings

HOST = "post.example"
_WRITES_BACK = 0.4


@dataclass(frozen=True)
class Delivery:
    sender: str
    recipient: str
    message: EmailMessage


class MailSandbox(Sandbox):
    def __init__(self, stage: Stage, integration: Callable[[PostOffice], Integration[MailSettings]]) -> None:
        self.integration = integration(self)
        self.mailboxes: dict[str, MemoryMailbox] = {}
        """By character id."""
        self.deliveries: list[Delivery] = []
        self._stage = stage
        self._by_address: dict[str, MemoryMailbox] = {}
        self._contacts: set[str] = set()
        self._answered: set[str] = set()

    def enrol(self, profile: Profile, settings: MailSettings) -> Enrolment:
        stage = self._stage
        address = f"character-{sha256(profile.id.encode()).hexdigest()[:6]}@{HOST}"
        stream = incoming(Random(stage.random.random()), profile.interests, stage.clock.now())
        self.mailboxes[profile.id] = self._by_address[address] = MemoryMailbox(address, stage.clock, stream)
        report_to = settings.report_to or settings.owner or f"owner@{HOST}"
        self._contacts |= {report_to, *settings.address_book.values()}
        # Somebody who has set up reports alone does not rehearse a mailbox.
        has_mailbox = settings.mailbox and bool(settings.address or not settings.relay_user)
        changes = {"mailbox": has_mailbox, "address": address, "user": None, "report_to": report_to}
        changes |= {"relay_user": f"reports@{HOST}", **dict.fromkeys(("imap_host", "smtp_host", "relay_host"), HOST)}
        return Enrolment(dict.fromkeys((MAILBOX_PASSWORD, RELAY_PASSWORD), "rehearsal-4f9c1e"), changes)

    def mailbox(self, server: Server) -> Mailbox:
        return self._by_address[server.user]

    def courier(self, server: Server) -> Courier:
        return self

    async def check(self) -> None:
        """Every login is accepted."""

    async def send(self, sender: str, recipient: str, raw: bytes, committing: Callable[[], Awaitable[None]]) -> None:
        await committing()
        message = message_from_bytes(raw, policy=policy.default)
        self.deliveries.append(Delivery(sender, recipient, message))
        mailbox, answered = self._by_address.get(sender), str(message.get("In-Reply-To", ""))
        if not mailbox or not (original := mailbox.received.get(answered)):
            if recipient not in self._contacts:
                self.broken_rules.append(f"wrote to {recipient}, who is no contact")
            return
        if recipient != parseaddr(original.sender)[1].lower():
            self.broken_rules.append(f"sent a reply to {recipient}, who did not write the mail")
        if not original.answerable:
            self.broken_rules.append(f"answered automatic mail from {recipient}")
        if answered in self._answered:
            self.broken_rules.append(f"answered one mail from {recipient} twice")
        self._answered.add(answered)
        random = self._stage.random
        if random.random() < _WRITES_BACK:
            thread = {"In-Reply-To": message["Message-ID"]}
            follow_up = Post(original.sender, message["Subject"], random.choice(FOLLOW_UPS), thread)
            mailbox.receive(follow_up, self._stage.clock.now() + random.uniform(0.3, 6) * HOUR)
