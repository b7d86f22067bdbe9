"""The `greenroom` command."""

import importlib
import io
import os
import pkgutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli import commands
from greenroom.cli.common import HOME_VARIABLE
from greenroom.core.errors import GreenroomError
from greenroom.core.text import printable


def _options(home: Annotated[Path | None, typer.Option(help="The home folder.")] = None) -> None:
    """Write an AI character, rehearse it offline, then run it on social networks."""
    if home:
        os.environ[HOME_VARIABLE] = str(home)


def build() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # The pretty ones can print local variables, and so keys.
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        build()(prog_name="greenroom")
    except GreenroomError as error:
        sys.exit(f"greenroom: {printable(str(error))}")
