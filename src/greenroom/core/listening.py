"""Opens a server's socket before the server starts, so that a port which is taken gives one clear error."""

import os
import socket

from greenroom.core.errors import GreenroomError


class CannotListen(GreenroomError):
    pass


def listen(server: str, host: str, port: int, advice: str = "") -> socket.socket:
    """`server` and `advice` go into the error."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        why = os.strerror(code) if (code := getattr(error, "errno", None) or 0) > 0 else "no such address"
        raise CannotListen(f"{server} cannot listen on {host}, port {port}: {why}. {advice}".strip()) from None
    # Connections inherit it. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
