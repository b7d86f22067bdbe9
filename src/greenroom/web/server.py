"""Serves the control room on the event loop that the characters use."""

import asyncio
import contextlib
import gc
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass

import uvicorn

from greenroom.app.access import ControlRoomSettings, known_as_served, stored_token
from greenroom.core.listening import listen
from greenroom.web.app import build
from greenroom.web.guard import Door
from greenroom.web.room import Room


class _Guest(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the command, which has writes to see through."""
        yield


@dataclass(frozen=True)
class Address:
    url: str
    """Without the token."""
    token: str

    @property
    def sign_in(self) -> str:
        return f"{self.url}/?token={self.token}"


@contextlib.asynccontextmanager
async def serving(room: Room, settings: ControlRoomSettings) -> AsyncIterator[Address]:
    """Yields the address on this machine."""
    data = room.runtime.surroundings.data
    token = settings.token or stored_token(data)
    with listen("the control room", settings.host, settings.port) as listener:
        config = uvicorn.Config(
            build(room, Door(token, settings.host, settings.public_url)),
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # it would hold the token
            proxy_headers=False,
            server_header=False,
            limit_concurrency=200,
            timeout_graceful_shutdown=2,
        )
        # What start-up has loaded stays for good, and walking it made each full collection hold a page for 90 ms.
        gc.freeze()
        server = _Guest(config)
        running = asyncio.create_task(server.serve([listener]))
        url = settings.local_url(listener.getsockname()[1])
        try:
            with known_as_served(data, settings.public_url or url):
                async with room.undo_timers.running():
                    yield Address(url, token)
        finally:
            server.should_exit = True
            await running
