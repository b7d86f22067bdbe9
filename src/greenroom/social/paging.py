"""Reads mentions from a listing that pages backwards in time, and in which a new post may turn up among old ones."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from hashlib import blake2s
from typing import Any

from greenroom.core.clock import DAY, HOUR
from greenroom.core.integration import Context
from greenroom.core.observation import Cursor, Record
from greenroom.social.failures import Declined
from greenroom.social.network import MentionPage, Post

_REMEMBERED = 300
"""Several pages, since a block or a deletion brings older posts onto the first."""


@dataclass(frozen=True)
class Listed:
    posts: Sequence[Post]
    """Newest first."""
    addressed: Collection[str]
    """The ids of those that are meant for the account."""
    token: str | None
    """Asks for the page before."""


class _Place(Record):
    account: str = ""
    seen: dict[str, float] = {}
    """The times of the latest posts, by a hash of their ids."""
    floor: float = 0.0
    """Nothing before it is remembered, and so nothing before it is new."""
    first_look: float = 0.0
    """Until the first pass ends: what is older is only noted."""
    token: str | None = None
    count: int = 0
    """How many new posts this pass has met."""


def _mark(post: Post) -> str:
    return blake2s(post.id.encode(), digest_size=6).hexdigest()


async def read_backwards(
    context: Context[Any], cursor: Cursor, listing: Callable[[str | None], Awaitable[Listed]], most: int | None = None
) -> MentionPage:
    """Each poll reads the first page whole, and goes on until a page ends with a post that it knows.

    `most` is how many the server lists in all, so that a pass which meets that many new ones may have missed some.
    """
    place, now, me = _Place.model_validate(cursor), context.clock.now(), (await context.engine.standing()).remote_id
    if place.account != me:
        place = _Place(account=me, first_look=now - context.settings.first_look_hours * HOUR)
    try:
        page = await listing(place.token)
    except Declined as error:
        if not (place.token and error.status == 400):
            raise
        page = Listed((), (), None)  # the token is stale
    floor = max(place.floor, min(now - context.settings.recheck_days * DAY, place.first_look or now))
    new = [post for post in page.posts if (post.created_at or now) >= floor and _mark(post) not in place.seen]
    posts = [post for post in new[::-1] if post.id in page.addressed and (post.created_at or now) >= place.first_look]
    seen = place.seen | {_mark(post): post.created_at or now for post in new}
    count = place.count + sum((post.created_at or now) >= place.first_look for post in new)
    if page.token not in (None, "", place.token) and (not page.posts or page.posts[-1] in new):
        return MentionPage(posts, place.but(seen=seen, token=page.token, count=count).model_dump(), has_more=True)
    floor = max([floor, *sorted(seen.values(), reverse=True)[_REMEMBERED : _REMEMBERED + 1]])
    latest = {mark: at for mark, at in seen.items() if at >= floor}
    done = _Place(account=me, seen=latest, floor=floor if latest != seen else place.floor)
    return MentionPage(posts, done.model_dump(), overflow_id=place.token if most and count >= most else None)
