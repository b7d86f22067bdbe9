"""`snapshot` and `reset-seen`."""

from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, IdsArgument, JsonOption, in_home, print_json, print_result

app = typer.Typer()
_POSTS_FILE = Path("posts.jsonl")


@app.command()
def snapshot(
    file: Annotated[Path, typer.Argument(help="The file to make.")] = _POSTS_FILE,
    character: Annotated[str | None, typer.Option(help="Whose feeds to read. Default: the first with a key.")] = None,
    service: Annotated[str, typer.Option(help="The network to read.")] = "moltbook",
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Save today's live feed, read-only, as a file for `rehearse --posts`."""
    from greenroom.app import feeds

    count = in_home(home, lambda open_home: feeds.snapshot(open_home, character, service, file))
    told = f"Saved {count} posts. Rehearse on them with `greenroom rehearse --posts {file}`."
    print_result(as_json, {"file": str(file), "posts": count}, told)


@app.command("reset-seen")
def reset_seen(
    ids: IdsArgument = None,
    restore: Annotated[Path | None, typer.Option(help="Undo a reset from its backup.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Let characters look again at posts that they passed over. What they answered stays answered."""
    from greenroom.app import feeds

    if restore:
        count, backup = in_home(home, lambda open_home: feeds.restore_seen(open_home, restore)), None
    else:
        count, backup = in_home(home, lambda open_home: feeds.reset_seen(open_home, ids or []))
    if as_json:
        print_json({"posts": count, "backup": backup and str(backup)})
    elif backup:
        print(f"Forgot {count} seen posts. To undo it: greenroom reset-seen --restore {backup}")
    else:
        print(f"{count} posts count as seen again." if restore else "There are no seen posts to reset.")
