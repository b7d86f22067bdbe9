"""A real IMAP server (pymap) and a real SMTP server (aiosmtpd), on loopback."""

import asyncio
import imaplib
import os
import socket
import ssl
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager, suppress
from email import message_from_bytes, policy
from email.message import EmailMessage

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.servers import closed_port, wait_until

ADDRESS = "wren@home.example"
PASSWORD = "made-up-for-tests"
# pymap has no option for this, and hashing the password at every login would take most of the tests' time.
_PYMAP = """
import pymap.config, pymap.main, pysasl.hashing
pymap.config.IMAPConfig._get_hash_context = lambda *_: pysasl.hashing.Cleartext()
pymap.main.main()
"""


def mail(sender="Ada <ada@friends.example>", subject="A question", text="How do you keep notes?", **headers):
    message = EmailMessage()
    fields = {"From": sender, "To": ADDRESS, "Subject": subject, "Message_ID": f"<{os.urandom(6).hex()}@x.example>"}
    for name, value in {**fields, **headers}.items():
        message[name.replace("_", "-")] = value
    message.set_content(text)
    return message


class Imap:
    def __init__(self, port, trust):
        self.port, self._trust = port, trust

    @contextmanager
    def client(self):
        with imaplib.IMAP4("127.0.0.1", self.port) as client:
            if "STARTTLS" in client.capabilities:
                client.starttls(self._trust)
            client.login(ADDRESS, PASSWORD)
            yield client

    def put(self, *messages, folder="INBOX", flags=None, at=None):
        with self.client() as client:
            client.create(f'"{folder}"')
            for message in messages:
                assert client.append(f'"{folder}"', flags, at, bytes(message))[0] == "OK"

    def flags(self, folder="INBOX"):
        """By subject."""
        with self.client() as client:
            status, (count,) = client.select(f'"{folder}"', readonly=True)
            if status != "OK" or count == b"0":
                return {}
            items = [item for item in client.fetch("1:*", "(FLAGS BODY.PEEK[HEADER])")[1] if isinstance(item, tuple)]
        return {
            message_from_bytes(head)["Subject"]: {flag.decode() for flag in imaplib.ParseFlags(facts)} - {r"\Recent"}
            for facts, head in items
        }

    def renumber(self):
        """Leaves a new, empty inbox with another UIDVALIDITY."""
        with self.client() as client:
            before = client.status("INBOX", "(UIDVALIDITY)")
            assert client.rename("INBOX", "Before")[0] == "OK"
            assert client.status("INBOX", "(UIDVALIDITY)") != before
            client.delete("Before")

    def empty(self):
        self.renumber()
        with self.client() as client:
            for line in client.list()[1]:
                client.delete(line.decode().split('"/" ')[1])


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def imap_server(certificate=None, trust=None):
    port = closed_port()
    words = [sys.executable, "-c", _PYMAP, "--host", "127.0.0.1", "--port", str(port)]
    words += ["--cert", str(certificate), "--key", str(certificate)] if certificate else ["--no-tls"]
    words += ["--no-service", "managesieve", "dict", "--demo-user", ADDRESS, "--demo-password", PASSWORD]
    environment = {"FQDN": "localhost", "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")}
    with subprocess.Popen(words, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: process.poll() is not None or _listens(port))
            assert process.poll() is None, "pymap did not start"
            yield Imap(port, trust)
        finally:
            process.kill()


def _serving_context(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return context


@asynccontextmanager
async def encrypted_front(port, certificate, hiding):
    """Puts TLS from the first byte before a plain server, as on port 993, and hides one of its abilities."""

    async def carry(reader, writer):
        with suppress(OSError):
            while line := await reader.readline():
                writer.write(line.replace(hiding, b"") if b"CAPABILITY" in line else line)
        writer.close()

    async def join(reader, writer):
        inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(reader, inner_writer), carry(inner_reader, writer))

    async with await asyncio.start_server(join, "127.0.0.1", 0, ssl=_serving_context(certificate)) as front:
        yield front.sockets[0].getsockname()[1]


class Smtp:
    """`answers` maps a command to the reply that it gets once. For DATA, `drop` and `hang` take the mail first."""

    def __init__(self):
        self.port = closed_port()
        self.envelopes, self.answers, self.logins = [], {}, []

    @property
    def messages(self):
        return [message_from_bytes(envelope.content, policy=policy.default) for envelope in self.envelopes]

    def authenticate(self, server, session, envelope, mechanism, credentials):
        self.logins.append(credentials.login.decode())
        return AuthResult(success=credentials.password.decode() == PASSWORD, handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self.answers.pop("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        if (answer := self.answers.pop("RCPT", "250 OK")) == "drop":
            server.transport.abort()
        return answer

    async def handle_DATA(self, server, session, envelope):
        answer = self.answers.pop("DATA", "250 OK")
        if answer[0] not in "45":
            self.envelopes.append(envelope)
        if answer == "drop":
            server.transport.abort()
        if answer == "hang":
            await asyncio.Event().wait()
        return answer


@contextmanager
def smtp_server(certificate=None, *, starts_encrypted=False):
    smtp, options = Smtp(), {"auth_require_tls": False}
    if certificate:
        context = _serving_context(certificate)
        options |= {"ssl_context": context} if starts_encrypted else {"tls_context": context, "require_starttls": True}
    controller = Controller(
        smtp, "127.0.0.1", smtp.port, server_hostname="localhost", authenticator=smtp.authenticate, **options
    )
    controller.start()
    try:
        yield smtp
    finally:
        controller.stop()
