"""`run`, `pause` and `resume`."""

from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.commands.web import Host, NoWeb, Port, PublicUrl
from greenroom.cli.common import HERE, HomeOption, IdsArgument, in_studio

if TYPE_CHECKING:
    from greenroom.operations.opening import Studio

app = typer.Typer()


@app.command()
def run(
    ids: IdsArgument = None,
    once: Annotated[bool, typer.Option("--once", help="One session each, deliver what is approved, and exit.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Read and draft, but queue and send nothing.")] = False,
    host: Host = None,
    port: Port = None,
    public_url: PublicUrl = None,
    no_web: NoWeb = False,
    home: HomeOption = HERE,
) -> None:
    """Run characters on their networks, and serve the control room."""
    from greenroom.cli.live import Live
    from greenroom.operations.access import ControlRoomSettings

    async def work(studio: "Studio") -> None:
        options = {"host": host, "port": port, "public_url": public_url, "enabled": False if no_web else None}
        await Live(studio, once=once).run(ids or [], ControlRoomSettings.read(studio.home.environment, **options))

    in_studio(home, work, dry_run=dry_run)


@app.command()
def pause(ids: IdsArgument = None, home: HomeOption = HERE) -> None:
    """Stop characters before their next write."""
    from greenroom.operations import pausing

    async def work(studio: "Studio") -> None:
        chosen = await studio.runtime.database.read(lambda tx: pausing.concerned(tx, studio.roll, ids or []))
        await studio.runtime.database.write(lambda tx: pausing.pause(tx, studio.runtime, chosen))
        print(f"Paused: {', '.join(chosen)}")

    in_studio(home, work)


@app.command()
def resume(ids: IdsArgument = None, home: HomeOption = HERE) -> None:
    """Lift a pause, and any freeze on the characters' accounts."""
    from greenroom.operations import pausing

    async def work(studio: "Studio") -> None:
        chosen = await studio.runtime.database.read(lambda tx: pausing.concerned(tx, studio.roll, ids or []))
        thawed = await studio.runtime.database.write(lambda tx: pausing.resume(tx, studio.runtime, chosen))
        print(f"Resumed: {', '.join(chosen)}" + (f"\nNo longer frozen: {', '.join(thawed)}" if thawed else ""))

    in_studio(home, work)
