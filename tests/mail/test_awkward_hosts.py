"""The real IMAP server, behind a front that gives it other hosts' habits."""

import asyncio
import re
from contextlib import asynccontextmanager, suppress

import pytest

from greenroom.integrations.mail.letters import read_letter
from tests.mail.servers import imap_server, mail
from tests.mail.test_mailbox import choosing


@pytest.fixture(scope="module")
def running_imap():
    with imap_server() as server:
        yield server


@asynccontextmanager
async def front(imap, answer):
    """`answer` gets each command without its tag, and may give the reply itself. `BYE` hangs up."""

    async def join(reader, writer):
        inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", imap.port)

        async def replies():
            while line := await inner_reader.readline():
                writer.write(re.sub(rb"CAPABILITY IMAP4rev1", rb"\g<0> NAMESPACE", line))

        relay = asyncio.create_task(replies())
        with suppress(OSError):
            while line := await reader.readline():
                tag, _, command = line.partition(b" ")
                if (reply := answer(command)) == b"BYE":
                    break
                if not reply and command.startswith(b"NAMESPACE"):
                    reply = b'* NAMESPACE (("" "/")) NIL NIL\r\nTAG OK done'
                writer.write(reply.replace(b"TAG", tag) + b"\r\n") if reply else inner_writer.write(line)
        relay.cancel()
        writer.close()
        inner_writer.close()

    async with await asyncio.start_server(join, "127.0.0.1", 0) as server:
        yield {"AGENT_IMAP_PORT": server.sockets[0].getsockname()[1]}


@pytest.mark.parametrize(("tool", "folder"), [("email_reply", "Sent"), ("email_archive", "Archive")])
@pytest.mark.parametrize("prefix", ["INBOX.", "mail."])
async def test_folders_are_made_and_found_inside_the_personal_namespace(live, keys, imap, tool, folder, prefix):
    def prefixed(command):
        if command.startswith(b"NAMESPACE"):
            return f'* NAMESPACE (("{prefix}" ".")) NIL NIL\r\nTAG OK done'.encode()
        return b"TAG NO nonexistent namespace" if re.match(rf'CREATE "(?!{prefix})'.encode(), command) else None

    imap.put(mail(subject="One"), mail("bob@else.example", "Two"))
    async with front(imap, prefixed) as port:
        await live(keys | port, choosing(tool)).play()

    assert len(imap.flags(prefix + folder)) == 2


@pytest.mark.parametrize("reply", [b"TAG NO [SERVERBUG] Internal error", b"TAG NO corrupt", b"BYE"])
async def test_a_message_that_the_server_chokes_on_waits_alone(live, keys, imap, smtp, reply):
    imap.put(mail(subject="Stuck"), mail("bob@else.example", "Sound"))
    with imap.client() as client:
        client.select("INBOX", readonly=True)
        stuck = [b"UID FETCH %s " % client.uid("SEARCH", "ALL")[1][0].split()[0]]
    async with front(imap, lambda command: reply if command.startswith(tuple(stuck)) else None) as port:
        home = live(keys | port)
        await home.play()
        assert [message["Subject"] for message in smtp.messages] == ["Re: Sound"]
        stuck.clear()
        await home.play(45)

    assert [message["To"] for message in smtp.messages] == ["bob@else.example", "ada@friends.example"]


async def test_a_full_mailbox_holds_the_filing_and_tells_the_owner(live, keys, imap):
    refusals = [b"TAG NO [OVERQUOTA] Not enough disk quota"] * 3
    imap.put(mail())
    async with front(imap, lambda line: refusals and line.startswith(b"UID MOVE") and refusals.pop()) as port:
        home = live(keys | port, choosing("email_archive"), mail={"poll_seconds": 7200})
        await home.play(90)

    assert [*imap.flags("Archive")] == ["A question"]
    assert any("OVERQUOTA" in problem for problem in home.told("problem"))


def test_endless_nesting_is_read_in_one_pass_and_only_up_to_where_it_starts():
    html = f"<p>Hello</p>{'<b>' * 50_000}{'</i>' * 50_000}unseen"
    assert read_letter(f"From: a@b.example\nContent-Type: text/html\n\n{html}".encode()).text == "Hello"
