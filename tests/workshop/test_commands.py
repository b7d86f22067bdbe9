"""`try`, `compare` and `chat`, in a new home, as real processes."""

import signal
import subprocess

from tests.support.models import ModelServer, prompt_of
from tests.support.servers import Command, hear_ctrl_c, wait_until


def test_a_take_can_be_had_from_the_scripted_model_and_says_so(tmp_path):
    (command := Command(tmp_path))("init")

    (take,) = command.json("try", "wren", "Do backups matter?", "--model", "scripted")

    assert (take["state"], take["model"]) == ("ready", "scripted (not a real model)")


def test_a_new_owner_changes_a_persona_tries_it_compares_it_and_talks_to_it(tmp_path, serve):
    command, server, file = Command(tmp_path), ModelServer(), tmp_path / "characters" / "wren.md"
    command("init")
    (tmp_path / ".env").write_text(f"OPENAI_BASE_URL={serve(server.app)}/v1\nOPENAI_MODEL=scripted\n")
    file.write_text(file.read_text().replace("dry-witted", "cheerful"))

    takes = command.json("try", "wren", "Do backups matter?", "-n", 3)
    assert len({take["content"] for take in takes}) == 3
    assert all("cheerful" in prompt_of(each) and "backups matter" in prompt_of(each) for each in server.model.requests)

    assert "wren@previous" in command("compare", "wren", "-n", 1).stdout
    assert sorted("dry-witted" in prompt_of(each) for each in server.model.requests[3:]) == [False, True]

    said = command("chat", "wren", stdin="Hello\n/example\n/remember I keep bees.\n").stdout
    assert "Wren: " in said and "Kept as memory" in said and "examples:" in file.read_text()

    server.delay, asked = lambda request: 60, len(server.model.requests)
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command._words(["try", "wren"]), **pipes, preexec_fn=hear_ctrl_c) as slow:
        wait_until(lambda: len(server.model.requests) > asked)
        assert b"Ctrl-C cancels" in slow.stderr.readline()
        slow.send_signal(signal.SIGINT)
        assert (slow.wait(50), b"Traceback" in slow.stderr.read()) == (130, False)


def test_two_versions_are_compared_on_a_model_that_neither_names(tmp_path):
    command, file = Command(tmp_path), tmp_path / "characters" / "wren.md"
    command("init", "--model", "anthropic")
    file.write_text(file.read_text().replace("dry-witted", "cheerful"))

    (pair,) = command.json("compare", "wren", "-n", 1, "--model", "scripted")

    assert pair["a"]["model"] == pair["b"]["model"] == "scripted (not a real model)"
    refused = command("compare", "wren", "anthropic", "--model", "scripted", expect=1)
    assert "anthropic is a model" in refused.stderr
