"""`try`, `compare` and `chat`."""

from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, JsonOption, LookUpsOption, in_home

app = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID", help="The character.")]
Topic = Annotated[str | None, typer.Option(help='Write an original post on this. With "", the character chooses.')]
Network = Annotated[str | None, typer.Option(help="Write for this network. Default: the first that it is on.")]
Reply = Annotated[bool, typer.Option("--reply", help="The post is addressed to it, not found in a feed.")]
Model = Annotated[str | None, typer.Option(help="Use this model instead. `scripted` writes nonsense, free.")]
_SIDE = "An id, ID@previous, a character file, or provider:model."


@app.command("try")
def try_(
    character_id: Id,
    text: Annotated[str | None, typer.Argument(help="The post to answer, or - to read it. Default: a sample.")] = None,
    topic: Topic = None,
    takes: Annotated[int, typer.Option("--takes", "-n", min=1, max=20, help="How many takes.")] = 1,
    reply: Reply = False,
    author: Annotated[str | None, typer.Option(help="The post's author, whom the character may know.")] = None,
    network: Network = None,
    model: Model = None,
    prompt: Annotated[bool, typer.Option("--prompt", help="Show what the model was given.")] = False,
    look_ups: LookUpsOption = False,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Draft an answer or a post, to hear the voice. Nothing is sent or remembered."""
    import sys

    from greenroom.app.workshop.cues import checked_cue
    from greenroom.cli.trying import Trying
    from greenroom.core.errors import GreenroomError

    text = sys.stdin.buffer.read(10**6).decode("utf-8-sig", "replace") if text == "-" else text
    if text is not None and not text.strip():
        raise GreenroomError("the post is empty. Leave it out to have a sample answered.")
    cue = checked_cue(text=text, topic=topic, reply=reply, author=author, network=network)
    in_home(home, lambda here: Trying(here, as_json, prompt, look_ups).takes(character_id, model, cue, takes))


@app.command()
def compare(
    a: Annotated[str, typer.Argument(help=_SIDE)],
    b: Annotated[str | None, typer.Argument(help="The same. Default: A's previous version.")] = None,
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=50, help="How many pairs.")] = 5,
    posts: Annotated[Path | None, typer.Option(help="Posts to answer, one a line: text or JSON.")] = None,
    topic: Topic = None,
    reply: Reply = False,
    network: Network = None,
    model: Model = None,
    part: Annotated[str | None, typer.Option("--as", metavar="ID", help="Whom a model or a file plays.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Run two characters, files or models on the same posts. In a terminal, you pick blind."""
    from random import randrange

    from greenroom.app.workshop.comparing import PREVIOUS
    from greenroom.app.workshop.cues import checked_cue, read_cues
    from greenroom.cli.trying import Trying

    shared, first = {"topic": topic, "reply": reply, "network": network}, randrange(1000)
    samples = [checked_cue(sample=first + number, **shared) for number in range(count)]
    cues = read_cues(posts, count, **shared) if posts else samples
    in_home(home, lambda here: Trying(here, as_json).pairs((a, b or a + PREVIOUS), part, model, cues))


@app.command()
def chat(character_id: Id, home: HomeOption = HERE) -> None:
    """Talk with a character in private. It keeps only what you tell it to, with /remember or /example."""
    from greenroom.cli.chatting import Chatting

    in_home(home, lambda here: Chatting(here, character_id).talk())
