"""`run`, `pause`, `resume` and `unfreeze`."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.commands.web import Host, NoWeb, Port, PublicUrl
from greenroom.cli.common import HERE, HomeOption, IdsArgument, in_home
from greenroom.core.errors import GreenroomError

if TYPE_CHECKING:
    from greenroom.app.opening import OpenHome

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
    from greenroom.app.access import ControlRoomSettings
    from greenroom.cli.live import Live

    async def work(open_home: "OpenHome") -> None:
        options = {"host": host, "port": port, "public_url": public_url, "enabled": False if no_web else None}
        await Live(open_home, once=once).run(ids or [], ControlRoomSettings.read(open_home.home.environment, **options))

    in_home(home, work, dry_run=dry_run, patient=True)


@app.command()
def pause(ids: IdsArgument = None, home: HomeOption = HERE) -> None:
    """Stop characters before their next write."""
    from greenroom.app import pausing

    async def work(open_home: "OpenHome") -> None:
        chosen = await open_home.runtime.database.read(
            lambda tx: pausing.concerned(tx, open_home.cast_files, ids or [])
        )
        await open_home.runtime.database.write(lambda tx: pausing.pause(tx, open_home.runtime, chosen))
        print(f"Paused: {', '.join(chosen)}")

    in_home(home, work)


@app.command()
def resume(ids: IdsArgument = None, home: HomeOption = HERE) -> None:
    """Lift a pause."""
    from greenroom.app import pausing

    async def work(open_home: "OpenHome") -> None:
        chosen = await open_home.runtime.database.read(
            lambda tx: pausing.concerned(tx, open_home.cast_files, ids or [])
        )
        await open_home.runtime.database.write(lambda tx: pausing.resume(tx, open_home.runtime, chosen))
        print(f"Resumed: {', '.join(chosen)}")
        if _show_freezes(open_home, chosen):
            print("When that is settled, run `greenroom unfreeze`.")

    in_home(home, work)


@app.command()
def unfreeze(
    ids: IdsArgument = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    home: HomeOption = HERE,
) -> None:
    """Show why accounts are frozen, and lift the freeze. A pause stays."""
    from greenroom.app import pausing

    async def show(open_home: "OpenHome") -> dict[str, str]:
        return _show_freezes(open_home, open_home.cast_files.only(ids or []).ids)

    if not (shown := in_home(home, show)):
        print("No account is frozen.")
        return
    if not yes and not sys.stdin.isatty():
        raise GreenroomError("nothing was lifted. Once the cause is settled, run this in a terminal or add --yes.")
    if not yes:
        typer.confirm("Writing to a suspended account can prolong its suspension. Lift the freeze?", abort=True)
    in_home(
        home,
        lambda open_home: open_home.runtime.database.write(lambda tx: pausing.unfreeze(tx, open_home.runtime, shown)),
    )
    print(f"Unfrozen: {', '.join(shown)}")


def _show_freezes(open_home: "OpenHome", ids: Iterable[str]) -> dict[str, str]:
    from greenroom.app import pausing

    with open_home.runtime.database.reading() as tx:
        causes = pausing.freezes(tx, open_home.runtime, ids)
    for account, cause in causes.items():
        print(f"{account} is frozen: {cause}")
    return causes
