"""A short command's time is nearly all imports, so these hold what each may load."""

import pytest

from greenroom.cli.main import build
from tests.support.servers import Command
from tests.support.theatre import write_character

FOR_RUNNING = {"alembic", "anyio", "fastapi", "genai_prices", "httpx2", "jinja2", "numpy", "onnxruntime", "rapidfuzz"}
THE_ENGINE = {"greenroom.character.model", "greenroom.app.installed", "greenroom.loop.runtime", "yaml"}


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    write_character(home := tmp_path_factory.mktemp("home"))
    (home / ".env").write_text("MOLTBOOK_API_KEY=made-up\nOPENAI_BASE_URL=http://127.0.0.1:9/v1\nOPENAI_MODEL=any\n")
    Command(home)("status")
    return Command(home)


@pytest.mark.parametrize(
    ("words", "spared"),
    [
        ("--help", {"sqlalchemy", *THE_ENGINE}),
        ("review list --character wren", THE_ENGINE),
        ("journal wren", THE_ENGINE),
        ("status", set()),
    ],
)
def test_a_command_loads_only_what_it_uses(command, monkeypatch, words, spared):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    loaded = {line.rpartition("|")[2].strip() for line in command(*words.split()).stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & (FOR_RUNNING | spared)


def test_a_command_that_reads_only_the_database_still_knows_the_characters(tmp_path):
    command = Command(tmp_path)
    assert "there are no characters" in command("journal", expect=1).stderr
    assert not (tmp_path / "data").exists()
    write_character(tmp_path)
    assert command.json("journal", "wren") == []
    assert "Did you mean `wren`?" in command("journal", "wran", expect=1).stderr


def test_only_the_named_command_is_prepared():
    assert len(build(["--home", "run", "status"]).registered_groups) == 1
    assert len(build(["statsu", "run"]).registered_groups) == len(build().registered_groups) > 10
