"""Sends mail once, and changes the mailbox."""

from contextlib import suppress
from dataclasses import dataclass

from greenroom.core.action import QUEUED, Action, Draft, Receipt
from greenroom.core.errors import AccountProblem, NotSent, Refused, ServiceError, Withheld
from greenroom.core.integration import Context, SaveProgress
from greenroom.core.labels import Label, Trust
from greenroom.integrations.mail.composing import Envelope
from greenroom.integrations.mail.consent import Consent
from greenroom.integrations.mail.post_office import ANSWERED, SEEN, Courier, Folder, Mailbox, MailRefs
from greenroom.integrations.mail.reading import BLOCKED, GONE, audience_of
from greenroom.integrations.mail.settings import MailSettings
from greenroom.integrations.mail.tools import ARCHIVE, DELETE, REPLY, SEND

_FOLDERS = {ARCHIVE.name: Folder.ARCHIVE, DELETE.name: Folder.TRASH}
_MAILS = (REPLY.name, SEND.name)
_NO_CONTACT = "its recipient is no longer one of the contacts"


def _not_handed_over(action: Action) -> Receipt | None:
    return (
        None if action.state in QUEUED else Receipt(unfinished=True, note="it was interrupted, and is safe to repeat")
    )


async def _post(courier: Courier, envelope: Envelope, action: Action, save: SaveProgress) -> str:
    """Sends one message, and returns its Message-ID."""
    message_id = envelope.message_id(action)
    raw = envelope.compose(action, message_id)
    try:
        await courier.send(envelope.sender, envelope.recipient, raw, lambda: save({"message_id": message_id}))
    except NotSent:
        await save(action.progress)
        raise
    await save({"message_id": message_id, "accepted": True})
    return message_id


@dataclass(frozen=True)
class ReportMailer:
    """Mails reports to the recipient in the settings, whatever the draft says."""

    courier: Courier
    envelope: Envelope
    shares_account: bool
    """A relay beside a mailbox: its troubles must not stop the mailbox."""
    mailbox: Mailbox | None = None
    """Where the reports come from, unless a relay sends them."""

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        try:
            message_id = await _post(self.courier, self.envelope, action, save)
        except AccountProblem as problem:
            if self.shares_account:
                raise NotSent(str(problem), problem.retry_after) from problem
            raise
        if self.mailbox:
            with suppress(ServiceError):
                await self.mailbox.keep_sent(message_id, self.envelope.compose(action, message_id))
        return Receipt(remote_id=message_id)

    async def look_up(self, action: Action) -> Receipt | None:
        message_id = self.envelope.message_id(action)
        if action.progress.get("accepted") or (self.mailbox and await self.mailbox.has_sent(message_id)):
            return Receipt(remote_id=message_id)
        return None if action.progress else _not_handed_over(action)


@dataclass(frozen=True)
class MailWriter:
    context: Context[MailSettings]
    mailbox: Mailbox
    courier: Courier
    consent: Consent

    def prepare(self, draft: Draft) -> Draft:
        if draft.tool == SEND.name:
            # From here on it is correspondence, and as private as the answer will be.
            if not (address := self.context.settings.address_book.get(draft.arguments["to"])):
                raise Refused(_NO_CONTACT)
            private = Label(Trust.OWNER, audience_of(address))
            subject = draft.subject.but(label=draft.subject.label | private, thread=private.audience)
            draft = draft.but(subject=subject, label=draft.label | private, refs=MailRefs(to=address).refs)
        if draft.tool in _MAILS:
            if objection := self._objection(draft):
                raise Refused(objection)
            return draft.but(summary=f"To {MailRefs.of(draft).to}")
        folder = _FOLDERS.get(draft.tool)
        return draft.but(summary=f"Move this message to {folder}" if folder else "Mark this message as read")

    def _objection(self, draft: Draft) -> str | None:
        settings, recipient = self.context.settings, MailRefs.of(draft).to
        if not draft.label.visible_to(audience_of(recipient)):
            return "it draws on material that is private to somebody else"
        if draft.tool == SEND.name and recipient not in settings.address_book.values():
            return _NO_CONTACT
        return BLOCKED if settings.blocks(recipient) else None

    async def _opted_out(self, action: Action) -> str | None:
        recipient = MailRefs.of(action).to
        await self.consent.catch_up(recipient, action.subject.created_at or action.created_at)
        return await self.consent.opt_outs.bar(recipient)

    def _envelope(self, draft: Draft) -> Envelope:
        return Envelope(self.context.profile.name, self.context.settings.address or "", MailRefs.of(draft).to)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        if action.tool in _MAILS:
            if objection := self._objection(action) or await self._opted_out(action):
                raise Withheld(objection)
            return await self._sent(action, await _post(self.courier, self._envelope(action), action, save))
        place, folder = MailRefs.of(action).place, _FOLDERS.get(action.tool)
        if await (self.mailbox.move(place, folder) if folder else self.mailbox.flag(place, SEEN)):
            return Receipt()
        if folder and action.attempts > 1:
            return Receipt(note=GONE)
        raise Refused(GONE)

    async def look_up(self, action: Action) -> Receipt | None:
        if action.tool not in _MAILS:
            return _not_handed_over(action)  # filing can be repeated
        message_id = self._envelope(action).message_id(action)
        if action.progress.get("accepted") or await self.mailbox.has_sent(message_id):
            return await self._sent(action, message_id)
        if action.progress:
            return None
        # This database never handed it over, but a copy may have, and been unable to file it.
        original = await self.mailbox.fetch(MailRefs.of(action).place) if action.tool == REPLY.name else None
        if original and ANSWERED in original.flags:
            return Receipt(note="the mailbox shows the message as answered")
        return _not_handed_over(action)

    async def _sent(self, action: Action, message_id: str) -> Receipt:
        """Tidies the mailbox after a mail has left. No failure here may count against it."""
        try:
            if action.tool == REPLY.name:
                await self.mailbox.flag(MailRefs.of(action).place, SEEN, ANSWERED)
            await self.mailbox.keep_sent(message_id, self._envelope(action).compose(action, message_id))
        except ServiceError as error:
            return Receipt(remote_id=message_id, note=f"sent, but the mailbox does not show it: {error}")
        return Receipt(remote_id=message_id)
