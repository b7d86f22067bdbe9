"""Real servers and real processes."""

import json
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import uvicorn


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition was not met in time"
        time.sleep(0.05)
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
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Command:
    """`greenroom`, in a process of its own, on one home."""

    def __init__(self, home):
        self.home = home

    def _words(self, arguments):
        return [sys.executable, "-m", "greenroom", "--home", str(self.home), *map(str, arguments)]

    def __call__(self, *arguments, expect=0, stdin=""):
        done = subprocess.run(self._words(arguments), input=stdin, capture_output=True, encoding="utf-8", timeout=600)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    @contextmanager
    def running(self, *arguments):
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        with subprocess.Popen(self._words(arguments), **quiet) as process:
            try:
                yield process
            finally:
                process.kill()
