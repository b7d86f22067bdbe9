"""`review` and its subcommands."""

import os
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.common import (
    HERE,
    HOME_VARIABLE,
    HomeOption,
    JsonOption,
    T,
    in_home,
    print_json,
    print_result,
    stored,
)
from greenroom.core.errors import GreenroomError
from greenroom.core.text_files import read_text

if TYPE_CHECKING:
    from greenroom.app.opening import OpenHome
    from greenroom.app.review import Review
    from greenroom.core.action import Action

app = typer.Typer()
review = typer.Typer()
app.add_typer(review, name="review")

Numbers = Annotated[list[int] | None, typer.Argument(metavar="[ID]...", help="Actions, as `review list` numbers them.")]
Everything = Annotated[bool, typer.Option("--all", help="Every waiting draft.")]
Whose = Annotated[str | None, typer.Option("--character", help="Only this character's drafts.")]
Work = Callable[["Review"], Awaitable[list["Action"]]]


def at_queue(home: Path, work: Callable[["Review"], Awaitable[T]], whose: str | None = None) -> T:
    from greenroom.app.review import Review

    async def checked(open_home: "OpenHome") -> T:
        open_home.cast_files.only([whose] if whose else [])
        return await work(Review(open_home.runtime))

    return in_home(home, checked)


def decide(home: Path, as_json: bool, work: Work, whose: str | None = None) -> None:
    from greenroom.app import journal

    async def told(queue: "Review") -> None:
        decided = await work(queue)
        states = "\n".join([f"{action.id} {action.tool}: {await standing(queue, action)}" for action in decided])
        print_result(as_json, [*map(journal.as_json, decided)], states or "Nothing is waiting.")

    at_queue(home, told, whose)


async def standing(queue: "Review", action: "Action") -> str:
    """A draft's state, with its time or the quiet hours that hold it."""
    from greenroom.app.directing.week import zone_of
    from greenroom.core.action import State
    from greenroom.core.times import show_time
    from greenroom.outbox.quiet import quiet_wait

    runtime, actor = queue.runtime, queue.runtime.cast.get(action.character)
    at = action.send_at and show_time(action.send_at, zone_of(runtime, action.character))
    if at and action.state is State.WAITING:
        return f"needs approval again, for {at}"
    if at and action.state is State.APPROVED:
        return f"approved for {at}"
    if action.state is State.APPROVED and actor and action.tool in actor.tools:
        wait = await runtime.database.read(lambda tx: quiet_wait(tx, actor, action, runtime.clock.now()))
        return f"approved. Not sent yet: {wait.why}" if wait else action.state
    return action.state


async def _picked(queue: "Review", ids: list[int] | None, everything: bool, whose: str | None) -> list[int]:
    if bool(ids) == everything:
        raise GreenroomError("give either the numbers of actions or --all.")
    if ids and whose:
        raise GreenroomError("--character goes with --all. Numbers name the drafts by themselves.")
    return ids or [action.id for action in await queue.waiting(whose)]


@review.callback(invoke_without_command=True)
def interactively(context: typer.Context, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Approve, edit or reject waiting drafts. Alone, it goes through them one by one."""
    if context.invoked_subcommand:
        os.environ[HOME_VARIABLE] = str(home)
    elif as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        list_waiting(None, as_json, home)
    else:
        from greenroom.cli.reviewing import review_waiting

        if at_queue(home, lambda queue: review_waiting(queue, set())):
            print("Nothing more is waiting.")


@review.command("list")
def list_waiting(whose: Whose = None, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Show the waiting drafts, each with what it answers."""
    from greenroom.app import journal
    from greenroom.app.waiting import find_waiting

    with stored(home, whose) as database, database.reading() as tx:
        waiting = find_waiting(tx, time.time(), whose)
    if as_json:
        print_json([journal.as_json(action) for action in waiting])
        return
    from greenroom.cli.display import card, console

    console.print(*map(card, waiting), f"{len(waiting)} waiting." if waiting else "Nothing is waiting.")


@review.command()
def approve(
    ids: Numbers = None,
    everything: Everything = False,
    whose: Whose = None,
    revision: Annotated[int | None, typer.Option(help="Approve only if this is still the revision.")] = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Send then, or move it: `18:30`, `fri 9am`, `in 2h`, a date and time."),
    ] = None,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Approve drafts. A running Greenroom sends them, or else the next `run`."""

    async def work(queue: "Review") -> list["Action"]:
        revisions = dict.fromkeys(await _picked(queue, ids, everything, whose), revision)
        return await (queue.approve(revisions) if at is None else queue.schedule(revisions, at))

    decide(home, as_json, work, whose)


@review.command()
def reject(
    ids: Numbers = None,
    everything: Everything = False,
    whose: Whose = None,
    reason: Annotated[str, typer.Option(help="Why, for the journal.")] = "",
    advice: Annotated[bool, typer.Option("--advice", help="Make the reason standing advice for later drafts.")] = False,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Reject drafts, including approved ones that have not left yet."""

    async def work(queue: "Review") -> list["Action"]:
        return await queue.reject(await _picked(queue, ids, everything, whose), reason, advises=advice)

    decide(home, as_json, work, whose)


@review.command()
def edit(
    action_id: Annotated[int, typer.Argument(metavar="ID")],
    content: Annotated[str | None, typer.Option("--content", "--text", help="The new text.")] = None,
    file: Annotated[Path | None, typer.Option(help="A file with the new text.")] = None,
    title: Annotated[str | None, typer.Option(help="The new title.")] = None,
    then_approve: Annotated[bool, typer.Option("--approve", help="Approve the new text as well.")] = False,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Change a draft. The new text passes the same checks, and needs approval."""

    given = {"content": read_text(file) if file else content, "title": title}
    if not (changes := {name: text for name, text in given.items() if text is not None}):
        raise GreenroomError("give --content, --file or --title. In a terminal, `greenroom review` edits in place.")

    async def work(queue: "Review") -> list["Action"]:
        return [await queue.edit(action_id, changes, approve=then_approve)]

    decide(home, as_json, work)


@review.command()
def resend(
    ids: Annotated[list[int], typer.Argument(metavar="ID...")], as_json: JsonOption = False, home: HomeOption = HERE
) -> None:
    """Send a `failed` action again, or an `unknown` one that you have seen is not on the network. Never a vote."""
    decide(home, as_json, lambda queue: queue.resend(ids))


@review.command()
def dismiss(
    ids: Annotated[list[int], typer.Argument(metavar="ID...")], as_json: JsonOption = False, home: HomeOption = HERE
) -> None:
    """Take an `unknown` or `failed` action out of the inbox and `status`. It stays in the journal."""
    from greenroom.app import mishaps

    decide(
        home, as_json, lambda queue: queue.runtime.database.write(lambda tx: mishaps.dismiss(tx, queue.runtime, ids))
    )
