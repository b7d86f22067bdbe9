"""`backup`, `restore` and `move-database`."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, JsonOption, home_at, print_result
from greenroom.core.clock import iso

if TYPE_CHECKING:
    from greenroom.app.storage.restoring import Restoration

app = typer.Typer()
_FILES_NAMED = 10


@app.command()
def backup(
    folder: Annotated[
        Path | None, typer.Argument(metavar="FOLDER", help="Where the file goes. Default: data/backups.")
    ] = None,
    keep: Annotated[int, typer.Option(min=0, help="Then delete all but this many backups there. 0 keeps all.")] = 0,
    with_env: Annotated[bool, typer.Option("--with-env", help="Include .env, and so every key.")] = False,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Save the database, characters and pictures in one zip file. Safe while running."""
    from greenroom.app.storage.backup import back_up

    made = back_up(home_at(home), time.time(), folder and folder.expanduser(), with_env=with_env, keep=keep)
    keys = ", keys included." if with_env else ", without .env. Keep your keys safe elsewhere."
    print_result(as_json, {"file": str(made), "with_env": with_env}, f"Saved {made}{keys}")


def _lines(done: "Restoration") -> Iterator[str]:
    if done.taken_at:
        yield f"Restored the database of {iso(done.taken_at)}."
    yield from (f"Put back {path}." for path in done.files[:_FILES_NAMED])
    if len(done.files) > _FILES_NAMED:
        yield f"Files put back in all: {len(done.files):,}."
    yield from (f"Kept {path}, which differs from the backup's." for path in done.kept)
    if done.old_database:
        yield f"The database that was here is in {done.old_database}."
    if done.carried_over:
        yield f"Later writes carried over from it into the journal: {done.carried_over:,}."
    if done.doubted is None:
        return
    if done.doubted:
        yield f"{done.doubted} drafts may have gone out since. They are `unknown`, and only you can resend them."
    yield "Nothing that others wrote before now will be answered. Nothing is sent for an hour, or spent for a day."
    yield "The characters are paused. Check the accounts with `greenroom doctor`, then `greenroom resume`."


@app.command()
def restore(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="A file that `backup` made.")] = None,
    nothing_since: Annotated[
        bool, typer.Option("--nothing-since", help="The home has not run since the backup, so keep its queue.")
    ] = False,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="The database was put back by other means. Only make it safe to run.")
    ] = False,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Go back to a backup, without repeating anything that was sent after it."""
    from greenroom.app.storage import restoring

    if in_place == bool(file) or (in_place and nothing_since):
        raise typer.BadParameter("give a backup's FILE, or else --in-place alone.")
    if file:
        done = restoring.restore(home_at(home), file.expanduser(), time.time(), nothing_since=nothing_since)
    else:
        done = restoring.restore_in_place(home_at(home), time.time())
    print_result(as_json, done.model_dump(mode="json"), *_lines(done))


@app.command()
def move_database(as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Move a home's SQLite database, whole, into the PostgreSQL that DATABASE_URL names."""
    from greenroom.app.storage import moving_database

    move = moving_database.move_database(home_at(home))
    moved = f"Moved {sum(move.rows.values()):,} rows in {len(move.rows)} tables to {move.server}."
    kept = f"The old file is kept as {move.old_file}, and is no longer used."
    print_result(as_json, {"server": move.server, "rows": move.rows, "old_file": str(move.old_file)}, moved, kept)
