"""`memory add`, `search`, `forget`, `held`, `release`, `export` and `show`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.common import (
    HERE,
    HomeOption,
    JsonOption,
    in_home,
    opened,
    print_json_array,
    print_json_lines,
    print_result,
)
from greenroom.core.clock import DAY, iso
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import PUBLIC
from greenroom.core.text import one_line, printable

if TYPE_CHECKING:
    from greenroom.app.opening import OpenHome
    from greenroom.features.memory.recall import Match
    from greenroom.loop.runtime import Runtime
    from greenroom.store.database import Tx

app = typer.Typer()
memory = typer.Typer(help="See and change what a character remembers.", no_args_is_help=True)
app.add_typer(memory, name="memory")

Id = Annotated[str, typer.Argument(metavar="ID", help="The character.")]
Person = Annotated[str | None, typer.Option(help="Such as moltbook:ada, or the id of another of your characters.")]


def _runtime_with(open_home: "OpenHome", character_id: str) -> "Runtime":
    """The home's runtime, if the character's file has loaded."""
    open_home.cast_files.only([character_id]).sound()
    return open_home.runtime


@contextmanager
def _transaction(home: Path, character_id: str, *, writes: bool = False) -> Iterator[tuple["Runtime", "Tx"]]:
    with opened(home) as open_home:
        runtime = _runtime_with(open_home, character_id)
        with runtime.database.writing() if writes else runtime.database.reading() as tx:
            yield runtime, tx


def _as_meant(texts: list[str]) -> list[str]:
    """A sentence that was typed without quotes arrives word by word."""
    from greenroom.core.scripts import pieces
    from greenroom.core.text import words

    is_sentence = len(texts) > 2 and all(len(text.split()) == 1 and pieces(text) == words(text) for text in texts)
    return [" ".join(texts)] if is_sentence else texts


@memory.command()
def add(
    character_id: Id,
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...", help="Each becomes a memory.")] = None,
    file: Annotated[Path | None, typer.Option(help='JSON Lines of {"content": ...}, in order, or an export.')] = None,
    category: Annotated[str, typer.Option(help="One of the twelve, such as learnings or goals.")] = "observations",
    person: Person = None,
    importance: Annotated[float, typer.Option(min=0, max=1)] = 0.5,
    core: Annotated[bool, typer.Option("--core", help="Recalled more readily, and never archived.")] = False,
    untrusted: Annotated[bool, typer.Option("--untrusted", help="Somebody else wrote it.")] = False,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Add memories. The character may repeat them in public."""
    from greenroom.app.memory import add_memories, new_memory, read_memories

    if not texts and not file:
        raise GreenroomError("give the text to remember, or --file.")
    trust = "stranger" if untrusted else "owner"
    defaults = {"category": category, "person": person, "importance": importance, "core": core, "trust": trust}
    new_memory({"content": "any", **defaults}, "the options")
    new = [new_memory({"content": text, **defaults}, f"text {at}") for at, text in enumerate(_as_meant(texts or []), 1)]
    new += read_memories(file.expanduser(), defaults) if file else []
    ids = in_home(home, lambda open_home: add_memories(_runtime_with(open_home, character_id), character_id, new))
    print_result(as_json, ids, f"Remembered as {ids[0]}." if len(ids) == 1 else f"Remembered {len(ids):,} texts.")


