"""`worker` and `move-database`."""

from typing import TYPE_CHECKING

import typer

from greenroom.cli.commands.web import Host, NoWeb, Port, PublicUrl
from greenroom.cli.common import HERE, HomeOption, JsonOption, home_at, in_home, print_json
from greenroom.core.errors import GreenroomError

if TYPE_CHECKING:
    from greenroom.app.opening import OpenHome

app = typer.Typer()


@app.command()
def worker(
    host: Host = None, port: Port = None, public_url: PublicUrl = None, no_web: NoWeb = False, home: HomeOption = HERE
) -> None:
    """Run characters together with other machines, on PostgreSQL and Temporal."""
    from greenroom.app.access import ControlRoomSettings
    from greenroom.cli.live import Live
    from greenroom.store.choosing import server_of

    if not server_of(home_at(home)):
        raise GreenroomError("workers share a database: set DATABASE_URL to PostgreSQL, or use `greenroom run`.")
    try:
        from greenroom.drivers.temporal import OnTemporal
    except ImportError as error:
        raise GreenroomError(
            "`worker` needs the Temporal extra. In Greenroom's folder, run: pip install '.[postgres,temporal]'"
        ) from error

    async def work(open_home: "OpenHome") -> None:
        options = {"host": host, "port": port, "public_url": public_url, "enabled": False if no_web else None}
        room = ControlRoomSettings.read(open_home.home.environment, **options)
        await Live(open_home, once=False, driver=OnTemporal).run([], room)

    in_home(home, work, patient=True)


@app.command()
def move_database(as_json: JsonOption = False, home: HomeOption = HERE) -> None:
    """Move a home's SQLite database, whole, into the PostgreSQL that DATABASE_URL names."""
    from greenroom.app.storage import moving_database

    move = moving_database.move_database(home_at(home))
    if as_json:
        print_json({"server": move.server, "rows": move.rows, "old_file": str(move.old_file)})
    else:
        print(f"Moved {sum(move.rows.values()):,} rows in {len(move.rows)} tables to {move.server}.")
        print(f"The old file is kept as {move.old_file}, and is no longer used.")
