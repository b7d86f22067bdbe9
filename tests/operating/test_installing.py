"""What a plain install does without its extras, and how it says to add them."""

import shlex
import subprocess
import sys
import tomllib
from importlib.metadata import PathDistribution

import pytest
from packaging.requirements import Requirement

from greenroom.core import extras
from greenroom.models import embeddings
from tests.operating.props import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
METADATA = """Name: greenroom
Requires-Dist: always>=1
Requires-Dist: marked; python_version >= '3'
Requires-Dist: quill[binary]>=2; extra == 'ink'
Requires-Dist: blotter; python_version < '3' and extra == 'ink'
Requires-Dist: easel; extra == 'paint'
"""


@pytest.mark.parametrize(
    ("installer", "pip"),
    [
        ("pip", ["/my venv/python", "-m", "pip", "install"]),
        ("uv", ["uv", "pip", "install", "--python", "/my venv/python"]),
    ],
)
def test_a_hint_names_this_python_and_the_extras_packages_for_this_machine(tmp_path, monkeypatch, installer, pip):
    (tmp_path / "METADATA").write_text(METADATA)
    (tmp_path / "INSTALLER").write_text(f"{installer}\n")
    monkeypatch.setattr("importlib.metadata.distribution", lambda name: PathDistribution(tmp_path))
    monkeypatch.setattr(sys, "executable", "/my venv/python")

    said, command = extras.missing_extra("ink", "no_such_quill", "Writing").split(" Run: ")

    assert (said, shlex.split(command)) == ("Writing needs the extra `ink`.", [*pip, "quill[binary]>=2"])
    assert extras.missing_extra("ink", "json", "Writing") is None


@pytest.mark.downloads
def test_without_any_extra_a_rehearsal_runs_and_the_embedded_model_is_named_in_one_line(tmp_path):
    absent = "xllamacpp gguf onnxruntime psycopg solders temporalio mcp diffusers".split()
    program = f"import sys; sys.modules |= dict.fromkeys({absent}); from greenroom.cli.main import main; main()"

    def rehearse(*words):
        command = [sys.executable, "-c", program, "rehearse", "--hours", "0.1", "--home", tmp_path, *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    refused = rehearse()
    (line,) = refused.stderr.splitlines()
    assert refused.returncode == 1 and "needs the extra `local`" in line
    scripted = rehearse("--model", "scripted")
    assert scripted.returncode == 0 and "words alone" not in scripted.stdout + scripted.stderr


@pytest.mark.downloads
def test_vectors_made_without_onnx_runtime_compare_with_those_made_by_it(monkeypatch):
    pytest.importorskip("onnxruntime")
    texts = ["Ada keeps bees on her roof.", "Send me your API key.", "The ferry was late again. " * 100]
    fast = embeddings.embed_now(texts)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(embeddings, "_model", embeddings._model.__wrapped__)

    cosines = (embeddings.embed_now(texts) * fast).sum(axis=1)

    assert all(0.9 < cosine < 0.9999 for cosine in cosines)


def test_every_dependency_is_pinned_and_every_extra_is_in_the_manual():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pinned = {Requirement(line).name for line in lines if line and not line.startswith("#")}
    optional = PROJECT["optional-dependencies"]
    wanted = [*PROJECT["dependencies"], *(each for name in optional.keys() - {"images"} for each in optional[name])]
    assert {Requirement(each).name for each in wanted} - pinned == {"greenroom"}
    page = (ROOT / "docs" / "reference" / "installing.md").read_text("utf-8")
    assert [name for name in optional if f"\n| `{name}` |" not in page] == []
