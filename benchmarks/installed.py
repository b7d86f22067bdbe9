"""Installs Greenroom from a wheel and from a git URL, each in a new environment outside the checkout, and uses it.

It downloads every dependency, and the git URL gives the last commit rather than the working tree.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import httpx2

from tests.support.servers import wait_until

ROOT = Path(__file__).parents[1]
TOKEN = "a-token-for-this-trial-only"
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "GREENROOM"))}


def run(*words, folder):
    return subprocess.run(words, cwd=folder, env=ENVIRONMENT, check=True, stdout=subprocess.PIPE, text=True).stdout


def fetch_page(greenroom, home):
    """The page, and each file that it loads."""
    environment = ENVIRONMENT | {"GREENROOM_TOKEN": TOKEN, "PYTHONUNBUFFERED": "1"}
    with (
        (said := home / "said.txt").open("w") as output,
        subprocess.Popen(
            [greenroom, "web", "--port", "0"], cwd=home, env=environment, stdout=output, stderr=output
        ) as web,
    ):
        try:
            address = wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+", said.read_text()))[0]
            with httpx2.Client(
                base_url=address, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False
            ) as client:
                page = client.get("/", follow_redirects=True).raise_for_status().text
                parts = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(/[^"]+)"', page)
                assert "Wren" in page and parts, page
                return [client.get(part).raise_for_status() for part in parts]
        finally:
            web.terminate()


def try_out(source, folder):
    venv.create(folder / "venv", with_pip=True)
    programs, home = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin"), folder / "my home"
    home.mkdir()
    run(programs / "pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", source, folder=home)
    greenroom = programs / "greenroom"
    for example in ("wren", "quill", "moss"):
        run(greenroom, "init", example, "--model", "local", folder=home)
    report = json.loads(run(greenroom, "rehearse", "--model", "scripted", "--hours", "6", "--json", folder=home))
    published = [sum(character["published"].values()) for character in report["characters"]]
    assert all(published) and not report["breaches"], report
    run(greenroom, "reference", "reference", folder=home)
    files = fetch_page(greenroom, home)
    run(greenroom, "backup", folder=home)
    print(f"{folder.name}: rehearsed {sum(published)} writes (scripted), served the page and its {len(files)} files")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, folder=folder)
        try_out(next(folder.glob("*.whl")), folder / "wheel")
        commit = run("git", "rev-parse", "HEAD", folder=ROOT).strip()
        try_out(f"git+{ROOT.as_uri()}@{commit}", folder / "git")


if __name__ == "__main__":
    main()
