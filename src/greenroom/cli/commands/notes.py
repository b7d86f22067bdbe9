"""`notes` and its subcommands."""

from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, IdsArgument, JsonOption, in_home, print_result
from greenroom.core.errors import GreenroomError
from greenroom.core.text import printable

if TYPE_CHECKING:
    from greenroom.app.notes import Notes
    from greenroom.app.opening import OpenHome

app = typer.Typer()
notes = typer.Typer(no_args_is_help=True, help="Search a character's documents, and see what they do not cover.")
app.add_typer(notes, name="notes")

Id = Annotated[str, typer.Argument(metavar="ID", help="The character.")]
_LIKE_SHOWN = 4


def _notes_of(open_home: "OpenHome", character_id: str) -> "Notes":
    from greenroom.app.notes import Notes

    open_home.cast_files.only([character_id]).sound()
    return Notes(open_home.runtime, character_id)


async def _indexed(open_home: "OpenHome", character_id: str) -> "Notes":
    from greenroom.cli.display import errors, plain
    from greenroom.cli.indexing import index_notes

    if not (found := _notes_of(open_home, character_id)).library.files:
        raise GreenroomError(f"{character_id} has no notes yet: no file matches {', '.join(found.settings.files)}.")
    await index_notes(open_home.runtime, [character_id])
    if problem := open_home.runtime.embedder.problem:
        errors.print(plain(problem, "yellow"))
    return found


@notes.command()
def search(
    character_id: Id,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="As somebody would ask it.")],
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Show the passages that a question would put in the prompt."""
    from dataclasses import asdict
    from textwrap import indent

    async def work(open_home: "OpenHome") -> None:
        theirs = await _indexed(open_home, character_id)
        found = await theirs.search(" ".join(question))
        shown = [
            f"{at}. {each.source}  {each.url or ''}".rstrip() + f"\n{indent(each.text, '   ')}\n"
            for at, each in enumerate(found, 1)
        ]
        used = f"{sum(each.tokens for each in found)} of {await theirs.room()} tokens that a prompt has for notes."
        text = "\n".join((*shown, used)) if found else "The notes have nothing on that."
        print_result(as_json, [*map(asdict, found)], printable(text))

    in_home(home, work)


@notes.command()
def index(ids: IdsArgument = None, home: HomeOption = HERE) -> None:
    """Index new and changed documents now, rather than at the next start."""

    async def work(open_home: "OpenHome") -> None:
        having = [each for each in open_home.cast_files.ids if not ids and _notes_of(open_home, each).is_used]
        for character_id in ids or having:
            library = (await _indexed(open_home, character_id)).library
            print(f"{character_id}: files {len(library.files):,}, passages {(await library.corpus()).passages:,}")
        if not (ids or having):
            print("No character has notes.")

    in_home(home, work)


@notes.command()
def gaps(character_id: Id, as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """List the questions that a strict character's notes did not cover, the most asked first."""

    async def work(open_home: "OpenHome") -> None:
        theirs, lines = _notes_of(open_home, character_id), []
        for gap in (found := await theirs.gaps()):
            first, *others = dict.fromkeys(each.text for each in gap.questions)
            lines += [
                f"{gap.id:>6}  {len(gap.questions):>3}×  {first}",
                *(f"{'':14}{each}" for each in others[:_LIKE_SHOWN]),
            ]
        nothing = "Nothing is on the list. Takes add nothing to it, and a rehearsal has a list of its own, on its page."
        nothing = nothing if theirs.settings.strict else "The list is kept only with `notes.strict: true`."
        groups = [gap.model_dump(mode="json") for gap in found]
        print_result(as_json, groups, printable("\n".join(lines)) or nothing)

    in_home(home, work)


@notes.command()
def dismiss(
    character_id: Id,
    numbers: Annotated[list[int], typer.Argument(metavar="N...", help="Groups, as `notes gaps` numbers them.")],
    home: HomeOption = HERE,
) -> None:
    """Take questions off that list."""
    print(f"Questions dismissed: {in_home(home, lambda here: _notes_of(here, character_id).dismiss(*numbers))}.")
