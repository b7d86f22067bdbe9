"""Runs this checkout's `greenroom`, and any other's that is named, on homes of their own. Linux only."""

import compileall
import os
import subprocess
import sys
from pathlib import Path
from random import Random
from typing import NamedTuple

import greenroom
from benchmarks._data import data_file
from greenroom.core.clock import DAY, RealClock
from greenroom.core.integration import Stage
from greenroom.networks.moltbook.integration import Moltbook
from tests.support.models import ModelServer
from tests.support.servers import serving
from tests.support.theatre import INTERESTS, write_character

# A child's peak memory begins at its parent's, so a small process stands between.
_METER = """
import os, resource, sys
failed = os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print("", used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(failed)
"""


class Use(NamedTuple):
    seconds: float
    """Of the processor, in all threads."""
    megabytes: float


class Program(NamedTuple):
    name: str
    words: list[str]
    environment: dict[str, str]

    def has(self, command):
        return not subprocess.run(
            [*self.words, command, "--help"], env=self.environment, capture_output=True
        ).returncode

    def start(self, home, *arguments):
        words = [*self.words, "--home", home, *arguments]
        return subprocess.Popen(words, env=self.environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)

    def measure(self, home, *arguments):
        words = [sys.executable, "-Sc", _METER, *self.words, "--home", home, *arguments]
        printed = subprocess.check_output(words, env=self.environment, stdin=subprocess.DEVNULL)
        return Use(*map(float, printed.split()[-2:]))


def add_rivals(parser):
    parser.add_argument("--against", nargs="+", default=[], metavar="PATH", help="another checkout's `greenroom`")


def programs(options):
    compileall.compile_dir(greenroom.__path__[0], quiet=1)  # as an installer does
    unusual = ("PYTHONDONTWRITEBYTECODE", "OMP_NUM_THREADS")
    ours = {name: value for name, value in os.environ.items() if name not in unusual}
    theirs = {name: value for name, value in ours.items() if name != "PYTHONPATH"}
    rivals = [Program(path, [str(Path(path).absolute())], theirs) for path in options.against]
    return [*rivals, Program("this checkout", [sys.executable, "-m", "greenroom"], ours)]


def make_home(home, size, servers):
    """Default settings, real posts in a sandbox, and a scripted model under a hosted one's name and price."""
    sandbox = Moltbook().sandbox(Stage(RealClock(), Random(0), home, data_file("posts.jsonl")))
    lines = [
        f"MOLTBOOK_BASE_URL={servers.enter_context(serving(next(iter(sandbox.apps.values()))))}/api/v1",
        f"OPENAI_BASE_URL={servers.enter_context(serving(ModelServer().app))}/v1",
        "OPENAI_MODEL=gpt-4o-mini",
    ]
    for number in range(size):
        write_character(home, name := f"c{number}", interests=Random(number).sample(INTERESTS, 3))
        account = sandbox.world.register(name, age=30 * DAY, claimed=True)
        lines.append(f"MOLTBOOK_API_KEY_{name.upper()}={account.key}")
    (home / ".env").write_text("\n".join(lines))
    return sandbox
