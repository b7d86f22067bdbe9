"""`python -m scripts.platforms` checks that the pinned dependencies resolve, wheels only, wherever the manual says.

It reads the package index and installs nothing. The exceptions here are those of `docs/reference/installing.md`.
"""

import os
import subprocess
import sys
import time
import tomllib
from itertools import product
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
LACKS = {
    "x86_64-unknown-linux-gnu": set(),
    "aarch64-unknown-linux-gnu": set(),
    "x86_64-unknown-linux-musl": {"local"},
    "aarch64-unknown-linux-musl": {"local"},
    "x86_64-apple-darwin": {"mcp"},  # cryptography has no wheel
    "aarch64-apple-darwin": set(),
    "x86_64-pc-windows-msvc": set(),
    "aarch64-pc-windows-msvc": {"postgres", "solana", "temporal"},
}
"""Each platform, and the extras that cannot be installed on it."""
UNSUPPORTED = {("aarch64-pc-windows-msvc", "3.11")}  # PyYAML has no wheel
UNCHECKED = {"dev", "images"}
_PAUSES = (5, 30)


def problem_on(platform: str, python: str, extras: set[str]) -> str:
    """Empty if all resolves. The index is asked again unless it gave an answer."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--quiet", "--python", sys.executable]
    command += ["--constraints=constraints.txt", "--only-binary=:all:", *(f"--extra={extra}" for extra in extras)]
    command += [f"--python-platform={platform}", f"--python-version={python}"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0", "UV_HTTP_TIMEOUT": "180"}
    for pause in (0, *_PAUSES):
        time.sleep(pause)
        done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
        if not done.returncode or "No solution found" in done.stderr:
            return done.stderr if done.returncode else ""
    sys.exit(done.stderr)


def main() -> None:
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"].keys()
    targets = [target for target in product(LACKS, PYTHONS) if target not in UNSUPPORTED]
    failed = 0
    for platform, python in targets:
        if problem := problem_on(platform, python, extras - UNCHECKED - LACKS[platform]):
            failed += 1
            print(f"Python {python} on {platform}: {problem}")
    print(f"The dependencies resolve on {len(targets) - failed} of {len(targets)} pairs of a Python and a platform.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
