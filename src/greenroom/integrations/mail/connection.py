"""One character's mail: a mailbox, a way to send reports, or both."""

from collections.abc import Mapping, Sequence

from greenroom.core.action import Action, Draft, Receipt, Result
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Connection, Context, SaveProgress, Standing
from greenroom.core.observation import Kind, Observation, Source
from greenroom.core.opt_outs import OptOuts
from greenroom.core.tool import Limit
from greenroom.integrations.mail.composing import Envelope
from greenroom.integrations.mail.consent import Consent
from greenroom.integrations.mail.imap import ImapMailbox
from greenroom.integrations.mail.post_office import Mailbox, PostOffice
from greenroom.integrations.mail.reading import MailReader
from greenroom.integrations.mail.servers import Servers
from greenroom.integrations.mail.settings import RELAY_PASSWORD, MailSettings, is_address
from greenroom.integrations.mail.smtp import SmtpCourier
from greenroom.integrations.mail.tools import MAILBOX_TOOLS, MODE, REPLY, REPORT, limits_for
from greenroom.integrations.mail.writing import MailWriter, ReportMailer


class RealServers:
    mailbox = ImapMailbox
    courier = SmtpCourier


def _reporting(context: Context[MailSettings], office: PostOffice, mailbox: Mailbox | None = None) -> ReportMailer:
    settings, name = context.settings, context.profile.name
    if not (recipient := settings.report_to or settings.owner):
        raise GreenroomError("reports are on, but have nowhere to go. Set EMAIL_TO in .env.")
    if settings.relay_user and context.secrets(RELAY_PASSWORD):
        sender = settings.relay_from or (settings.relay_user if is_address(settings.relay_user) else recipient)
        return ReportMailer(office.courier(Servers(context).relay()), Envelope(name, sender, recipient), bool(mailbox))
    if not mailbox:
        raise GreenroomError(f"reports are on, but nothing can send them. Set SMTP_USER and {RELAY_PASSWORD} in .env.")
    envelope = Envelope(name, settings.address or "", recipient)
    return ReportMailer(office.courier(Servers(context).smtp()), envelope, False, mailbox)


class _Mail(Connection):
    def __init__(self, settings: MailSettings) -> None:
        self._settings = settings
        self.send_seconds = 3 * settings.timeout_seconds

    def limits(self, standing: Standing) -> Mapping[str, Limit]:
        return limits_for(self._settings)


class ReportsConnection(_Mail):
    tools = (REPORT,)
    acts = False

    def __init__(self, context: Context[MailSettings], office: PostOffice) -> None:
        super().__init__(context.settings)
        self._reporting = _reporting(context, office)

    async def check(self) -> Standing:
        await self._reporting.courier.check()
        return Standing(handle=self._reporting.envelope.sender)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        return await self._reporting.send(action, save)

    async def look_up(self, action: Action) -> Receipt | None:
        return await self._reporting.look_up(action)


class MailboxConnection(_Mail):
    keeps_opt_outs = True

    def __init__(self, context: Context[MailSettings], office: PostOffice) -> None:
        super().__init__(settings := context.settings)
        mailbox = office.mailbox(Servers(context).imap())
        self._consent = Consent(OptOuts(context.engine), mailbox)
        self._reading = MailReader(context, mailbox, self._consent)
        self._writing = MailWriter(context, mailbox, office.courier(Servers(context).smtp()), self._consent)
        self._reporting = _reporting(context, office, mailbox) if settings.reports else None
        self.tools = (*MAILBOX_TOOLS, REPORT) if settings.reports else MAILBOX_TOOLS
        self.sources = (
            Source("inbox", Kind.REPLY, self._reading.arrivals, REPLY.name, every=settings.poll_seconds, shared=True),
        )

    async def check(self) -> Standing:
        await self._writing.mailbox.check()
        await self._writing.courier.check()
        return Standing(handle=self._settings.address or "")

    async def expand(self, subject: Observation) -> Observation:
        return await self._reading.expand(subject)

    async def opt_out(self, subject: Observation) -> None:
        await self._consent.keep(subject.author, True, subject.created_at)

    async def screen(self, mode: str) -> Observation | None:
        return await self._reading.screen() if mode == MODE else None

    async def run(self, draft: Draft) -> Result:
        return await self._reading.run(draft)

    async def prepare(self, draft: Draft) -> Sequence[Draft]:
        return [self._writing.prepare(draft)]

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        return await self._sender_of(action).send(action, save)

    async def look_up(self, action: Action) -> Receipt | None:
        return await self._sender_of(action).look_up(action)

    def _sender_of(self, action: Action) -> ReportMailer | MailWriter:
        return self._reporting if self._reporting and action.tool == REPORT.name else self._writing
