"""`run`, `worker`, `pause`, `resume` and `unfreeze`."""

import sys
from typing import Annotated

import typer

from greenroom.cli.commands.web import Host, NoWeb, Port, PublicUrl
from greenroom.cli.common import HERE, HomeOption, IdsArgument, home_at, in_home, opened
from greenroom.core.errors import GreenroomError
from greenroom.core.extras import require_extra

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

    room = {"host": host, "port": port, "public_url": public_url}
    in_home(home, lambda here: Live(here, once=once).run(ids or [], no_web, room), dry_run=dry_run, patient=True)


@app.command()
def worker(
    host: Host = None, port: Port = None, public_url: PublicUrl = None, no_web: NoWeb = False, home: HomeOption = HERE
) -> None:
    """Run characters together with other machines, on PostgreSQL and Temporal."""
    from greenroom.cli.live import Live
    from greenroom.store.choosing import server_of

    if not server_of(home_at(home)):
        raise GreenroomError("workers share a database: set DATABASE_URL to PostgreSQL, or use `greenroom run`.")
    require_extra("temporal", "temporalio", "`worker`")
    from greenroom.drivers.temporal import OnTemporal

    room = {"host": host, "port": port, "public_url": public_url}
    in_home(home, lambda here: Live(here, once=False, driver=OnTemporal).run([], no_web, room), patient=True)


@app.command()
def pause(ids: IdsArgument = None, home: HomeOption = HERE) -> None:
    """Stop characters before their next write."""
    from greenroom.app import pausing

    with opened(home) as open_home, open_home.runtime.database.writing() as tx:
        pausing.pause(tx, open_home.runtime, chosen := pausing.concerned(tx, open_home.cast_files, ids or []))
    print(f"Paused: {', '.join(chosen)}")


@app.command()
def resume(ids: IdsArgument = None, home: HomeOption = HERE) -> None:
    """Lift a pause."""
    from greenroom.app import pausing

    with opened(home) as open_home, open_home.runtime.database.writing() as tx:
        pausing.resume(tx, open_home.runtime, chosen := pausing.concerned(tx, open_home.cast_files, ids or []))
        causes = pausing.freezes(tx, open_home.runtime, chosen)
    print(f"Resumed: {', '.join(chosen)}")
    if causes:
        print(_freezes(causes), "When that is settled, run `greenroom unfreeze`.", sep="\n")


@app.command()
def unfreeze(
    ids: IdsArgument = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    home: HomeOption = HERE,
) -> None:
    """Show why accounts are frozen, and lift the freeze. A pause stays."""
    from greenroom.app import pausing

    with opened(home) as open_home, open_home.runtime.database.reading() as tx:
        shown = pausing.freezes(tx, open_home.runtime, open_home.cast_files.only(ids or []).ids)
    print(_freezes(shown) or "No account is frozen.")
    if not shown:
        return
    if not yes and not sys.stdin.isatty():
        raise GreenroomError("nothing was lifted. Once the cause is settled, run this in a terminal or add --yes.")
    if not yes:
        typer.confirm("Writing to a suspended account can prolong its suspension. Lift the freeze?", abort=True)
    with opened(home) as open_home, open_home.runtime.database.writing() as tx:
        pausing.unfreeze(tx, open_home.runtime, shown)
    print(f"Unfrozen: {', '.join(shown)}")


def _freezes(causes: dict[str, str]) -> str:
    return "\n".join(f"{account} is frozen: {cause}" for account, cause in causes.items())
