"""Sorts a network's replies by what is safe next. Only its own, understood verdict is final."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from http import HTTPStatus

from greenroom.core.clock import DAY, MINUTE
from greenroom.core.errors import AccountProblem, NotSent, RateLimited, Refused, ServiceError, Uncertain
from greenroom.core.http import Reply


class Declined(Uncertain):
    """A read was answered with an error that says nothing of the thing asked for. Only that read waits."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Duplicate(Refused):
    """The network holds this text already, perhaps from an earlier try."""


class Absent(Refused):
    """The network says that there is no such thing."""


class Taken(Refused):
    """A write that expected one record in its place, or none, found another."""


class OverBudget(NotSent):
    def __init__(self, service: str) -> None:
        # Asked again well before midnight, since the owner may raise the cap.
        message = f"today's budget has no room for {service}'s charges. Raise budget.dollars, or wait for midnight UTC."
        super().__init__(message, retry_after=15 * MINUTE)


def unexplained(service: str, reply: Reply, wording: str, *, is_write: bool) -> ServiceError:
    """The error for a reply that is neither a success nor a verdict that the network's own code knows."""
    status, is_json = reply.status, isinstance(reply.json, dict)
    cause = (wording or "no reason given") if is_json else "a page that is not from its API"
    message = f"{service} answered {status} ({cause})"
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return RateLimited(f"{service}'s rate limit", min(reply.retry_after or MINUTE, DAY))
    if 300 <= status < 400:
        return AccountProblem(f"{service} redirected the request, and redirects are not followed. Check its base URL.")
    # A gateway can put such a page in place of the reply to a request that was carried out.
    if status < 300 and not is_json:
        return Uncertain(message)
    if not is_write:
        return Declined(message, status)
    return Uncertain(message) if status >= 500 or status == HTTPStatus.REQUEST_TIMEOUT else NotSent(message)


@contextmanager
def unless_unsupported() -> Iterator[None]:
    """Wraps a read that a server need not offer."""
    try:
        yield
    except Declined as error:
        if error.status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.NOT_IMPLEMENTED):
            raise


@asynccontextmanager
async def before_sending(seconds: float) -> AsyncIterator[None]:
    """Wraps the reads that precede a write, whose failure leaves no doubt about the write."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except (Uncertain, TimeoutError) as error:
        raise NotSent(f"the check before sending failed: {str(error) or 'it timed out'}") from error
