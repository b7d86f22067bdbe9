"""Follows a page of the manual as its reader would, with sandboxes for the networks and a scripted model.

| On the page | The reader |
|---|---|
| A line `` `path`: `` and then a block | Saves the block. For `.env` it is added, with a sandbox's keys |
| A `sh` block | Runs each line, which must succeed. It stops `greenroom run` after a session |
| A `console` block | The same for each `$ ` line, and finds the lines below it in the output |
| `<!-- model: words -->` before a block | Has the model answer with these words next |
| `<!-- not run: why -->` before a block | Passes over it |

In output, `…` stands for anything, and a number or a weekday for any other.
"""

import logging
import os
import re
import shlex
import signal
from contextlib import contextmanager
from pathlib import Path
from random import Random
from urllib.request import urlopen

from typer.testing import CliRunner

from greenroom.app.setup.scaffolding import networks
from greenroom.cli.display import console, errors
from greenroom.cli.main import build
from greenroom.core.clock import RealClock
from greenroom.core.integration import Profile, Stage
from tests.support.models import ModelServer, Puppet, offered

_BLOCK = re.compile(
    r"(?m)^(?:`(?P<path>[^`\n]+)`:\n\n)?(?P<notes>(?:<!--.*-->\n)*)```(?P<kind>\w*)\n(?P<text>(?s:.*?))^```"
)


def _squeezed(text):
    return re.sub(r"\d+(?:[.,]\d+)*|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b", "0", " ".join(text.split()))


def shows(output, expected):
    """Whether the expected lines are in the output, in their order, however they are wrapped."""
    rest = _squeezed(output)
    for piece in filter(None, map(_squeezed, re.split("[\n…]", expected))):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return True


@contextmanager
def _as_another_process():
    """Commands run in this process, to spare their start-up. This undoes what they leave behind in it."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    logs = [(log, log.level, log.handlers[:]) for log in map(logging.getLogger, ("", "greenroom"))]
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for log, level, before in logs:
            for added in set(log.handlers) - set(before):
                added.close()
            log.handlers[:] = before
            log.setLevel(level)


class Reader:
    def __init__(self, folder, serve, monkeypatch):
        self.folder, self.serve = folder, serve
        self.sandboxes, self.words, self.transcript = {}, [], []
        monkeypatch.chdir(folder)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{serve(ModelServer(Puppet(self._answer)).app)}/v1")
        monkeypatch.setenv("OPENAI_MODEL", "scripted")
        monkeypatch.setenv("GREENROOM_PORT", "0")
        for terminal in (console, errors):  # made at import, with the width of whatever runs the tests
            monkeypatch.setattr(terminal, "width", 100)

    def follow(self, page):
        for block in _BLOCK.finditer(page):
            if "not run:" in block["notes"]:
                continue
            self.words = re.findall(r"<!-- model: (.*) -->", block["notes"])
            if block["path"]:
                self._save(Path(block["path"]), block["text"])
            elif block["kind"] == "sh":
                for line in block["text"].splitlines():
                    self._run(line)
            elif block["kind"] == "console":
                for line, expected in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block["text"]):
                    output = self._run(line)
                    assert shows(output, expected), f"`{line}` printed:\n{output}"

    def _answer(self, request):
        writing = [name for name, schema in offered(request).items() if "content" in schema["properties"]]
        return {"tool": writing[0], "content": self.words.pop(0)} if writing and self.words else None

    def _save(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.name == ".env":
            text = (path.read_text("utf-8") if path.exists() else "") + self._with_sandbox_keys(text)
        path.write_text(text, "utf-8")

    def _open(self, name):
        """Serves a network's sandbox, and returns the line of `.env` that points at it."""
        sandbox = self.sandboxes[name] = networks()[name]().sandbox(Stage(RealClock(), Random(0), self.folder))
        return {sandbox.address_key: self.serve(next(iter(sandbox.apps.values()))) + sandbox.base_path}

    def _with_sandbox_keys(self, text):
        keys = dict(re.findall(r"(?m)^(\w+)=(\S*)", text))
        for name, network in networks().items():
            if keys.keys() & set(network.credentials):
                keys |= self._open(name)
                secrets = self.sandboxes[name].enrol(Profile("wren", "Wren", "", ()), network.section()).secrets
                assert secrets.keys() <= keys.keys(), "the page leaves out a key"
                keys |= secrets
        return "".join(f"{key}={value}\n" for key, value in keys.items())

    def _run(self, line):
        match shlex.split(line, comments=True):
            case ["cd", folder]:
                os.chdir(folder)
                output = ""
            case ["greenroom", "register", *options]:
                self._save(Path(".env"), "{}={}".format(*self._open("moltbook").popitem()))
                output = self._greenroom("register", *options)
                urlopen(re.search(r"http://127\.0\.0\.1\S*claim\S*", output)[0]).close()
            case ["greenroom", "run"]:
                output = self._greenroom("run", "--once")
            case ["greenroom", *words]:
                output = self._greenroom(*words)
            case _:
                raise AssertionError(f"`{line}` is not Greenroom's. Mark its block `not run`.")
        self.transcript.append(f"$ {line}\n{output}")
        return output

    def _greenroom(self, *words):
        with _as_another_process():
            done = CliRunner().invoke(build(), words, prog_name="greenroom", catch_exceptions=False)
        assert done.exit_code == 0, f"`greenroom {shlex.join(words)}` printed:\n{done.output}"
        return done.output
