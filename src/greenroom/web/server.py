"""Serves the control room on the event loop that the characters use."""

import asyncio
import contextlib
import os
import socket
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass

import uvicorn

from greenroom.core.errors import GreenroomError
from greenroom.operations.access import ControlRoomSettings, stored_token
from greenroom.web.app import build
from greenroom.web.guard import Door
from greenroom.web.room import Room


class CannotListen(GreenroomError):
    pass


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


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        why = os.strerror(code) if (code := getattr(error, "errno", None) or 0) > 0 else "no such address"
        raise CannotListen(f"the control room cannot listen on {host}, port {port}: {why}.") from None
    # Connections inherit it. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextlib.asynccontextmanager
async def serving(room: Room, settings: ControlRoomSettings) -> AsyncIterator[Address]:
    """Yields the address on this machine."""
    token = settings.token or stored_token(room.runtime.surroundings.data)
    with listen(settings.host, settings.port) as listener:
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
        server = _Guest(config)
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield Address(settings.local_url(listener.getsockname()[1]), token)
        finally:
            server.should_exit = True
            await running
