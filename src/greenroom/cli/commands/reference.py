"""`reference`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def reference(folder: Annotated[Path, typer.Argument(help="Where settings.md, tools.md and commands.md go.")]) -> None:
    """Write the reference pages for what is installed, your own integrations included."""
    from greenroom.cli.reference import write_reference

    for path in write_reference(folder):
        print(f"wrote {path}")