@memory.command()
def search(
    character_id: Id,
    queries: Annotated[
        list[str] | None, typer.Argument(metavar="[QUERY]...", help="Default: one a line on standard input.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="Results for each query.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line for each query: an array.")] = False,
    home: HomeOption = HERE,
) -> None:
    """Find memories by words and meaning, archived and private ones included."""
    from greenroom.app import memory as mind

    if not queries and sys.stdin.isatty():
        raise GreenroomError("give a query, or pipe in one a line.")
    # A person has left off the quotes. A program counts on a line for each argument.
    if queries and not as_json and all(len(query.split()) == 1 for query in queries):
        queries = [" ".join(queries)]

    async def work(runtime: "Runtime") -> None:
        await mind.embed_backlog(runtime, character_id)
        for query in queries or (line.decode("utf-8-sig", "replace") for line in sys.stdin.buffer):
            matches = await mind.search_memories(runtime, character_id, printable(query).strip(), limit)
            if as_json:
                found = [mind.as_json(match.memory) | {"score": round(match.score, 4)} for match in matches]
                print(json.dumps(found), flush=True)
            else:
                _show_matches(query.strip(), matches)

    in_home(home, lambda open_home: work(_runtime_with(open_home, character_id)))


def _show_matches(query: str, matches: list["Match"]) -> None:
    from rich.table import Table

    from greenroom.cli.display import console, plain

    table = Table("ID", "When", "Memory", box=None, pad_edge=False)
    for each in (match.memory for match in matches):
        private = each.label.audience != PUBLIC and f"private to {each.label.audience}"
        marks = (each.category, each.origin, each.core and "core", each.archived and "archived", private)
        details = plain("\n" + " · ".join(mark for mark in marks if mark), "dim")
        table.add_row(str(each.id), iso(each.created_at)[:10], plain(one_line(each.text, 300)) + details)
    console.print(plain(query, "bold"))
    console.print(table if matches else "Nothing found.")


@memory.command()
def forget(
    character_id: Id,
    ids: Annotated[list[int] | None, typer.Argument(metavar="[N]...", help="As `memory search` shows them.")] = None,
    person: Person = None,
    home: HomeOption = HERE,
) -> None:
    """Erase memories for good, or a person with all that was drawn from them."""
    from greenroom.app.memory import forget_person
    from greenroom.features.memory.memories import forget_memories

    if not ids and not person:
        raise GreenroomError("give the ids of the memories, or --person.")

    with _transaction(home, character_id, writes=True) as (_, tx):
        count = forget_memories(tx, character_id, ids or [])
        count += forget_person(tx, character_id, person) if person else 0
    print(f"Forgot {count:,} {'memory' if count == 1 else 'memories'}.")


@memory.command()
def held(character_id: Id, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """List the imported notes that stay private until you release them."""
    from greenroom.app import memory as mind
    from greenroom.compat.history.held_notes import held_notes

    with _transaction(home, character_id) as (_, tx):
        notes = held_notes(tx, character_id)
    if as_json:
        print_json_array(map(mind.as_json, notes))
    else:
        print(printable("\n".join(f"{note.id}  {' '.join(note.text.split())}" for note in notes)) or "None is held.")


@memory.command()
def release(
    character_id: Id,
    ids: Annotated[list[int] | None, typer.Argument(metavar="[N]...", help="As `memory held` shows them.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every note that is held.")] = False,
    home: HomeOption = HERE,
) -> None:
    """Let the character use held notes in public."""
    from greenroom.compat.history.held_notes import release_notes

    if bool(ids) == everything:
        raise GreenroomError("give either the ids of the notes or --all. `greenroom memory held` lists them.")

    with _transaction(home, character_id, writes=True) as (_, tx):
        count = release_notes(tx, character_id, ids or None)
    print(f"Released {count:,} {'note' if count == 1 else 'notes'}.")


@memory.command()
def export(
    character_id: Id,
    as_array: Annotated[bool, typer.Option("--json", help="Print one array instead.")] = False,
    home: HomeOption = HERE,
) -> None:
    """Print every memory as JSON Lines, which `memory add --file` reads."""
    from greenroom.app.memory import as_json
    from greenroom.features.memory.memories import all_memories

    with _transaction(home, character_id) as (_, tx):
        (print_json_array if as_array else print_json_lines)(map(as_json, all_memories(tx, character_id)))


@memory.command()
def show(character_id: Id, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Show the plan, to-dos, pins, mood and relationships."""
    from pydantic_core import to_jsonable_python

    from greenroom.app.views.mind import read_intentions, read_mood, read_relationships

    with _transaction(home, character_id) as (runtime, tx):
        intentions, mood = read_intentions(tx, character_id), read_mood(tx, runtime, character_id, DAY)
        people = [bond.relationship for bond in read_relationships(tx, character_id)]
    lines = [f"Mood: {mood.now.words or 'even'}"]
    for plan in intentions.plans[:1]:
        unapproved = "" if plan == intentions.in_force else ", not approved"
        lines += [f"Plan, version {plan.version}{unapproved}: {plan.objective}", f"Strategy: {plan.strategy or 'none'}"]
        lines += [f"  [{' ' if each.reached_at is None else 'x'}] {each.text}" for each in plan.milestones]
    lines += [f"To do: {item.text}" for item in intentions.todos if item.done_at is None]
    lines += [f"Pinned: {item.text}" for item in intentions.pins]
    lines += [f"Lesson: {item.text}" for item in intentions.lessons]
    lines += [
        f"{each.person}: sentiment {each.sentiment:+.2f}, familiarity {each.familiarity:.2f}, "
        f"trust {each.trust:+.2f}{', followed' if each.following else ''}"
        for each in people
    ]
    everything = to_jsonable_python({**vars(intentions), "mood": mood, "relationships": people})
    print_result(as_json, everything, *map(printable, lines))
