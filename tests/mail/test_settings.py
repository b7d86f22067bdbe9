from dataclasses import replace

import pytest

from greenroom.core.errors import AccountProblem
from greenroom.integrations.mail.connection import RealServers
from greenroom.integrations.mail.post_office import Folder
from greenroom.integrations.mail.servers import Server
from tests.mail.servers import ADDRESS, PASSWORD, encrypted_front, imap_server, mail, smtp_server

MAILBOX = {"AGENT_MAIL_BOX_EMAIL": "agent@gmail.com", "AGENT_MAIL_BOX_PASSWORD": PASSWORD}
REPORTS = {"ENABLE_EMAIL_REPORTS": "true", "EMAIL_TO": "me@home.example"}
RELAY = {"SMTP_USER": "me@gmail.com", "SMTP_PASSWORD": PASSWORD}


@pytest.mark.parametrize(
    ("keys", "tools"),
    [
        (MAILBOX, {"email_reply"}),
        (MAILBOX | {"USE_AGENT_MAILBOX": "false"}, set()),
        (MAILBOX | REPORTS, {"email_reply", "email_report"}),
        (MAILBOX | REPORTS | RELAY | {"USE_AGENT_MAILBOX": "false"}, {"email_report"}),
        (RELAY, set()),
    ],
)
def test_the_keys_decide_what_is_on(live, keys, tools):
    assert live(keys).runtime.cast["wren"].tools.keys() & {"email_reply", "email_report"} == tools


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        (MAILBOX | {"AGENT_MAIL_BOX_EMAIL": ADDRESS}, "AGENT_IMAP_SERVER"),
        (MAILBOX | {"AGENT_IMAP_SERVER": "imap.home.example:993"}, "AGENT_IMAP_SERVER"),
        (MAILBOX | {"SMTP_PORT": "70000"}, "SMTP_PORT"),
        (MAILBOX | REPORTS | {"EMAIL_TO": "a@x.example, b@x.example"}, "EMAIL_TO"),
        (RELAY | {"ENABLE_EMAIL_REPORTS": "true"}, "EMAIL_TO"),
        (REPORTS, "SMTP_USER"),
    ],
)
def test_a_wrong_or_missing_key_is_named(live, keys, named):
    (problem,) = live(keys).problems
    assert named in problem


class Remote(Server):
    """A test server on loopback, held to the rule for any other host."""

    may_be_plain = False


@pytest.fixture(scope="module")
def plain_imap():
    with imap_server() as imap:
        yield imap


async def test_tls_from_the_first_byte_is_verified_and_a_server_without_move_still_moves(plain_imap, certificates):
    plain_imap.put(mail(subject="Struck out by the owner"), flags=r"(\Deleted)")
    plain_imap.put(mail())
    async with encrypted_front(plain_imap.port, certificates.server, hiding=b" MOVE") as port:
        server = Remote("127.0.0.1", port, "tls", ADDRESS, PASSWORD, "KEY", certificates.authority, 30)
        with pytest.raises(AccountProblem, match="not trusted"):
            await RealServers().mailbox(replace(server, ca_file=None)).check()
        mailbox = RealServers().mailbox(server)
        (filed,) = await mailbox.newest(5)
        assert await mailbox.move(filed.place, Folder.TRASH)

    assert ([*plain_imap.flags()], [*plain_imap.flags("Trash")]) == (["Struck out by the owner"], ["A question"])


async def test_plain_text_is_for_loopback_alone(plain_imap):
    def server(kind, port):
        return kind("127.0.0.1", port, None, ADDRESS, PASSWORD, "KEY", None, 30)

    with smtp_server() as smtp:
        for client, port in ((RealServers().courier, smtp.port), (RealServers().mailbox, plain_imap.port)):
            with pytest.raises(AccountProblem, match="no encryption"):
                await client(server(Remote, port)).check()
            await client(server(Server, port)).check()
    assert smtp.logins == [ADDRESS]
    assert not Server("mail.home.example", 143, None, "", "", "", None, 1).may_be_plain
