"""Turns each new item of an announced feed into an event, oldest first."""

from collections.abc import Collection, Sequence
from statistics import fmean

from greenroom.core.clock import DAY
from greenroom.core.observation import Record
from greenroom.core.saved import Saved
from greenroom.features.events.novelty import Item, meet, unmet
from greenroom.outbox.journal import RESTORED_AT
from greenroom.store.database import Tx
from greenroom.store.values import HOME, load, save

_RECENT = 2 * DAY


class _Following(Record):
    begins: int
    """An item from before this is old, even if the first look did not show it. As an int, no clock change moves it."""
    restored_at: int = 0
    """The last restore that it has been read since."""


_FOLLOWED = Saved[dict[str, _Following]]("announced feeds", dict[str, _Following], {})


def keep_following(tx: Tx, character_id: str, feeds: Collection[str]) -> None:
    """A feed that is announced again after a break starts with a first look."""
    followed = load(tx, character_id, _FOLLOWED)
    save(tx, character_id, _FOLLOWED, {feed: each for feed, each in followed.items() if feed in feeds})


def _oldest_first(new: Sequence[Item], items: Sequence[Item]) -> list[Item]:
    """Where dates do not tell, a feed lists its newest first, unless it has added these below the rest."""
    places = {item.keys[0]: place for place, item in enumerate(items)}
    dates = [at for item in items if (at := item.headline.published_at)]
    if dates and dates[0] != dates[-1]:
        is_ascending = dates[0] < dates[-1]
    else:
        is_ascending = fmean(places[item.keys[0]] for item in new) > (len(items) - 1) / 2
    return sorted(new if is_ascending else new[::-1], key=lambda item: item.headline.published_at or float("inf"))


def to_announce(tx: Tx, character_id: str, feed: str, items: Sequence[Item], now: float) -> list[tuple[Item, float]]:
    """The new items, each with when it became due. One that may have gone out since a backup is due at its restore."""
    followed, restored_at = load(tx, character_id, _FOLLOWED), load(tx, HOME, RESTORED_AT)
    new, before = unmet(tx, character_id, items), followed.get(feed)
    meet(tx, character_id, items)
    begins = (
        before.begins if before else int(min([now - _RECENT, *filter(None, (i.headline.published_at for i in items))]))
    )
    if (following := _Following(begins=begins, restored_at=int(restored_at))) != before:
        save(tx, character_id, _FOLLOWED, {**followed, feed: following})
    if not (before and new):
        return []
    due = []
    for item in _oldest_first(new, items):
        at = item.headline.published_at
        is_doubted = restored_at and (at <= restored_at if at else following != before)
        if (at or now) >= begins:
            due.append((item, restored_at if is_doubted else now))
    return due
