"""What a character sees of its mailbox, and under which label."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.core.action import QUEUED, SENT, Action, Draft, Result, State
from greenroom.core.clock import DAY, span
from greenroom.core.errors import Refused
from greenroom.core.integration import Context
from greenroom.core.labels import FOR_OWNERS_EYES, FROM_OWNER, OWNER_ONLY, Label, Trust
from greenroom.core.observation import Cursor, Findings, Kind, Observation, Turn
from greenroom.core.text import one_line, printable
from greenroom.integrations.mail.consent import Consent
from greenroom.integrations.mail.letters import Letter
from greenroom.integrations.mail.post_office import ANSWERED, SEEN, Mailbox, MailRefs, StoredLetter
from greenroom.integrations.mail.settings import MailSettings
from greenroom.integrations.mail.tools import ARCHIVE, DELETE, LIST, MARK_READ, READ, REPLY, SEARCH, SEND

GONE = "the message has left the inbox"
BLOCKED = "the address is in mail.blocked_senders"
_BATCH = 20
_LISTED = 8


def audience_of(address: str) -> str:
    """The private audience of an address, which is also the thread of all correspondence with it."""
    return f"mail:{address}"


@dataclass(frozen=True)
class MailReader:
    context: Context[MailSettings]
    mailbox: Mailbox
    consent: Consent

    async def arrivals(self, cursor: Cursor) -> Findings:
        since = self.context.clock.now() - self.context.settings.answer_days * DAY
        found = await self.mailbox.unread(MailRefs(**cursor).place, since, _BATCH)
        if not found:
            return Findings()
        observations = [self._subject(filed).but(skip=self._never_answered(filed.letter)) for filed in found]
        may_be_more = len(found) == _BATCH or found[-1].is_blank
        return Findings(observations, {"uid": found[-1].place.position}, 1 if may_be_more else None)

    async def expand(self, subject: Observation) -> Observation:
        """Fetches the body of a mail that has reached a step."""
        if subject.kind is not Kind.REPLY:
            return subject
        if not (filed := await self.mailbox.fetch(MailRefs.of(subject).place)):
            return subject.but(skip=GONE)
        opened = await self._opened(filed)
        return opened.but(key=subject.key, skip=await self._why_no_reply(filed))

    async def screen(self) -> Observation:
        """The mail menu. It holds nothing from any message, so what is written from it may go to a contact."""
        book = self.context.settings.address_book
        free = [
            name
            for name, address in book.items()
            if not (await self._written_today(SEND.name, address) or await self.consent.opt_outs.bar(address))
        ]
        return Observation(
            key=self._fresh_key("screen"),
            kind=Kind.FREE,
            tools=(LIST.name, SEARCH.name, SEND.name),
            heading="Your mailbox.",
            text=f"Contacts: {', '.join(free)}." if free else "",
            request="Look at your mail, write to a contact if you have real news, or pass.",
            label=FROM_OWNER,
            choices={"to": tuple(free)},
        )

    async def run(self, draft: Draft) -> Result:
        """Runs a reading tool. Its summary may be stored as public, so it tells nothing of a message."""
        if draft.tool == READ.name:
            return await self._read(draft)
        if draft.tool == SEARCH.name:
            return await self._search(one_line(printable(draft.arguments["query"]), 100))
        found = await self.mailbox.newest(_LISTED)
        listing = self._listing(found, [self._impersonal(filed) for filed in found], FROM_OWNER)
        return Result(summary="listed the inbox" if found else "the inbox is empty", next=listing)

    async def _search(self, query: str) -> Result:
        # Even the number of matches says something of what people wrote, so it is for the owner's eyes.
        found = await self.mailbox.newest(_LISTED, query) if query else []
        lines = [f"{each.letter.name or each.letter.sender}: {one_line(each.letter.subject, 60)}" for each in found]
        listing = self._listing(found, lines, FOR_OWNERS_EYES)
        return Result(summary="searched the inbox", next=listing, earns=bool(found))

    async def _read(self, draft: Draft) -> Result:
        if not (filed := await self.mailbox.fetch(MailRefs(uid=draft.refs[draft.arguments["number"]]).place)):
            raise Refused(GONE)
        subject = (await self._opened(filed)).but(key=self._fresh_key("read"), kind=Kind.FREE)
        if not draft.label.visible_to(subject.label.audience) or await self._why_no_reply(filed):
            subject = subject.but(tools=subject.tools[1:], request="File it, or pass.")
        return Result(summary="read a message", next=subject, earns=SEEN not in filed.flags)

    def _fresh_key(self, name: str) -> str:
        return f"mail:{name}:{self.context.random.getrandbits(64):x}"

    def _impersonal(self, filed: StoredLetter) -> str:
        """Describes a mail in code's own words, so that reading on from here leaves the sender answerable."""
        origin = "automatic" if filed.letter.unanswerable else "from a person"
        state = "answered" if ANSWERED in filed.flags else "read" if SEEN in filed.flags else "unread"
        return f"{state}, {origin}, {span(self.context.clock.now() - filed.arrived_at)} old"

    def _listing(self, found: Sequence[StoredLetter], lines: Sequence[str], label: Label) -> Observation | None:
        if not found:
            return None
        refs = {str(number): filed.place.position for number, filed in enumerate(found, 1)}
        return Observation(
            key=self._fresh_key("list"),
            kind=Kind.FREE,
            tools=(READ.name,),
            heading="Messages, newest first:",
            text="\n".join(f"{number}. {line}" for number, line in zip(refs, lines, strict=True)),
            request="Read one, or pass.",
            label=label,
            refs=refs,
            choices={"number": tuple(refs)},
        )

    def _subject(self, filed: StoredLetter) -> Observation:
        letter = filed.letter
        audience = audience_of(letter.sender) if letter.sender else OWNER_ONLY
        unread = () if SEEN in filed.flags else (MARK_READ.name,)
        return Observation(
            key=f"mail:{letter.fingerprint}",
            kind=Kind.REPLY,
            tools=(REPLY.name, ARCHIVE.name, DELETE.name, *unread),
            # The display name is the sender's own text, so it goes inside the quotation.
            heading=f"Mail from {letter.sender or 'an unknown sender'}:",
            request="Reply, unless it is spam or needs no answer.",
            author=letter.sender,
            title=letter.subject,
            place="inbox",
            thread=audience,
            label=Label(Trust.STRANGER, audience),
            # Never Reply-To: whoever forged From could then read what is private to that address.
            refs=MailRefs(
                uid=filed.place.position,
                message=filed.place.fingerprint,
                message_id=filed.place.message_id,
                to=letter.sender,
                references=" ".join(letter.references),
            ).refs,
            created_at=filed.arrived_at,
            expires_at=self.context.clock.now() + self.context.settings.answer_days * DAY,
        )

    async def _opened(self, filed: StoredLetter) -> Observation:
        letter, subject = filed.letter, self._subject(filed)
        attached = f"[Attached, not opened: {', '.join(letter.attachments)}]" if letter.attachments else ""
        signed = f"[Sender's name: {letter.name}]" if letter.name else ""
        ours = await self.context.engine.history(
            tools=(REPLY.name, SEND.name), states=(State.PUBLISHED,), thread=subject.thread, limit=5
        )
        answered = [Turn(author="you", text=each.content) for each in ours if each.remote_id in letter.references]
        return subject.but(text="\n".join(filter(None, (letter.text, attached, signed))), context=tuple(answered[:1]))

    def _never_answered(self, letter: Letter) -> str | None:
        if self.context.settings.blocks(letter.sender):
            return BLOCKED
        what = "the character's own mail" if letter.sender == self.context.settings.address else letter.unanswerable
        return f"it is {what}, which is never answered" if what else None

    async def _why_no_reply(self, filed: StoredLetter) -> str | None:
        if reason := self._never_answered(filed.letter):
            return reason
        await self.consent.hear(filed)
        if reason := await self.consent.opt_outs.bar(filed.letter.sender):
            return reason
        if ANSWERED in filed.flags:
            return "it has been answered already"
        most = self.context.settings.replies_per_sender
        if len(await self._written_today(REPLY.name, filed.letter.sender)) >= most:
            return f"its sender has had the day's {most} replies"
        return None

    async def _written_today(self, tool: str, address: str) -> Sequence[Action]:
        """Counts today's mail by when it left, since a draft can wait long for its approval."""
        recent = await self.context.engine.history(tools=(tool,), states=(*QUEUED, *SENT), thread=audience_of(address))
        now = self.context.clock.now()
        return [action for action in recent if (action.sent_at or now) > now - DAY]
