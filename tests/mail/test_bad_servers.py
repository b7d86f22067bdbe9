"""IMAP servers of the test's own that are slow, or speak nonsense."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

import pytest

from greenroom.core.errors import Uncertain
from greenroom.integrations.mail.imap import ImapMailbox
from greenroom.integrations.mail.servers import Server


class Scripted:
    """Says OK to everything, after the lines in `answers`. It never answers the command that it `stalls_at`."""

    def __init__(self, answers=None, stalls_at=None):
        self.answers = {b"CAPABILITY": b"* CAPABILITY IMAP4rev1\r\n", **(answers or {})}
        self.stalls_at, self.stalled, self.left = stalls_at, asyncio.Event(), asyncio.Event()

    async def _talk(self, reader, writer):
        writer.write(b"* OK ready\r\n")
        with suppress(OSError):
            while line := await reader.readline():
                tag, *words = line.split()
                command = words[1] if words[0] == b"UID" else words[0]
                if command == self.stalls_at:
                    self.stalled.set()
                else:
                    writer.write(self.answers.get(command, b"") + tag + b" OK done\r\n")
        writer.close()
        self.left.set()

    @asynccontextmanager
    async def mailbox(self):
        async with await asyncio.start_server(self._talk, "127.0.0.1", 0) as server:
            port = server.sockets[0].getsockname()[1]
            yield ImapMailbox(Server("127.0.0.1", port, None, "wren", "made-up", "KEY", None, timeout=60))


async def test_a_stalled_server_holds_no_shared_thread_and_is_hung_up_on():
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    server = Scripted(stalls_at=b"EXAMINE")
    async with server.mailbox() as mailbox, asyncio.timeout(20):
        check = asyncio.create_task(mailbox.check())
        await server.stalled.wait()
        assert await asyncio.to_thread(lambda: "free") == "free"
        check.cancel()
        await server.left.wait()


@pytest.mark.parametrize(
    "answers",
    [
        {b"EXAMINE": b"* OK [UIDVALIDITY soon] hm\r\n"},
        {b"SEARCH": b"* SEARCH one two\r\n"},
    ],
    ids=["validity", "search"],
)
async def test_a_garbled_answer_is_the_servers_failure(answers):
    async with Scripted(answers).mailbox() as mailbox:
        with pytest.raises(Uncertain, match="cannot be read"):
            await mailbox.newest(5)
