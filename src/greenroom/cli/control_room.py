"""The control room and the notifications, beside a command that has other work to do."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from greenroom.app.access import ControlRoomSettings
from greenroom.app.opening import OpenHome
from greenroom.app.running.notifications import Notifier
from greenroom.cli.companions import alongside
from greenroom.cli.display import console, errors, plain
from greenroom.core.errors import GreenroomError
from greenroom.core.http import is_loopback

if TYPE_CHECKING:
    from greenroom.web.room import Mode
    from greenroom.web.server import Address


def announce(address: "Address", settings: ControlRoomSettings) -> None:
    console.print(plain(f"Control room: {address.sign_in}"), soft_wrap=True)
    if settings.public_url:
        console.print(plain(f"From elsewhere: {settings.public_url}/?token={address.token}"), soft_wrap=True)
    if not is_loopback(settings.host):
        errors.print("It speaks plain HTTP to the network. Unless you trust that network, put it behind TLS.")


@asynccontextmanager
async def page_if_possible(
    open_home: OpenHome, mode: "Mode", settings: ControlRoomSettings
) -> AsyncIterator[str | None]:
    """Yields the page's address. Whatever is wrong with the port or the token, the characters run."""
    from greenroom.web.room import Room
    from greenroom.web.server import serving

    async with AsyncExitStack() as stack:
        address = None
        for attempt in (settings, settings.model_copy(update={"host": "127.0.0.1", "port": 0, "public_url": None})):
            try:
                address = await stack.enter_async_context(serving(Room(open_home, mode), attempt))
            except GreenroomError as error:
                errors.print(plain(error, "yellow"))
            else:
                announce(address, attempt)
                break
        yield address.url if address else None


@asynccontextmanager
async def attended(open_home: OpenHome, settings: ControlRoomSettings, *, once: bool) -> AsyncIterator[None]:
    """Keeps the owner in touch while characters run. A single session serves nothing, and notifies at its end."""
    async with AsyncExitStack() as stack:
        is_served = settings.enabled and not once
        url = await stack.enter_async_context(page_if_possible(open_home, "running", settings)) if is_served else None
        notifier = Notifier(open_home.runtime, settings, settings.public_url or url or settings.local_url())
        await notifier.begin()
        if not once:
            await stack.enter_async_context(alongside(notifier.follow(), "The sending of notifications"))
        yield
        if once:
            await notifier.send_due(gather=False)
