"""Real servers and real processes."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

_GREENROOM = (sys.executable, "-m", "greenroom")
_held_ports = []


def wait_until(condition, seconds=90):
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "the condition was not met in time"
        time.sleep(min(0.002 + waited / 10, 0.5))  # asking may cost a process, so the longer the wait, the less often
    return result


@contextmanager
def serving(app):
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", log_config=None, timeout_graceful_shutdown=0))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    wait_until(lambda: server.started)
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join(10)
        listener.close()


def hear_ctrl_c():
    """For `preexec_fn`. A shell's background job, as this test run may be, passes on an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def closed_port():
    """A port on which nothing listens, until the caller starts a server there."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port = holder.getsockname()[1]
    # Linux gives a bound port to nobody else, yet refuses connections to it and lets a server ask for it by number.
    _held_ports.append(holder) if sys.platform == "linux" else holder.close()
    return port


def start_afresh(arguments, streams):
    """Starts `greenroom` in a new interpreter, with three files for its input, output and errors."""
    stdin, stdout, stderr = map(Path, streams)
    with stdin.open("rb") as given, stdout.open("ab") as said, stderr.open("ab") as complaints:
        return subprocess.Popen([*_GREENROOM, *arguments], stdin=given, stdout=said, stderr=complaints)


class Command:
    """`greenroom`, in a process of its own, on one home."""

    start = staticmethod(start_afresh)
    """Tests fork instead, unless they are marked `afresh`."""

    def __init__(self, home):
        self.home = home

    def _arguments(self, arguments):
        return ["--home", str(self.home), *map(str, arguments)]

    def _words(self, arguments):
        return [*_GREENROOM, *self._arguments(arguments)]

    @contextmanager
    def _started(self, arguments, streams):
        process = self.start(self._arguments(arguments), streams)
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    def __call__(self, *arguments, expect=0, stdin=""):
        with TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
            streams[0].write_text(stdin, "utf-8")
            with self._started(arguments, streams) as process:
                code = process.wait(600)
            done = subprocess.CompletedProcess(arguments, code, *(path.read_text("utf-8") for path in streams[1:]))
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    @contextmanager
    def running(self, *arguments):
        with TemporaryDirectory() as folder:
            (complaints := Path(folder, "stderr")).touch()
            try:
                with self._started(arguments, [os.devnull, os.devnull, complaints]) as process:
                    yield process
            finally:
                sys.stderr.write(complaints.read_text("utf-8", "replace"))
