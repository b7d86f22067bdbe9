"""Shows that a model is at work, once it has taken long enough to wonder."""

import asyncio
import time
from collections.abc import Awaitable
from typing import TypeVar

from greenroom.cli.display import errors, plain
from greenroom.core.tasks import started

T = TypeVar("T")
_QUIET_SECONDS = 0.5
_LOG_SECONDS = 10


async def _count(doing: str) -> None:
    began = time.monotonic()
    await asyncio.sleep(_QUIET_SECONDS if errors.is_terminal else _LOG_SECONDS / 5)
    with errors.status("") as status:
        while True:
            line = plain(f"{doing}… {time.monotonic() - began:.0f} s. Ctrl-C cancels.", "dim")
            (status.update if errors.is_terminal else errors.print)(line)
            await asyncio.sleep(1 if errors.is_terminal else _LOG_SECONDS)


async def with_progress(doing: str, work: Awaitable[T]) -> T:
    async with started([_count(doing)]):
        return await work
