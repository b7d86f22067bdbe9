"""`learning` and its subcommands."""

from typing import Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, IdsArgument, JsonOption, opened, print_result, stored
from greenroom.core.text import printable

app = typer.Typer()
learning = typer.Typer(no_args_is_help=True, help="Outcomes, learned keywords and the backlog of proposals.")
app.add_typer(learning, name="learning")


@learning.command()
def show(ids: IdsArgument = None, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Print outcomes, keywords and suggestions, as text or JSON."""
    from greenroom.features.learning.report import read_learning

    with opened(home) as open_home, open_home.runtime.database.reading() as tx:
        now = open_home.runtime.clock.now()
        reports = [read_learning(tx, name, now) for name in open_home.cast_files.only(ids or []).ids]
    text = printable("\n\n".join(report.as_text() for report in reports)) or "This home has no characters."
    print_result(as_json, [report.model_dump(mode="json") for report in reports], text)


@learning.command()
def close(
    numbers: Annotated[list[int], typer.Argument(metavar="N...", help="Suggestions, as `learning show` numbers them.")],
    home: HomeOption = HERE,
) -> None:
    """Take suggestions off the backlog."""
    from greenroom.features.learning.report import close_suggestion

    with stored(home) as database, database.writing() as tx:
        for number in numbers:
            close_suggestion(tx, number)
    print(f"Closed {', '.join(map(str, numbers))}.")


@learning.command()
def drop(character_id: Annotated[str, typer.Argument(metavar="ID")], keyword: str, home: HomeOption = HERE) -> None:
    """Stop ranking by a learned keyword."""
    from greenroom.features.learning.report import drop_keyword

    with stored(home, character_id) as database, database.writing() as tx:
        drop_keyword(tx, character_id, keyword)
    print(f"{character_id} no longer ranks by it.")
