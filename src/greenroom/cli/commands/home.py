"""`init` and `register`."""

import sys
from typing import Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, home_at

app = typer.Typer()


@app.command()
def init(
    character_id: Annotated[str | None, typer.Argument(metavar="ID", help="The new character's id.")] = None,
    example: Annotated[str | None, typer.Option(help="The bundled character to start from. Default: wren.")] = None,
    model: Annotated[
        str | None, typer.Option(help="Such as `openai:gpt-6-luna`. Default: that of .env, else a running Ollama's.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, and take the defaults.")] = False,
    home: HomeOption = HERE,
) -> None:
    """Set up a home with a first character, or add another. Nothing is overwritten."""
    from greenroom.cli.initialising import Interview, set_up

    interview = Interview(home_at(home), asks=sys.stdin.isatty() and sys.stdout.isatty() and not yes)
    set_up(interview.home, interview.newcomer(character_id, example, model))


@app.command()
def register(
    character_id: Annotated[str | None, typer.Argument(metavar="ID", help="Needed if there are several.")] = None,
    name: Annotated[str | None, typer.Option(help="The account's name. Default: the character's.")] = None,
    service: Annotated[str, typer.Option(help="Where to open the account.")] = "moltbook",
    home: HomeOption = HERE,
) -> None:
    """Open a Moltbook account, and save its key in .env."""
    import asyncio

    from greenroom.core.text import printable
    from greenroom.operations.setup import registering

    print(printable(asyncio.run(registering.register(home_at(home), character_id, service, name))))
