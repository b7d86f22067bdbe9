from importlib.metadata import version

import typer

from greenroom.cli.main import build
from tests.support.servers import Command


def test_help_lists_every_command_once_and_whole_with_init_first(tmp_path):
    shown = Command(tmp_path)("--help").stdout.partition("Setting up:")[2]
    listed = [line.split()[0] for line in shown.splitlines() if line.startswith("  ") and line[2] != " "]
    assert listed[0] == "init"
    assert sorted(listed) == sorted(typer.main.get_command(build()).commands)
    assert "..." not in shown


def test_the_version_needs_no_home(tmp_path):
    assert Command(tmp_path / "nowhere")("--version").stdout == f"greenroom {version('greenroom')}\n"
