"""`journal`."""

import sys
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

import typer

from greenroom.cli.common import (
    HERE,
    HomeOption,
    JsonOption,
    opened,
    print_json,
    print_json_array,
    print_json_lines,
    stored,
)
from greenroom.core.deciding import OWNER
from greenroom.core.errors import GreenroomError
from greenroom.core.text import one_line

if TYPE_CHECKING:
    from greenroom.core.action import Action

app = typer.Typer()
_SHOWN = 30


@app.command()
def journal(
    character_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Only this character.")] = None,
    state: Annotated[list[str] | None, typer.Option(help="Only actions in this state. May be repeated.")] = None,
    tool: Annotated[str | None, typer.Option(help="Only this tool.")] = None,
    search: Annotated[str, typer.Option(help="Only actions whose text, source or reason has these words.")] = "",
    limit: Annotated[int | None, typer.Option(min=1, help=f"The newest N. Default: {_SHOWN}, or all as JSON.")] = None,
    show: Annotated[int | None, typer.Option(metavar="N", help="One action in full, with its trace.")] = None,
    as_json: JsonOption = False,
    as_lines: Annotated[bool, typer.Option("--jsonl", help="Export as JSON Lines, newest first.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Export for a spreadsheet, newest first.")] = False,
    home: HomeOption = HERE,
) -> None:
    """Show what was published, blocked, skipped or failed, and why."""
    from greenroom.app import journal
    from greenroom.core.action import State
    from greenroom.store.actions import get_action

    for unknown in set(state or ()) - set(State):
        raise GreenroomError(f"`{unknown}` is not a state. The states are {', '.join(State)}.")

    with stored(home, character_id) as database:
        states = [State(name) for name in state or ()]
        if show is not None:
            with database.reading() as tx:
                action = get_action(tx, show)
                _show_one(action, journal.read_trace(tx, action.trace_id), as_json)
            return
        wanted = journal.JournalFilter(character_id, states, tool, search=search)
        most, newest_first = limit or (None if as_json or as_lines or as_csv else _SHOWN), as_lines or as_csv
        batches = journal.read_all(database, wanted, most, oldest_first=not newest_first)
        found = chain.from_iterable(batches)
        if as_csv:
            with opened(home) as open_home:
                clean = open_home.runtime.journal.clean
            # As bytes, so that Windows does not double the line endings.
            sys.stdout.buffer.write(journal.CSV_HEADER.encode())
            for batch in batches:
                sys.stdout.buffer.write(journal.as_csv(batch, clean).encode())
        elif as_lines:
            print_json_lines(map(journal.as_json, found))
        elif as_json:
            print_json_array(map(journal.as_json, found))
        else:
            _show_list([*found])


def _show_list(actions: list["Action"]) -> None:
    from rich.table import Table

    from greenroom.cli.display import console, moment, plain, state_label

    table = Table("ID", "When", "Who", "Tool", "State", "What", box=None, pad_edge=False)
    for action in actions:
        what = plain(one_line(action.title or action.content or action.summary or action.subject.title, 120))
        outcome = action.url if action.url and not action.reason else action.reason
        if action.decided_by not in (None, OWNER):
            outcome = " · ".join(filter(None, (outcome, f"decided by {action.decided_by}")))
        what.append(plain(f"\n{outcome}" if outcome and what else outcome, "dim"))
        who, when = plain(action.character), moment(action.updated_at)
        table.add_row(str(action.id), when, who, action.tool, state_label(action.state), what)
    console.print(table if actions else "The journal has no such entries.")


def _show_one(action: "Action", trace: dict[str, Any] | None, as_json: bool) -> None:
    from greenroom.app import journal

    if as_json:
        print_json(journal.as_json(action) | {"trace": trace})
        return
    from greenroom.cli.display import card, console, plain

    console.print(card(action))
    if not trace:
        console.print("No trace: no model was asked, or the trace has passed `trace_days`.")
        return
    for message in [*trace["messages"], {"role": "answer", "content": trace["answer"]}]:
        console.rule(message["role"], align="left")
        console.print(plain(message["content"]))
    figures = "{model} · {prompt_tokens} + {answer_tokens} tokens · ${dollars:.5f} · {seconds:.1f} s"
    console.rule(plain(figures.format(**trace)), align="left")
