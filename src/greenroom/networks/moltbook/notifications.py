"""Reads the account's notifications back to a known time."""

from collections.abc import AsyncIterator, Sequence

from greenroom.core.clock import DAY
from greenroom.networks.moltbook.client import Client
from greenroom.networks.moltbook.shapes import Notification, NotificationPage

LOOK_BACK = 7 * DAY
_GLANCE, _PAGE = 5, 25


def _reaches(page: Sequence[Notification], time: float) -> bool:
    """Judged by the last two, so that one wrong date does not end the reading."""
    return bool(page) and all(note.created_at and note.created_at < time for note in page[-2:])


async def _pages(client: Client, known: float | None) -> AsyncIterator[list[Notification]]:
    """Each notification holds a whole post, and most looks find nothing new, so a few are asked for first."""
    if known:
        first = await client.get("/notifications", NotificationPage, limit=_GLANCE)
        if (len(first.notifications) < _GLANCE and not first.has_more) or _reaches(first.notifications, known):
            yield first.notifications
            return
    async for page in client.pages("/notifications", NotificationPage, limit=_PAGE):
        yield page.notifications


async def notifications_since(
    client: Client, known: float | None, now: float
) -> tuple[list[Notification], float | None]:
    """Oldest first, with the time to ask from next. The first look takes a week's, and any that are unread."""
    since = now - LOOK_BACK if known is None else known
    notes: list[Notification] = []
    async for page in _pages(client, known):
        notes += [note for note in page if (note.created_at or now) >= since or (known is None and not note.is_read)]
        if _reaches(page, since):
            break
    return notes[::-1], max((min(note.created_at, now) for note in notes if note.created_at), default=known)
