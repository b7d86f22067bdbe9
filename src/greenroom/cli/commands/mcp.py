"""`mcp`."""

import signal
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, in_home
from greenroom.core.extras import require_extra

if TYPE_CHECKING:
    from greenroom.app.opening import OpenHome

app = typer.Typer()


@app.command()
def mcp(
    allow_approving: Annotated[bool, typer.Option("--allow-approving", help="Add the tool that approves.")] = False,
    home: HomeOption = HERE,
) -> None:
    """Serve this home to your assistant, over MCP on stdio."""
    require_extra("mcp", "mcp", "`greenroom mcp`")
    from greenroom.app.running.logs import log_to
    from greenroom.app.running.reloading import Reloader
    from greenroom.app.running.run_settings import RunSettings
    from greenroom.core.tasks import started
    from greenroom.drivers.units import Units
    from greenroom.mcp.server import server_for

    async def serve(open_home: "OpenHome") -> None:
        log_to(open_home.home.data, open_home.runtime.redactor, RunSettings.read(open_home.home.environment).log_level)
        # An assistant keeps its servers for days, in which files change.
        async with started([Reloader(open_home, Units.of(open_home.runtime), runs=False).follow()]):
            await server_for(open_home, may_approve=allow_approving).run_stdio_async()

    # The SDK cannot be cancelled while it waits for stdin, and all that matters is in the database.
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_DFL)
    in_home(home, serve)
