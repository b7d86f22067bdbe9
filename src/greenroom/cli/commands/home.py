"""`init`, `register`, `rename` and `retire`."""

import sys
import time
from contextlib import closing
from typing import Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, home_at
from greenroom.core.text import printable

app = typer.Typer()


@app.command()
def init(
    character_id: Annotated[str | None, typer.Argument(metavar="ID", help="The new character's id.")] = None,
    example: Annotated[str | None, typer.Option(help="The bundled character to start from. Default: wren.")] = None,
    model: Annotated[
        str | None, typer.Option(help="Such as `openai:gpt-6-luna`. Default: that of .env, else a running Ollama's.")
    ] = None,
    network: Annotated[
        list[str] | None, typer.Option(help="Such as `bluesky`. It can be repeated. Default: the example's.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, and take the defaults.")] = False,
    home: HomeOption = HERE,
) -> None:
    """Set up a home with a first character, or add another. Nothing is overwritten."""
    from greenroom.cli.initialising import Interview, set_up

    interview = Interview(home_at(home), asks=sys.stdin.isatty() and sys.stdout.isatty() and not yes)
    set_up(interview.home, interview.character(character_id, example, model, network or ()))


@app.command()
def register(
    character_id: Annotated[str | None, typer.Argument(metavar="ID", help="Needed if there are several.")] = None,
    name: Annotated[str | None, typer.Option(help="The account's name. Default: the character's.")] = None,
    service: Annotated[str, typer.Option(help="Where to open the account.")] = "moltbook",
    home: HomeOption = HERE,
) -> None:
    """Open a Moltbook account, and save its key in .env."""
    import asyncio

    from greenroom.app.setup import registering

    print(printable(asyncio.run(registering.register(home_at(home), character_id, service, name))))


@app.command()
def rename(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The id that it had.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The id of the renamed file.")],
    home: HomeOption = HERE,
) -> None:
    """Carry a character's pause, drafts and memory over to its renamed file."""
    from greenroom.app import renaming
    from greenroom.app.opening import departures_in
    from greenroom.app.storage.home_database import open_database
    from greenroom.character.environment import suffix

    with closing(open_database(place := home_at(home))) as database, database.writing() as tx:
        renaming.rename(departures_in(tx, place), old, new, time.time())
    print(f"{new} has the pause, drafts and memory of {old}.")
    if suffix(old) != suffix(new):
        for key in (key for key in place.environment.values if key.endswith(f"_{suffix(old)}")):
            print(f"Rename {key} to {key.removesuffix(suffix(old))}{suffix(new)}, or it has no effect.")


@app.command()
def retire(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Characters whose files are gone.")],
    home: HomeOption = HERE,
) -> None:
    """Say that a character was removed, not renamed. Its queued drafts are rejected, and its memory is kept."""
    from greenroom.app import renaming
    from greenroom.app.opening import departures_in
    from greenroom.app.storage.home_database import open_database

    with closing(open_database(place := home_at(home))) as database, database.writing() as tx:
        departures = departures_in(tx, place)
        rejected = sum(renaming.retire(departures, name, time.time()) for name in ids)
    print(f"Retired: {', '.join(ids)}. Drafts rejected: {rejected}.")
