"""Stopping a command that runs until it is told to."""

import asyncio
import signal
import sys
from collections.abc import Callable
from contextlib import suppress


class Stopper:
    """Asks the work to wind down on Ctrl-C or SIGTERM. A Ctrl-C after that ends the process at once."""

    def __init__(self, wind_down: Callable[[], None]) -> None:
        self._wind_down = wind_down

    def listen(self) -> None:
        # Not `loop.add_signal_handler`, which Windows lacks.
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(self.stop))

    def stop(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        self._wind_down()
        with suppress(OSError):  # the reader may be what has gone away
            print("Stopping, once any write in flight is done. Ctrl-C again exits at once.", file=sys.stderr)
