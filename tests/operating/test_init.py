import io
import itertools
import re

import pytest

from greenroom.app.installed import installed_catalogue
from greenroom.app.keys import known_keys
from greenroom.app.opening import home_cast_files
from greenroom.app.setup.scaffolding import NewCharacter, bundled_characters, env_template
from greenroom.character.home import Home
from greenroom.cli.initialising import Interview
from greenroom.core.errors import GreenroomError
from tests.operating.props import contents, ollama
from tests.support.servers import closed_port


@pytest.fixture(autouse=True)
def no_ollama(sealed, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed_port()}")


def cast_of(path):
    return {character.id: character for character in home_cast_files(Home(path), installed_catalogue()).sound()}


def test_every_bundled_character_loads_under_a_new_name(greenroom, tmp_path):
    names = itertools.chain(["no", "007", "Zoë", "a-b", "小鸟"], (f"x{number}" for number in itertools.count()))
    ids = dict(zip(bundled_characters(), names, strict=False))
    for example, character_id in ids.items():
        greenroom("init", character_id, "--example", example)

    cast = cast_of(tmp_path)
    assert cast.keys() == set(ids.values())
    assert (cast["no"].name, cast["007"].name) == ("No", "007")
    assert all(f" are {each.name}" in each.persona[:30] and not each.settings.model for each in cast.values())


def test_a_running_ollama_gives_its_newest_model_that_writes(greenroom, tmp_path, serve, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", serve(ollama("nomic-embed-text:latest", "qwen3:8b", "gemma3:4b")))
    assert "qwen3:8b, gemma3:4b" in greenroom("init")
    monkeypatch.setenv("OPENAI_API_KEY", "a key of the test's own")
    greenroom("init", "moss")

    assert {name: each.settings.model for name, each in cast_of(tmp_path).items()} == {
        "wren": "ollama:qwen3:8b",
        "moss": None,
    }


def test_questions_take_numbers_and_names_and_are_asked_again_after_a_mistake(tmp_path, serve, monkeypatch, capsys):
    monkeypatch.setenv("OLLAMA_HOST", serve(ollama("qwen3:8b", "gemma3:4b")))
    monkeypatch.setattr("sys.stdin", io.StringIO("mos\nmoss\n../up\npip\n99\n2\n"))

    assert Interview(Home(tmp_path), asks=True).character(None, None, None) == NewCharacter(
        "pip", "moss", "ollama:gemma3:4b"
    )
    assert "Did you mean `moss`?" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"*.pyc", b"*.pyc\n.env\ndata/\n"),
        (b"\xef\xbb\xbf/.env\r\n# caf\xe9\r\n", b"\xef\xbb\xbf/.env\r\n# caf\xe9\r\ndata/\r\n"),
        (b".env\n/data\n", b".env\n/data\n"),
    ],
)
def test_a_gitignore_is_added_to(greenroom, tmp_path, before, after):
    (tmp_path / ".gitignore").write_bytes(before)
    greenroom("init")
    assert (tmp_path / ".gitignore").read_bytes() == after


def test_nothing_is_overwritten_and_no_character_is_added_unasked(greenroom, tmp_path):
    greenroom("init", "pip")
    (tmp_path / ".env").write_text("MOLTBOOK_API_KEY=mine\n")
    before = contents(tmp_path)
    greenroom("init")
    assert "exists already" in greenroom("init", "PIP", "--example", "ergo", "--model", "groq")
    assert contents(tmp_path) == before


def test_a_predecessors_personas_are_not_pushed_aside(greenroom, tmp_path):
    (tmp_path / "config" / "agents").mkdir(parents=True)
    (tmp_path / "config" / "agents" / "ada.json").write_text('{"id": "ada", "description": "Keeps bees."}')
    with pytest.raises(GreenroomError, match="greenroom import"):
        greenroom("init", "pip", "--model", "openai")
    assert [*cast_of(tmp_path)] == ["ada"]


@pytest.mark.parametrize("words", [["../up"], ["--example", "nobody"], ["--model", "gpt-4o"], ["--model", "ollama"]])
def test_a_wrong_flag_makes_nothing(greenroom, tmp_path, words):
    with pytest.raises(GreenroomError):
        greenroom("init", *words)
    assert not contents(tmp_path)


def test_the_env_file_names_only_real_keys_and_every_service():
    keys, catalogue = set(re.findall(r"(?m)^# (\w+)=", env_template())), installed_catalogue()
    assert keys - known_keys(catalogue) == set()
    assert {key for integration in catalogue.integrations for key in integration.credentials} - keys == set()


@pytest.mark.parametrize("name", ["Zoë", "小明", "सीता"])
def test_an_id_may_be_in_any_script(greenroom, tmp_path, name):
    greenroom("init", name, "--model", "openai")
    assert [each.id for each in home_cast_files(Home(tmp_path), installed_catalogue()).sound()] == [name]


@pytest.mark.parametrize("example", ["ergo", "moss"])
def test_a_character_is_made_for_the_networks_that_are_named(greenroom, tmp_path, example):
    said = greenroom("init", "pip", "--example", example, "--network", "Bluesky", "--network", "x")

    assert cast_of(tmp_path)["pip"].named & {"bluesky", "moltbook", "x"} == {"bluesky", "x"}
    assert "BLUESKY_APP_PASSWORD" in said and "greenroom register" not in said
    with pytest.raises(GreenroomError, match="Did you mean `bluesky`"):
        Interview(Home(tmp_path), asks=False).character("pop", None, None, ["blusky"])


def test_a_server_of_ones_own_needs_no_key(greenroom, tmp_path):
    assert "Set OPENAI_API_KEY" in greenroom("init", "pip", "--model", "openai:big")
    (tmp_path / ".env").write_text("OPENAI_BASE_URL=http://127.0.0.1:8000/v1\n")
    said = greenroom("init", "kit", "--model", "openai:big")
    assert "OPENAI_API_KEY" not in said and "greenroom try kit" in said
