"""Real mail servers. Their clients load only for a character that has mail."""

from greenroom.integrations.mail.imap import ImapMailbox
from greenroom.integrations.mail.smtp import SmtpCourier


class RealServers:
    mailbox = ImapMailbox
    courier = SmtpCourier
