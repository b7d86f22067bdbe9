"""`events`, `backstage` and `storylines`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, IdsArgument, JsonOption, opened, print_json, stored
from greenroom.core.clock import iso

if TYPE_CHECKING:
    from greenroom.features.events.records import Event

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True, help="Make things happen to characters, and see what has.")
app.add_typer(commands, name="events")

Limit = Annotated[int, typer.Option(min=1, max=1_000_000, help="The newest N.")]
Shift = Annotated[float | None, typer.Option(help="Added to the mood, from -1 to 1.")]


@commands.command()
def add(
    kind: Annotated[str, typer.Argument(metavar="TYPE", help="news, announcement, story, mood or interaction.")],
    text: Annotated[str, typer.Argument(help="What happened, or what to talk about.")] = "",
    to: Annotated[list[str] | None, typer.Option(help="A character. May be repeated. Default: all.")] = None,
    castmate: Annotated[str | None, typer.Option("--with", help="The other side of an interaction.")] = None,
    priority: Annotated[str, typer.Option(help="low, normal, high or critical.")] = "normal",
    delay: Annotated[float, typer.Option(help="Seconds until it happens.")] = 0,
    url: Annotated[str | None, typer.Option(help="The source. News without one is treated as a story.")] = None,
    importance: Annotated[float | None, typer.Option(help="From 0 to 1. Above 0.7 it prompts a post.")] = None,
    post: Annotated[bool | None, typer.Option("--post/--no-post", help="Whether it prompts a post.")] = None,
    valence: Shift = None,
    arousal: Shift = None,
    dominance: Shift = None,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Inject an event."""
    from greenroom.features.events.injecting import Injection, inject

    mood = {"valence": valence, "arousal": arousal, "dominance": dominance}
    data = {"text": text, "url": url, "importance": importance, "post": post, "castmate": castmate, **mood}
    injection = Injection.read(
        {"type": kind, "data": data, "targets": to, "priority": priority, "delay_seconds": delay}
    )

    with opened(home) as open_home, open_home.runtime.database.writing() as tx:
        events = inject(tx, open_home.runtime, injection)
    _show(events, as_json)


@commands.command("list")
def list_(
    character_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Only this character.")] = None,
    pending: Annotated[bool, typer.Option("--pending", help="Only those still to come.")] = False,
    limit: Limit = 50,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Show events, and what came of each."""
    from greenroom.features.events.posts import list_events

    with stored(home, character_id) as database, database.reading() as tx:
        _show(list_events(tx, character_id, pending=pending, limit=limit), as_json)


@commands.command()
def cancel(event_id: Annotated[int, typer.Argument(metavar="N")], home: HomeOption = HERE) -> None:
    """Call off an event that is still to come, or its post if that is not yet written."""
    from greenroom.features.events import posts

    with stored(home) as database, database.writing() as tx:
        posts.cancel(tx, event_id)
    print(f"Cancelled event {event_id}.")


def _show(events: Sequence["Event"], as_json: bool) -> None:
    from greenroom.features.events.records import event_json

    if as_json:
        print_json([event_json(event) for event in events])
        return
    from rich.table import Table

    from greenroom.cli.display import console, moment, plain

    table = Table("ID", "When", "Who", "Type", "What", "Outcome", box=None, pad_edge=False)
    for event in events:
        cells = event.id, moment(event.happened_at or event.due_at), event.character, event.type, event.summary
        table.add_row(*map(plain, cells), plain(event.outcome or "to come", "dim"))
    console.print(table if events else "There are no events.")


@app.command()
def backstage(ids: IdsArgument = None, limit: Limit = 50, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Read what characters have said to each other in private."""
    from greenroom.cli.display import console, moment, plain
    from greenroom.features.backstage.lines import read_backstage

    with stored(home, *ids or ()) as database, database.reading() as tx:
        lines = read_backstage(tx, ids or [], limit)
    if as_json:
        print_json([asdict(line) | {"at": iso(line.at)} for line in lines])
        return
    for line in lines:
        feeling = "" if line.feeling == "same" else f" ({line.feeling})"
        console.print(plain(f"{moment(line.at)} {line.speaker} to {line.listener}{feeling}:", "dim"), plain(line.text))
    if not lines:
        console.print(
            "Nothing has been said backstage. `greenroom events add interaction` asks for a talk, which "
            "happens during `greenroom run`."
        )


@app.command()
def storylines(as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Check the storylines, and show when each beat happens and who knows of it."""
    from greenroom.cli.display import console, plain
    from greenroom.features.events.stories.overview import overview

    with opened(home) as open_home, open_home.runtime.database.reading() as tx:
        beats = overview(tx, open_home.runtime)
    if as_json:
        print_json([asdict(beat) for beat in beats])
        return
    for beat in beats:
        when = f"{beat.at[:16].replace('T', ' ')} {beat.at[16:]}{', happened' if beat.has_happened else ''}"
        who = f"known to {', '.join(beat.known_to) or 'nobody'} · posted by {', '.join(beat.posted_by) or 'nobody'}"
        console.print(
            plain(f"{beat.storyline} · {when} · {who}", "dim"), plain(f"  {beat.text}"), sep="\n", soft_wrap=True
        )
    if not beats:
        console.print(plain(f"There are no beats in {open_home.home.storylines}."))
