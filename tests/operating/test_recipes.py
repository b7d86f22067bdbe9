"""The recipes in deploy/, with this machine's two paths put in and nothing else changed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.operating.props import ONE_COMMENT, ROOT
from tests.support.live import LiveHome
from tests.support.servers import wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the recipes are for POSIX")
BARE = {"PATH": "/usr/bin:/bin", "HF_HUB_OFFLINE": "1"}


def recipe(name, home):
    text = (ROOT / "deploy" / name).read_text()
    return text.replace("/opt/greenroom/bin", str(Path(sys.executable).parent)).replace("/var/lib/greenroom", str(home))


def service(name, home):
    unit = recipe(f"systemd/{name}.service", home)
    environment = BARE | dict(re.findall(r"(?m)^Environment=(\w+)=(.*)", unit))
    words = shlex.split(re.search(r"(?m)^ExecStart=(.*)", unit)[1])
    return subprocess.Popen(words, env=environment, cwd=os.sep, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_units(tmp_path):
    for unit in (ROOT / "deploy" / "systemd").iterdir():
        (tmp_path / unit.name).write_text(recipe(f"systemd/{unit.name}", tmp_path))
    done = subprocess.run(["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True)
    assert done.returncode == 0
    assert "greenroom" not in done.stderr, "an unknown setting is only warned of"


def test_the_service_publishes_is_backed_up_while_it_runs_and_stops(tmp_path, serve):
    home = LiveHome(tmp_path, serve, **ONE_COMMENT)
    with service("greenroom", tmp_path) as running:
        try:
            wait_until(lambda: [item for item in home.written if item.status == "verified"])
            assert service("greenroom-backup", tmp_path).wait(60) == 0
            assert running.poll() is None
        finally:
            running.terminate()
    assert running.returncode == 0

    (backup,) = (tmp_path / "data" / "backups").iterdir()
    assert backup.stat().st_mode & 0o777 == 0o600
    assert "greenroom resume" in home.command("restore", backup).stdout
    assert [action["state"] for action in home.texts()] == ["published"]


def test_each_line_of_the_crontab_does_its_work_and_mails_nothing(tmp_path, serve):
    home, crontab = LiveHome(tmp_path, serve, **ONE_COMMENT), recipe("crontab", tmp_path)
    environment = BARE | {"HOME": str(tmp_path)} | dict(re.findall(r"(?m)^(\w+)=(.*)", crontab))
    for line in re.findall(r"(?m)^(?:[\d*/,-]+ ){5}(.*)", crontab):
        assert "%" not in line, "cron reads it as the end of the command"
        done = subprocess.run(["/bin/sh", "-c", line], env=environment, cwd=os.sep, input=b"", capture_output=True)
        assert (done.returncode, done.stdout + done.stderr) == (0, b"")

    assert [item.status for item in home.written] == ["verified"]
    assert list(tmp_path.glob("data/backups/*.zip"))
