"""`web`."""

from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.common import HERE, HomeOption, in_home

if TYPE_CHECKING:
    from greenroom.app.opening import OpenHome

app = typer.Typer()

Host = Annotated[str | None, typer.Option(help="The control room's address. Default: this machine only.")]
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="Its port. Default: 8420. 0 picks a free one.")]
PublicUrl = Annotated[str | None, typer.Option(help="Where other devices reach it, as through a reverse proxy.")]
NoWeb = Annotated[bool, typer.Option("--no-web", help="Serve no control room.")]


@app.command()
def web(
    host: Host = None,
    port: Port = None,
    public_url: PublicUrl = None,
    new_token: Annotated[bool, typer.Option("--new-token", help="Replace the token, and so every sign-in.")] = False,
    home: HomeOption = HERE,
) -> None:
    """Serve the control room without running the characters."""
    import asyncio

    from greenroom.app.access import ControlRoomSettings, stored_token
    from greenroom.app.running.logs import log_to
    from greenroom.app.running.reloading import Reloader
    from greenroom.app.running.run_settings import RunSettings
    from greenroom.cli.control_room import announce
    from greenroom.cli.signals import Stopper
    from greenroom.core.errors import GreenroomError
    from greenroom.core.listening import CannotListen
    from greenroom.drivers.units import Units
    from greenroom.web.room import Room
    from greenroom.web.server import serving

    async def work(open_home: "OpenHome") -> None:
        settings = ControlRoomSettings.read(open_home.home.environment, host=host, port=port, public_url=public_url)
        if new_token and settings.token:
            raise GreenroomError("the token comes from GREENROOM_TOKEN. Change it there.")
        if new_token:
            stored_token(open_home.home.data, renew=True)
        log_to(open_home.home.data, open_home.runtime.redactor, RunSettings.read(open_home.home.environment).log_level)
        # An edit is checked against the character's file as it is now.
        reloading = asyncio.create_task(Reloader(open_home, Units.of(open_home.runtime), runs=False).follow())
        stopping = asyncio.Event()
        reloading.add_done_callback(lambda _: stopping.set())
        Stopper(stopping.set).listen()
        try:
            async with serving(Room(open_home, "viewing"), settings) as address:
                announce(address, settings)
                await stopping.wait()
        except CannotListen as error:
            raise GreenroomError(f"{error} Choose another with --host or --port.") from None
        finally:
            if not reloading.cancel():
                reloading.result()

    in_home(home, work)
