"""Confines an unforeseen exception to the one item that caused it."""

import logging
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from greenroom.core.errors import GreenroomError, Uncertain
from greenroom.core.saved import T
from greenroom.core.text import one_line
from greenroom.store.leases import LeaseLost

logger = logging.getLogger(__name__)


class InternalError(Uncertain):
    """A bug. Nobody knows how far the work had come."""


@contextmanager
def bugs_as_errors(passing: tuple[type[Exception], ...] = (DBAPIError,)) -> Iterator[None]:
    """Logs an unforeseen exception, and raises it as an `InternalError`. The database's are no item's fault."""
    try:
        yield
    except (GreenroomError, LeaseLost):
        raise
    except passing:
        raise
    except Exception as error:
        logger.exception("an internal error")
        cause = one_line(f"{type(error).__name__}: {error}", 200)
        raise InternalError(f"an internal error ({cause}); the log has the traceback") from error


async def guarded(work: Awaitable[T]) -> T:
    """Awaits some work under `bugs_as_errors`."""
    with bugs_as_errors():
        return await work
