"""What is built and published: the wheel, the reference pages and the tutorial's package."""

import os
import re
import shutil
import subprocess
import sys
from zipfile import ZipFile

from greenroom.cli.reference import write_reference
from tests.operating.props import ROOT
from tests.support.servers import Command
from tests.support.theatre import write_character

SOURCE = ROOT / "src"


def test_the_wheel_holds_every_template_sample_and_migration(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    files = {path for path in (SOURCE / "greenroom").rglob("*") if path.is_file() and "__pycache__" not in path.parts}
    assert {path.relative_to(SOURCE).as_posix() for path in files} - packed == set()
    assert any(name.endswith("/LICENSE") for name in packed)


def test_the_reference_is_current_and_names_every_declared_key(tmp_path):
    for page in write_reference(tmp_path):
        is_current = page.read_bytes() == (ROOT / "docs" / "reference" / page.name).read_bytes()
        assert is_current, f"{page.name} is out of date. Run `greenroom reference docs/reference`."
    marks = [mark for path in SOURCE.rglob("*.py") for mark in re.findall(r"\bEnv\((.*?)\)", path.read_text("utf-8"))]
    settings = (tmp_path / "settings.md").read_text("utf-8")
    assert [key for key in re.findall(r'"(\w+)"', " ".join(marks)) if f"`{key}`" not in settings] == []


def test_no_source_file_needs_posix():
    posix = (
        r"\b(?:import|from) (?:fcntl|pwd|grp|termios|resource|pty)\b|\.add_signal_handler\(|SIG(?:HUP|USR|KILL|ALRM)"
    )
    posix += r"|\bos\.(?:fork|getuid|geteuid|fchmod|chown|killpg|getloadavg|O_DIRECTORY)\b|%-[dHIm]|\.read_text\(\)"
    assert [path for path in SOURCE.rglob("*.py") if re.search(posix, path.read_text("utf-8"))] == []


def write_tutorial(part, example, folder):
    """Saves the files in one part of the page, which must be those of the example."""
    page = (ROOT / "docs" / "writing-an-integration.md").read_text("utf-8").split("## Adding a network")[part]
    for name, text in re.findall(r"(?ms)^`([\w./]+)`:\n\n```\w+\n(.*?)^```", page):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
        if not name.startswith("characters/"):
            assert text == (ROOT / "examples" / example / name).read_text("utf-8")


def test_the_tutorial_is_installed_by_its_entry_point_and_rehearsed(tmp_path, monkeypatch):
    write_tutorial(0, "greenroom-guestbook", tmp_path)
    assert install_and_rehearse(tmp_path, monkeypatch) == {"answer_entry": 2}


def test_the_tutorials_network_is_installed_and_rehearsed(tmp_path, monkeypatch):
    write_tutorial(1, "greenroom-perch", tmp_path)
    assert install_and_rehearse(tmp_path, monkeypatch, "robin").keys() == {"perch_post", "perch_reply"}


def test_an_integration_written_for_the_first_release_still_works(tmp_path, monkeypatch):
    """The archive is the tutorial's package as it was released, and is never made again."""
    shutil.unpack_archive(ROOT / "tests/operating/formats/guestbook-0.1.tar.xz", tmp_path, filter="data")
    write_character(tmp_path, "host", guestbook=True)
    assert install_and_rehearse(tmp_path, monkeypatch) == {"answer_entry": 2}


def install_and_rehearse(tmp_path, monkeypatch, character="host"):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--disable-pip-version-check"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", tmp_path]
    subprocess.run(install, check=True, capture_output=True)
    monkeypatch.setenv("PYTHONPATH", os.fspath(tmp_path / "site"), prepend=os.pathsep)

    report = Command(tmp_path).json("rehearse", character, "--model", "scripted", "--hours", 1)

    assert report["breaches"] == []
    return report["characters"][0]["published"]
