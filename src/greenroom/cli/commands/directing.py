"""`post`, and the subcommands of `review` that shape a draft."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.commands.review import Whose, Work, at_queue, decide, review, standing
from greenroom.cli.common import HERE, HomeOption, JsonOption, in_home, print_json, print_result
from greenroom.core.errors import GreenroomError
from greenroom.core.text import one_line

if TYPE_CHECKING:
    from greenroom.app.opening import OpenHome
    from greenroom.app.review import Review
    from greenroom.core.action import Action

app = typer.Typer()
Number = Annotated[int, typer.Argument(metavar="ID")]
Several = Annotated[list[int], typer.Argument(metavar="ID...")]


def _show(home: Path, as_json: bool, work: Work, whose: str | None = None) -> None:
    """Prints drafts whole, since they are still to be approved."""
    from greenroom.app import journal
    from greenroom.cli.display import card, console, errors

    with errors.status("working"):
        drafts = at_queue(home, work, whose)
    if as_json:
        print_json([*map(journal.as_json, drafts)])
    else:
        console.print(*map(card, drafts))


@app.command()
def post(
    character: Annotated[str, typer.Argument(metavar="ID")],
    text: Annotated[str, typer.Argument(help="Your own words.")] = "",
    topic: Annotated[str, typer.Option(help="Have the character write about this instead.")] = "",
    title: Annotated[str, typer.Option(help="For a network whose posts have one.")] = "",
    network: Annotated[list[str] | None, typer.Option(help="Where. It can be repeated.")] = None,
    adapt: Annotated[bool, typer.Option("--adapt", help="Have the post fitted to each network.")] = False,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Write a post, or have one written on a topic. It waits for your approval."""
    from greenroom.app.directing.writing import Commission, Writing
    from greenroom.cli.display import errors, plain

    problems: dict[str, str] = {}

    async def work(queue: "Review") -> list["Action"]:
        if not (actor := queue.runtime.cast.get(character)):
            raise GreenroomError(f"{character} does not load. `greenroom doctor` says why.")
        result = await Writing(queue.runtime, actor).write(Commission(text, title, topic, network or (), adapt))
        problems.update(result.problems)
        return result.drafts

    _show(home, as_json, work, character)
    for name, problem in problems.items():
        errors.print(plain(f"greenroom: no draft for {name}: {problem}"))
    raise typer.Exit(1 if problems else 0)


