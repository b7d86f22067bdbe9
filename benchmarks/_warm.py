"""Loaded once by the process from which `kills` forks its victims, so that none of them spends its life on imports."""

import sys

import greenroom.cli.live  # noqa: F401
from greenroom.cli.main import build, main
from greenroom.loop.catalogue import Catalogue
from greenroom.models.embeddings import embed_now

build()
Catalogue.installed()
embed_now(["warm"])


def run(home):
    with (home / "output.log").open("a") as sys.stdout:
        sys.argv = ["greenroom", "--home", str(home), "run"]
        main()
