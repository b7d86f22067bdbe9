import pytest
from typer.testing import CliRunner

from greenroom.cli.main import build


@pytest.fixture
def greenroom(tmp_path):
    """Runs a command on `tmp_path` in this process, which spares the start-up of another."""

    def invoke(*words):
        return CliRunner().invoke(build(), [*map(str, words), "--home", str(tmp_path)], catch_exceptions=False).stdout

    return invoke