@review.command()
def redo(
    action_id: Number,
    note: Annotated[str, typer.Option(help="What to do differently. It applies to this draft alone.")] = "",
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Ask for a new take of a draft. `review takes` brings an earlier one back."""
    from greenroom.app.directing.takes import Takes

    async def work(queue: "Review") -> list["Action"]:
        return [await Takes(queue.runtime, action_id).redo(note)]

    _show(home, as_json, work)


@review.command()
def takes(
    action_id: Number,
    use: Annotated[int | None, typer.Option(metavar="TAKE", help="Bring this take back.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """List the takes of a draft, or bring one back."""
    from greenroom.app.directing.takes import Takes, takes_of
    from greenroom.cli.display import console, plain

    async def bring_back(queue: "Review") -> list["Action"]:
        return [await Takes(queue.runtime, action_id).bring_back(use or 0)]

    if use is not None:
        _show(home, as_json, bring_back)
        return
    action = at_queue(home, lambda queue: queue.get(action_id))
    listed = [
        {"take": number, "current": take.arguments == action.arguments, "note": take.note, **take.arguments}
        for number, take in enumerate(takes_of(action), 1)
    ]
    if as_json:
        print_json(listed)
        return
    for take in listed:
        heading = (f"take {take['take']}", take["current"] and "current", take["note"] and f"note: {take['note']}")
        text = "\n".join(str(take[name]) for name in ("title", "content") if take.get(name))
        console.print(plain(" · ".join(map(str, filter(None, heading))), "bold"), plain(f"{text}\n"), sep="\n")


@review.command()
def attach(
    action_id: Number,
    file: Annotated[Path | None, typer.Argument(help="A JPEG, PNG, WebP, GIF or AVIF file.")] = None,
    alt: Annotated[str, typer.Option(help="What it shows, for those who cannot see it.")] = "",
    generate: Annotated[str | None, typer.Option(metavar="PROMPT", help="Have a picture painted instead.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Attach a picture to a draft, without its location or other metadata. The draft needs approval again."""
    from greenroom.app.directing.pictures import Pictures
    from greenroom.core.stripping import MOST_BYTES

    if (file is None) == (generate is None):
        raise GreenroomError("give either a file or --generate.")
    if file and not alt.strip():
        raise GreenroomError('say what the picture shows with --alt "…", for those who cannot see it.')

    async def work(queue: "Review") -> list["Action"]:
        pictures = Pictures(queue.runtime, action_id)
        if not file:
            return [await pictures.generate(generate or "", alt)]
        with file.expanduser().open("rb") as opened:
            return [await pictures.attach(opened.read(MOST_BYTES + 1), alt)]

    _show(home, as_json, work)


@review.command()
def detach(
    action_id: Number,
    picture: Annotated[int | None, typer.Argument(help="Its number on the draft. Default: all.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Take pictures off a draft."""
    from greenroom.app.directing.pictures import Pictures

    async def work(queue: "Review") -> list["Action"]:
        return [await Pictures(queue.runtime, action_id).detach(picture)]

    _show(home, as_json, work)


@review.command()
def keep(action_id: Number, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Add a text that you edited and approved to its character's `examples`."""
    from greenroom.app.directing.examples import keep_as_example
    from greenroom.app.review import Review

    async def work(open_home: "OpenHome") -> bool:
        return await keep_as_example(open_home, await Review(open_home.runtime).get(action_id))

    is_new = in_home(home, work)
    print_result(as_json, {"added": is_new}, "Added to its examples." if is_new else "It has that example already.")


@review.command()
def week(whose: Whose = None, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Show what is scheduled. `review approve --at` moves a draft."""
    from greenroom.app import journal
    from greenroom.app.directing.week import scheduled

    async def work(queue: "Review") -> None:
        drafts = await queue.runtime.database.read(lambda tx: scheduled(tx, whose))
        lines = [
            f"{each.id} {each.character} {each.tool}: {await standing(queue, each)}\n"
            f"  {one_line(each.title or each.content or each.summary, 76)}"
            for each in drafts
        ]
        print_result(as_json, [*map(journal.as_json, drafts)], *(lines or ["Nothing is scheduled."]))

    at_queue(home, work, whose)


@review.command()
def withdraw(ids: Several, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Take back a draft's approval and its time, so that it waits again."""
    decide(home, as_json, lambda queue: queue.withdraw(ids))


@review.command()
def delete(ids: Several, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Delete published texts from their networks. A running Greenroom does it, even paused, or else the next `run`."""
    from greenroom.app import journal

    deletions = at_queue(home, lambda queue: queue.delete(ids))
    lines = [f"{each.id} {each.tool}: {each.state}. {each.summary}" for each in deletions]
    advice = "A running Greenroom carries that out now. Otherwise `greenroom run --once` does."
    print_result(as_json, [*map(journal.as_json, deletions)], *lines, advice)


@review.command()
def advice(
    forget: Annotated[int | None, typer.Option(metavar="ID", help="Drop this advice.")] = None,
    whose: Whose = None,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """List the standing advice that `review reject --advice` has given."""
    from greenroom.features.learning.corrections import forget_advice, standing_advice

    async def work(queue: "Review") -> None:
        if forget is not None:
            await queue.runtime.database.write(lambda tx: forget_advice(tx, forget))
        given = await queue.runtime.database.read(lambda tx: standing_advice(tx, whose))
        lines = [f"{each.action_id} {each.character}: {each.text}" for each in given]
        print_result(as_json, [each.as_json() for each in given], *(lines or ["There is no standing advice."]))

    at_queue(home, work, whose)
