"""Real processes, stopped and starved as they are when nobody watches."""

import asyncio
import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from greenroom.app.running import logs
from greenroom.character.secrets import Redactor
from tests.operating.props import ONE_COMMENT, WITHOUT_EMBEDDINGS
from tests.support.live import LiveHome
from tests.support.servers import hear_ctrl_c, wait_until
from tests.support.theatre import write_character

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="signals, pipes and modes are POSIX's")


@contextmanager
def started(home, *words):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-m", "greenroom", "--home", str(home), *words]
    pipes["env"] = os.environ | {"GREENROOM_PORT": "0", "ENVIRONMENT": "dev"}
    with subprocess.Popen(command, **pipes, text=True, preexec_fn=hear_ctrl_c) as process:
        try:
            yield process
        finally:
            process.kill()


class SlowHome(LiveHome):
    """The reply to its one comment, with the challenge in it, is held back until `release` is set."""

    def __init__(self, path, serve):
        self.release = threading.Event()
        super().__init__(path, lambda app: serve(self._holding(app)), **ONE_COMMENT)
        self.set_env(MOLTBOOK_API_TIMEOUT=120, GREENROOM_LEASE_SECONDS=15)

    def _holding(self, app):
        async def wrapped(scope, receive, send):
            async def held(message):
                while (
                    scope.get("method") == "POST" and scope["path"].endswith("/comments") and not self.release.is_set()
                ):
                    await asyncio.sleep(0.02)
                await send(message)

            await app(scope, receive, held)

        return wrapped


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_write_in_flight_is_seen_through(tmp_path, serve, stop):
    home = SlowHome(tmp_path, serve)
    with started(tmp_path, "run") as process:
        wait_until(lambda: home.written)
        process.send_signal(stop)
        assert process.stderr.readline().startswith("Stopping")
        home.release.set()
        said, complaints = process.communicate(timeout=60)

    assert (process.returncode, complaints) == (0, "")
    assert [item.status for item in home.written] == ["verified"]
    assert "published" in said
    assert " DEBUG " in (tmp_path / "data" / "greenroom.log").read_text()
    assert not [path for path in (tmp_path / "data", *tmp_path.glob("data/**/*")) if path.stat().st_mode & 0o077]


def test_a_second_ctrl_c_does_not_wait(tmp_path, serve):
    home = SlowHome(tmp_path, serve)
    with started(tmp_path, "run") as process:
        wait_until(lambda: home.written)
        process.send_signal(signal.SIGINT)
        assert process.stderr.readline().startswith("Stopping")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
        assert process.stderr.read() == ""


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (None, 1)])
def test_a_rehearsal_that_is_stopped_or_loses_its_reader_tidies_up(tmp_path, monkeypatch, stop, code):
    write_character(tmp_path, **WITHOUT_EMBEDDINGS)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with started(tmp_path, "rehearse", "--model", "scripted", "--hours", "10000") as process:
        assert any(line.startswith("Rehearsing") for line in process.stderr)
        assert process.stdout.readline()
        process.send_signal(stop) if stop else process.stdout.close()
        assert process.communicate(timeout=60)[1] == ""

    assert process.returncode == code
    assert not list(tmp_path.glob("greenroom-*"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit a process that is running")
def test_a_disk_that_fills_up_stops_the_writing_with_one_message(tmp_path, serve):
    import resource

    home = LiveHome(tmp_path, serve, **ONE_COMMENT)
    with started(tmp_path, "run") as process:

        def fill(request):
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, 0))
            return 0

        home.models.delay = fill
        (complaint,) = process.communicate(timeout=60)[1].splitlines()

    assert process.returncode == 3
    assert "greenroom.db" in complaint and "Nothing is sent" in complaint
    assert home.writes == []


def test_a_damaged_database_stops_a_run_with_one_message(tmp_path, serve):
    home = LiveHome(tmp_path, serve, **ONE_COMMENT)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "greenroom.db").write_bytes(damage := os.urandom(8192))

    (complaint,) = home.command("run", expect=3).stderr.splitlines()
    assert "greenroom doctor" in complaint
    assert (tmp_path / "data" / "greenroom.db").read_bytes() == damage
    assert home.sandbox.requests == []


def test_the_log_is_rotated_private_and_free_of_secrets(tmp_path):
    secret, logger = "a-password-of-mine", logging.getLogger("greenroom.test")
    handler = logs.log_to(tmp_path, Redactor({"SMTP_PASSWORD": secret}), "WARNING")
    try:
        handler.maxBytes = 100
        for _ in range(6):
            logger.warning("%s\nforged", secret)
        logger.info("chatter")
    finally:
        logging.getLogger().removeHandler(handler)
        logging.getLogger("greenroom").setLevel(logging.NOTSET)
        handler.close()

    files = list(tmp_path.iterdir())
    assert [path.stat().st_mode & 0o777 for path in files] == [0o600] * (1 + logs.OLD_FILES)
    for text in (path.read_text() for path in files):
        assert "[secret]\n    forged" in text and secret not in text and "chatter" not in text
