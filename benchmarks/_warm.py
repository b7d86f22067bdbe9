"""Loaded once by the process from which `kills` forks its victims, so that none of them spends its life on imports."""

import sys

import greenroom.cli.live  # noqa: F401
from greenroom.app.installed import installed_catalogue
from greenroom.cli.main import build, main
from greenroom.models.embeddings import embed_now

build()
installed_catalogue()
embed_now(["warm"])


def run(home):
    with (home / "output.log").open("a") as sys.stdout:
        sys.argv = ["greenroom", "--home", str(home), "run"]
        main()
