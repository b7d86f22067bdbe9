"""Starts `greenroom` by forking a process that has imported it already, which is most of a command's cost."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from tests.support.servers import start_afresh, wait_until

_READ_ON_IMPORT = ("PYTHON", "HF_", "HOME", "XDG_CACHE_HOME", "LANG", "LC_", "OMP_")


def _read_on_import():
    return {name: value for name, value in os.environ.items() if name.startswith(_READ_ON_IMPORT)}


class ForkServer(ExitStack):
    def __init__(self):
        super().__init__()
        self._turn = threading.Lock()

    @cached_property
    def _process(self):
        words = [sys.executable, "-m", "tests.support.fork_server"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        return self.enter_context(subprocess.Popen(words, cwd=Path(__file__).parents[2], env=one_thread, **pipes))

    def ask(self, **request):
        with self._turn:
            print(json.dumps(request), file=self._process.stdin, flush=True)
            answer = self._process.stdout.readline()
        assert answer, "the fork server has ended"
        return json.loads(answer)

    def starter(self):
        """For `Command.start`. It starts afresh once the test has changed a variable that a fork would not notice."""
        usual = _read_on_import()

        def start(arguments, streams):
            if _read_on_import() != usual:
                return start_afresh(arguments, streams)
            place = {"environment": dict(os.environ), "folder": str(Path.cwd())}
            return Forked(self, self.ask(arguments=arguments, streams=[*map(str, streams)], **place))

        return start


class Forked:
    """As much of `subprocess.Popen` as tests use."""

    def __init__(self, server, pid):
        self._server, self.pid, self.returncode = server, pid, None

    def poll(self):
        if self.returncode is None:
            self.returncode = self._server.ask(poll=self.pid)
        return self.returncode

    def wait(self, timeout=600):
        wait_until(lambda: self.poll() is not None, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)
