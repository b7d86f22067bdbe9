"""Options and plumbing that the commands share."""

import json
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from greenroom.app.opening import OpenHome
    from greenroom.character.home import Home
    from greenroom.store.database import Database

T = TypeVar("T")
HOME_VARIABLE = "GREENROOM_HOME"

HomeOption = Annotated[
    Path, typer.Option("--home", envvar=HOME_VARIABLE, help="The folder with .env, characters/ and data/.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
LookUpsOption = Annotated[bool, typer.Option("--look-ups", help="Start the real MCP servers that a character names.")]
NO_LOOK_UPS = "it looks nothing up here. --look-ups starts its servers."
IdsArgument = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Characters. Default: all.")]
HERE = Path()


def home_at(path: Path) -> "Home":
    from greenroom.character.home import Home

    return Home(path.expanduser().absolute())


def _warn(message: str) -> None:
    print(f"greenroom: {message}", file=sys.stderr, flush=True)


def in_home(
    home: Path, work: Callable[["OpenHome"], Awaitable[T]], *, dry_run: bool = False, patient: bool = False
) -> T:
    """Runs work on an open home. A `patient` command waits for a database that another program has locked."""
    import asyncio

    from greenroom.app.opening import OpenHome

    async def run() -> T:
        open_home = OpenHome.open(home_at(home), dry_run=dry_run, on_lock=_warn if patient else None)
        try:
            return await work(open_home)
        finally:
            await open_home.close()

    return asyncio.run(run())


@contextmanager
def opened(home: Path, *ids: str | None) -> Iterator["OpenHome"]:
    """An open home for work that awaits nothing. It must have the characters of any ids given."""
    import asyncio

    from greenroom.app.opening import OpenHome

    open_home = OpenHome.open(home_at(home))
    try:
        open_home.cast_files.only([*filter(None, ids)])
        yield open_home
    finally:
        asyncio.run(open_home.close())


@contextmanager
def stored(home: Path, *ids: str | None) -> Iterator["Database"]:
    """The database alone, for a command that needs no character's file. The home must know any ids given."""
    from greenroom.app.storage.home_database import has_loaded, open_database
    from greenroom.character.files import required_character_files

    required_character_files(place := home_at(home))
    with closing(open_database(place)) as database:
        if not has_loaded(database, {*filter(None, ids)}):
            with opened(home, *ids):  # which refuses an id that no new file has either
                pass
        yield database


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_result(as_json: bool, value: Any, *lines: str) -> None:
    """Prints a value for a program, or else lines for a person."""
    print(json.dumps(value, indent=2) if as_json else "\n".join(lines))


def print_json_lines(items: Iterable[Any]) -> None:
    sys.stdout.writelines(f"{json.dumps(item)}\n" for item in items)


def print_json_array(items: Iterable[Any]) -> None:
    """Prints a JSON array an item to a line, as each comes, for lists that grow with history."""
    sys.stdout.write("[")
    sys.stdout.writelines(f"{',' if at else ''}\n{json.dumps(item)}" for at, item in enumerate(items))
    sys.stdout.write("\n]\n")
