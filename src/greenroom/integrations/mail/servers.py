"""Which servers a character's settings name, and how they are reached."""

import ssl
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from greenroom.core.errors import AccountProblem, GreenroomError
from greenroom.core.http import is_loopback
from greenroom.core.integration import Context
from greenroom.integrations.mail.settings import MAILBOX_PASSWORD, RELAY_PASSWORD, MailSettings, Security

_TLS_PORTS = (465, 993)


@cache
def _system_trust() -> ssl.SSLContext:
    """The system's TLS context, shared because each one parses and holds all of the authorities."""
    return ssl.create_default_context()


def _trusting(authorities: Path) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(authorities)
    return context


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: Security | None
    user: str
    password: str = field(repr=False)
    password_key: str
    ca_file: Path | None
    timeout: float

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    @property
    def starts_encrypted(self) -> bool:
        return self.security == "tls" if self.security else self.port in _TLS_PORTS

    @property
    def may_be_plain(self) -> bool:
        return is_loopback(self.host)

    @cached_property
    def tls(self) -> ssl.SSLContext:
        try:
            return _trusting(self.ca_file) if self.ca_file else _system_trust()
        except OSError as error:
            raise AccountProblem(f"mail.ca_file: {self.ca_file} is not a readable file of PEM certificates") from error

    def untrusted(self, error: ssl.SSLCertVerificationError) -> AccountProblem:
        advice = "For a private server, name its authority in `mail.ca_file`"
        return AccountProblem(f"the certificate of {self} is not trusted ({error.verify_message}). {advice}")

    def unencrypted(self) -> AccountProblem:
        return AccountProblem(f"{self} offers no encryption, so the password was not sent. Check the port")

    def refused_login(self) -> AccountProblem:
        advice = f"Check {self.password_key}; Gmail needs an app password"
        return AccountProblem(f"{self} refused the login of {self.user}. {advice}")


@dataclass(frozen=True)
class Servers:
    context: Context[MailSettings]

    def imap(self) -> Server:
        settings = self.context.settings
        host = _host(settings.imap_host, "AGENT_IMAP_SERVER", settings.address, "imap.gmail.com")
        user = settings.user or settings.address
        return self._server(host, settings.imap_port, settings.imap_security, user, MAILBOX_PASSWORD)

    def smtp(self) -> Server:
        settings = self.context.settings
        host = _host(settings.smtp_host, "AGENT_IMAP_SMTP_HOST", settings.address, "smtp.gmail.com")
        port = settings.smtp_port or (settings.relay_port if host == settings.relay_host else 587)
        return self._server(host, port, settings.smtp_security, settings.user or settings.address, MAILBOX_PASSWORD)

    def relay(self) -> Server:
        settings = self.context.settings
        host = _host(settings.relay_host, "SMTP_HOST", settings.relay_user, "smtp.gmail.com")
        return self._server(host, settings.relay_port, settings.relay_security, settings.relay_user, RELAY_PASSWORD)

    def _server(self, host: str, port: int, security: Security | None, user: str | None, key: str) -> Server:
        settings, password = self.context.settings, self.context.secrets(key) or ""
        if not f"{user}{password}".isprintable():
            raise GreenroomError(
                f"{key} or its login name holds a line break or an invisible character. Type it again."
            )
        ca_file = self.context.home / settings.ca_file.expanduser() if settings.ca_file else None
        return Server(host, port, security, user or "", password, key, ca_file, settings.timeout_seconds)


def _host(chosen: str | None, key: str, address: str | None, gmail: str) -> str:
    """The server's host. A password goes to Gmail unasked only if it is Gmail's."""
    if chosen or (address or "").lower().endswith(("@gmail.com", "@googlemail.com")):
        return chosen or gmail
    raise GreenroomError(f"set {key} in .env to the mail server of {address}.")
