"""`init` and `register`."""

from typing import Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, home_at

app = typer.Typer()


@app.command()
def init(
    character_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="The new character's id.")] = None,
    example: Annotated[str, typer.Option(help="The bundled character to start from.")] = "wren",
    home: HomeOption = HERE,
) -> None:
    """Set up a home with a first character."""
    from greenroom.operations.scaffolding import initialise

    made = initialise(home_at(home), example, character_id)
    print("\n".join(f"made {path}" for path in made) or "Everything is there already.")
    print("Next: edit the character, `greenroom rehearse` it, then `greenroom register` and `greenroom run`.")


@app.command()
def register(
    character_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    name: Annotated[str | None, typer.Option(help="The account's name. Default: the character's.")] = None,
    service: Annotated[str, typer.Option(help="Where to open the account.")] = "moltbook",
    home: HomeOption = HERE,
) -> None:
    """Open a Moltbook account, and save its key in .env."""
    import asyncio

    from greenroom.core.text import printable
    from greenroom.operations import registering

    print(printable(asyncio.run(registering.register(home_at(home), character_id, service, name))))
