"""Work that goes on beside the characters, and must not stop them when it fails."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from greenroom.cli.display import errors, plain

logger = logging.getLogger(__name__)


@asynccontextmanager
async def alongside(work: Coroutine[Any, Any, None], what: str) -> AsyncIterator[None]:
    """Runs work until the block ends. If it fails before that, the owner is told that `what` has stopped."""

    def report(task: "asyncio.Task[None]") -> None:
        if not task.cancelled() and (error := task.exception()):
            logger.error("%s has stopped", what, exc_info=error)
            errors.print(plain(f"{what} has stopped; the log has the traceback.", "red"))

    task = asyncio.create_task(work)
    task.add_done_callback(report)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
