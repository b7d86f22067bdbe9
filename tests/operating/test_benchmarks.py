"""`make benchmark` takes hours, so only this would notice a benchmark that a change has left behind."""

import subprocess
import sys

from tests.operating.props import ROOT

FOLDER = ROOT / "benchmarks"


def python(*words):
    return subprocess.run([sys.executable, *words], cwd=ROOT, capture_output=True, encoding="utf-8")


def test_every_benchmark_is_listed_and_can_be_imported():
    refusal = python("-m", "benchmarks", "nonesuch").stderr
    listed = refusal.partition("The benchmarks are ")[2].strip(".\n").split(", ")
    programs = {path.stem: path for path in FOLDER.glob("[!_]*.py")}
    programs |= {f"{path.parent.name}.__main__": path for path in FOLDER.glob("*/__main__.py")}
    assert sorted(listed) == sorted(name.removesuffix(".__main__") for name in programs)
    assert [name for name, path in programs.items() if '__name__ == "__main__"' not in path.read_text("utf-8")] == []

    imported = python("-c", f"import {', '.join(f'benchmarks.{name}' for name in programs)}")
    assert imported.returncode == 0, imported.stderr
