"""`run`, `web`, `rehearse` and `journal` as real processes."""

import csv
import io
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests.support.live import LiveHome
from tests.support.servers import Command, wait_until
from tests.support.theatre import write_character
from tests.web.test_notifications import Phone


def words(home, *arguments):
    return ["-m", "greenroom", "--home", str(home), *map(str, arguments)]


@contextmanager
def served(home, *arguments):
    """Yields the process, and a browser that has opened the address that it printed."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, *words(home, *arguments)], **pipes, encoding="utf-8") as process:
        try:
            address = next(line.split()[-1] for line in process.stdout if line.startswith("Control room: "))
            options = {
                "headers": {"X-Greenroom": address.partition("token=")[2]},
                "timeout": 60,
                "follow_redirects": True,
                "verify": False,
            }
            with httpx2.Client(base_url=address.partition("/?")[0], **options) as browser:
                browser.get(address).raise_for_status()
                yield process, browser
        finally:
            process.kill()


def test_run_serves_elsewhere_when_its_port_is_busy_and_the_sign_in_outlasts_it(tmp_path, serve):
    home = LiveHome(tmp_path, serve, sessions={"steps": 2})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "--port" in home.command("web", "--port", port, expect=1).stderr
        with served(tmp_path, "run", "--port", port) as (process, browser):
            draft = wait_until(lambda: [each for each in browser.get("/api/approvals").json() if each["content"]])[0]
            browser.post(f"/api/approvals/{draft['id']}/approve", json={"revision": 1}).raise_for_status()
            assert wait_until(lambda: home.written)[0].content == draft["content"]
            process.terminate()
            assert process.wait(60) == 0
            assert "Traceback" not in process.stdout.read()

    with served(tmp_path, "web", "--port", 0) as (process, later):
        assert later.headers["X-Greenroom"] == browser.headers["X-Greenroom"]
        later.post("/api/agents", json={"id": "moss", "description": "Dry.", "interests": ["bees"]}).raise_for_status()
        wait_until(lambda: later.get("/api/agents/moss").is_success)
        assert f'"entry-{draft["id"]}"' in later.get("/activity", params={"state": "published"}).text
    token = (tmp_path / "data" / "web-token").read_text().strip()
    assert token not in (tmp_path / "data" / "greenroom.log").read_text()


def test_a_single_session_loads_no_server_and_notifies_before_it_exits(tmp_path, serve):
    home, phone = LiveHome(tmp_path, serve, sessions={"steps": 2}), Phone(serve)
    home.set_env(GREENROOM_NOTIFY=phone.address, GREENROOM_PUBLIC_URL="https://room.example.org")
    done = subprocess.run([sys.executable, "-v", *words(tmp_path, "run", "--once")], capture_output=True, text=True)

    assert done.returncode == 0
    assert "import 'apprise'" in done.stderr and "import 'fastapi'" not in done.stderr
    word = home.texts()[0]["content"].split()[0]
    rows = [*csv.DictReader(io.StringIO(home.command("journal", "--csv", "--search", word).stdout[1:]))]
    assert rows and all(word.lower() in str(row).lower() for row in rows)
    (message,) = phone.heard
    assert f"https://room.example.org/#draft-{rows[-1]['id']}" in message["message"]
    assert rows[-1]["content"] not in message["message"]


def test_a_rehearsal_ends_by_itself_with_a_report_that_needs_nothing_else(tmp_path):
    output = Command(tmp_path)("rehearse", "--model", "scripted", "--hours", 1).stdout

    assert "Control room: http://127.0.0.1:" in output
    report = Path(re.search("The report is saved as (.+)", output)[1])
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [report]
    page = report.read_text(encoding="utf-8")
    assert '<rect class="published"' in page and "not a real model" in page
    assert not re.search(r"<script|<link|\ssrc=|url\(|@import", page)


def test_a_rehearsal_can_stay_open_and_leaves_the_home_alone(tmp_path):
    with served(tmp_path, "rehearse", "--model", "scripted", "--hours", 0.2, "--stay") as (process, browser):
        next(line for line in process.stdout if "stays open" in line)
        assert "published" in browser.get("/activity").text
        assert 'href="/report"' in browser.get("/").text and "Rehearsal report" in browser.get("/report").text
        assert [(each["state"], each["next_at"]) for each in browser.get("/api/agents").json()] == [("finished", None)]
        for path in ("/api/agents", "/api/agents/wren/post"):
            assert browser.post(path, json={"id": "moss"}).status_code == 409
        process.terminate()
        assert process.wait(60) == 0


def test_a_character_that_cannot_run_is_not_left_out_of_the_health_check(tmp_path, serve):
    home = LiveHome(tmp_path, serve, sessions={"steps": 1})
    write_character(tmp_path, "moss", moltbook=False)
    with served(tmp_path, "run") as (_, browser):
        assert "no account" in browser.get("/api/health").json()["problems"]["moss"]
        assert [each["id"] for each in browser.get("/api/agents").json()] == ["moss", "wren"]
    assert home.writes == []
