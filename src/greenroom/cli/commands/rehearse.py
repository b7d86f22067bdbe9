"""`rehearse` and `sandbox`."""

from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli.commands.web import NoWeb
from greenroom.cli.common import HERE, HomeOption, IdsArgument, JsonOption, LookUpsOption, home_at
from greenroom.core.errors import GreenroomError

app = typer.Typer()

Seed = Annotated[int, typer.Option(help="The same seed gives the same world.")]
Posts = Annotated[Path | None, typer.Option(help="JSON Lines of posts for the residents to make.")]
Comments = Annotated[Path | None, typer.Option(help="JSON Lines of comments on those posts.")]


@app.command()
def rehearse(
    ids: IdsArgument = None,
    hours: Annotated[
        float | None, typer.Option(min=0, max=100_000, help="Simulated hours. Default: 2, or four real minutes' worth.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="DATE", help="The first day, with a time if you like. Default: today.")
    ] = None,
    seed: Seed = 0,
    posts: Posts = None,
    comments: Comments = None,
    model: Annotated[str | None, typer.Option(help="Use this model instead, or `scripted` for none.")] = None,
    network: Annotated[
        list[str] | None, typer.Option(help="Rehearse on this network instead. It can be repeated.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Save the HTML report here, not in data/rehearsals.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The control room's port. Default: a free one.")] = 0,
    stay: Annotated[bool, typer.Option("--stay", help="Keep the control room open afterwards, until Ctrl-C.")] = False,
    look_ups: LookUpsOption = False,
    no_web: NoWeb = False,
    as_json: JsonOption = False,
    home: HomeOption = HERE,
) -> None:
    """Try characters offline, against local stand-ins of their networks."""
    import asyncio

    from greenroom.cli import rehearsing

    if stay and (as_json or no_web):
        raise GreenroomError("--stay keeps the control room open, and --json and --no-web serve none.")
    page_port = None if as_json or no_web else port
    options = rehearsing.Options(
        ids or [], hours, seed, posts, comments, model, as_json, report, page_port, stay, start, network or (), look_ups
    )
    asyncio.run(rehearsing.rehearse(home_at(home), options))


@app.command()
def sandbox(
    service: Annotated[str, typer.Argument(help="The service to stand in for.")] = "moltbook",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8765,
    seed: Seed = 0,
    posts: Posts = None,
    comments: Comments = None,
    home: HomeOption = HERE,
) -> None:
    """Serve a local stand-in for a network, which enforces the real one's rules."""
    import tempfile
    from random import Random

    import uvicorn

    from greenroom.app.installed import installed_catalogue
    from greenroom.core.clock import RealClock
    from greenroom.core.integration import Profile, Stage
    from greenroom.core.listening import listen

    integration = installed_catalogue().integration(service)
    with tempfile.TemporaryDirectory(prefix="greenroom-") as folder:
        stand_in = integration.sandbox(Stage(RealClock(), Random(seed), Path(folder), posts, comments))
        if not stand_in or not stand_in.address_key:
            raise GreenroomError(f"{service} has no sandbox to serve. `greenroom rehearse` covers it.")
        listener = listen("the sandbox", "127.0.0.1", port, "Choose another with --port.")
        enrolment = stand_in.enrol(Profile("sandbox_agent", "Sandbox agent", "", ()), integration.section())
        address = f"http://127.0.0.1:{listener.getsockname()[1]}{stand_in.base_path}"
        print(f"The {service} sandbox is running. What is published there stays there, and its links are made up.")
        print(f"To use it, put this in .env:\n\n{stand_in.address_key}={address}")
        print(*(f"{key}={value}" for key, value in enrolment.secrets.items()), sep="\n", flush=True)
        uvicorn.Server(uvicorn.Config(next(iter(stand_in.apps.values())), log_level="warning")).run([listener])
