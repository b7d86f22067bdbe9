"""Turns an approved action into a message."""

from dataclasses import dataclass
from datetime import UTC, datetime
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from hashlib import sha256

from greenroom.core.action import Action
from greenroom.core.text import one_line, printable
from greenroom.integrations.mail.post_office import MailRefs
from greenroom.integrations.mail.tools import REPLY, REPORT

# Refolding would turn a long Message-ID into encoded words, which breaks the thread.
_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")


def _header_text(text: str) -> str:
    """A text that is safe in a header. The library decodes `=?…?=`, which could yield a line break."""
    return one_line(printable(text), 250).replace("=?", "= ?")


@dataclass(frozen=True)
class Envelope:
    name: str
    sender: str
    recipient: str

    def message_id(self, action: Action) -> str:
        """A Message-ID that is the same in every copy of a home and at every resending, so the mail shows once."""
        occasion = (
            MailRefs.of(action).message if action.tool == REPLY.name else f"{action.subject.key} {action.created_at}"
        )
        digest = sha256(f"{self.sender}\n{action.tool}\n{occasion}".encode()).hexdigest()[:32]
        return action.progress.get("message_id") or f"<{digest}@{self.sender.partition('@')[2]}>"

    def compose(self, action: Action, message_id: str) -> bytes:
        message, title, refs = EmailMessage(_POLICY), action.title, MailRefs.of(action)
        if is_reply := action.tool == REPLY.name:
            original = action.subject.title
            title = original if original.lower().startswith("re:") else f"Re: {original}"
        user, _, domain = self.sender.partition("@")
        message["From"] = Address(_header_text(self.name), user, domain)
        message["To"] = self.recipient
        message["Subject"] = _header_text(title)
        message["Date"] = datetime.fromtimestamp(action.sent_at or action.created_at, UTC)
        message.set_raw("Message-ID", message_id)
        message["Auto-Submitted"] = "auto-replied" if is_reply else "auto-generated"
        if is_reply and (answered := refs.message_id):
            message.set_raw("In-Reply-To", answered)
            message.set_raw("References", "\r\n ".join((*(refs.references or "").split(), answered)))
        if action.tool == REPORT.name:
            message.set_content(action.subject.text)
            message.add_alternative(refs.html, subtype="html")
        else:
            message.set_content(f"{action.content}\n\n-- \n{self.name}, an AI character")
        return message.as_bytes()
