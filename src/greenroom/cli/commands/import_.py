"""`import`."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, JsonOption, home_at, print_result
from greenroom.core.text import one_line, printable

app = typer.Typer()
_MOST_SHOWN = 40


def _grouped(title: str, fates: Iterable[tuple[str, str]], sign: str) -> list[str]:
    by_fate: dict[str, list[str]] = {}
    for what, fate in fates:
        by_fate.setdefault(fate, []).append(what)
    lines = []
    for fate, parts in by_fate.items():
        files = [part.rpartition(": ")[0] for part in parts]
        # A file is named once for a run of its fields.
        names = [p.rpartition(": ")[2] if at and files[at] == files[at - 1] else p for at, p in enumerate(parts)]
        lines.append(f"  {', '.join(names)} {sign} {fate}")
    return [f"\n{title}", *lines] if lines else []


@app.command("import")
def import_(
    path: Annotated[Path, typer.Argument(help="A predecessor's or OpenClaw's folder, or a character file.")],
    character_id: Annotated[str | None, typer.Option("--id", help="The character's id here.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Bring characters and their history from another program."""
    from greenroom.compat.history.transfer import summary
    from greenroom.compat.importing.importer import import_source

    report = import_source(home_at(home), path, time.time(), character_id)
    unshown = len(report.left_out) - _MOST_SHOWN
    lines = [
        f"{report.kind}: {', '.join(report.characters)}",
        *_grouped("Mapped", ((each.what, each.to) for each in report.mapped), "→"),
        *_grouped("Dropped", ((each.what, each.why) for each in report.dropped), "–"),
        *(["\nLeft out, word for word"] if report.left_out else []),
        *(f"  {each.character}, {each.field}: {one_line(each.text, 200)}" for each in report.left_out[:_MOST_SHOWN]),
        *([f"  and {unshown:,} more, which --json lists"] if unshown > 0 else []),
        "",
        *(f"made {file}" for file in report.files),
        f"Added: {summary(report.added)}." if report.added else "Nothing was added: it is all here already.",
        *report.notices,
        *(f"NOT IMPORTED: {each.what}: {each.why}" for each in report.failed),
        "Next: stop the old program, then `greenroom rehearse` and `greenroom run`. Drafts wait for your approval.",
    ]
    print_result(as_json, report.model_dump(), *map(printable, lines))
    raise typer.Exit(1 if report.failed else 0)
