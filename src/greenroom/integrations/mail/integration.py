"""Mail, as the engine sees it."""

from typing import TYPE_CHECKING

from greenroom.core.integration import Connection, Context, Integration, Profile, Sandbox, Secrets, Stage
from greenroom.integrations.mail.settings import MAILBOX_PASSWORD, MailSettings
from greenroom.integrations.mail.tools import MAILBOX_TOOLS, REPORT

if TYPE_CHECKING:
    from greenroom.integrations.mail.post_office import PostOffice


def _has_mailbox(settings: MailSettings, secrets: Secrets) -> bool:
    return bool(settings.mailbox and settings.address and secrets(MAILBOX_PASSWORD))


class Mail(Integration[MailSettings]):
    name = "mail"
    section = MailSettings
    tools = (*MAILBOX_TOOLS, REPORT)
    credentials = ("AGENT_MAIL_BOX_EMAIL", MAILBOX_PASSWORD)
    other_keys = ("SMTP_PASSWORD",)
    env_example = """
        # --- The character's own mailbox. On Gmail, use an app password and leave out both hosts.
        # AGENT_MAIL_BOX_EMAIL=
        # AGENT_MAIL_BOX_PASSWORD=
        # AGENT_IMAP_SERVER=
        # AGENT_IMAP_SMTP_HOST=

        # --- Reports to you by mail. Without the SMTP keys they are sent from the character's mailbox.
        # ENABLE_EMAIL_REPORTS=true
        # EMAIL_TO=
        # SMTP_HOST=
        # SMTP_USER=
        # SMTP_PASSWORD="""

    def __init__(self, office: "PostOffice | None" = None) -> None:
        self._office = office

    def identity(self, profile: Profile, settings: MailSettings, secrets: Secrets) -> str | None:
        if _has_mailbox(settings, secrets):
            return settings.address
        return f"reports by {settings.relay_user}" if settings.reports else None

    def connect(self, context: Context[MailSettings]) -> Connection:
        from greenroom.integrations.mail.connection import MailboxConnection, RealServers, ReportsConnection

        kind = MailboxConnection if _has_mailbox(context.settings, context.secrets) else ReportsConnection
        return kind(context, self._office or RealServers())

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.integrations.mail.sandbox.office import MailSandbox

        return MailSandbox(stage, Mail)
