"""`learning` and its subcommands."""

from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, IdsArgument, JsonOption, in_home, print_json
from greenroom.core.text import printable

if TYPE_CHECKING:
    from greenroom.app.opening import OpenHome

app = typer.Typer()
learning = typer.Typer(no_args_is_help=True, help="Outcomes, learned keywords and the backlog of proposals.")
app.add_typer(learning, name="learning")


@learning.command()
def show(ids: IdsArgument = None, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Print outcomes, keywords and suggestions, as text or JSON."""
    from greenroom.features.learning.report import read_learning

    async def work(open_home: "OpenHome") -> None:
        cast_files, now = open_home.cast_files.only(ids or []), open_home.runtime.clock.now()
        with open_home.runtime.database.reading() as tx:
            reports = [read_learning(tx, name, now) for name in cast_files.ids]
        if as_json:
            print_json([report.model_dump(mode="json") for report in reports])
        else:
            print(printable("\n\n".join(report.as_text() for report in reports)) or "This home has no characters.")

    in_home(home, work)


@learning.command()
def close(
    numbers: Annotated[list[int], typer.Argument(metavar="N...", help="Suggestions, as `learning show` numbers them.")],
    home: HomeOption = HERE,
) -> None:
    """Take suggestions off the backlog."""
    from greenroom.features.learning.report import close_suggestion

    async def work(open_home: "OpenHome") -> None:
        with open_home.runtime.database.writing() as tx:
            for number in numbers:
                close_suggestion(tx, number)

    in_home(home, work)
    print(f"Closed {', '.join(map(str, numbers))}.")


@learning.command()
def drop(character_id: Annotated[str, typer.Argument(metavar="ID")], keyword: str, home: HomeOption = HERE) -> None:
    """Stop ranking by a learned keyword."""
    from greenroom.features.learning.report import drop_keyword

    async def work(open_home: "OpenHome") -> None:
        open_home.cast_files.only([character_id])
        with open_home.runtime.database.writing() as tx:
            drop_keyword(tx, character_id, keyword)

    in_home(home, work)
    print(f"{character_id} no longer ranks by it.")
