"""Tells which items of a feed a character has not met before."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from sqlalchemy import Column, Table, Text, select

from greenroom.features.events.headlines import Headline
from greenroom.features.events.records import Origin, events, find_events, key_of
from greenroom.store.database import Tx, add_rows
from greenroom.store.derivations import batches
from greenroom.store.tables.base import metadata

feed_items = Table(
    "feed_items",
    metadata,
    Column("character", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    sqlite_with_rowid=False,
)
_OLD_EVENTS = 2000


@dataclass(frozen=True)
class Item:
    headline: Headline
    keys: tuple[str, ...]
    """It has been met if any of these has."""


def _page(link: str) -> object:
    parts = urlsplit(link)
    query = [pair for pair in parse_qsl(parts.query) if not pair[0].startswith("utm_")]
    return parts.hostname, parts.path, query, parts.fragment


def _keys(feed: str, each: Headline) -> list[str]:
    """The first is the surest. Without an id, an item is known by any two of its link, title and date."""
    page, at = _page(each.url), each.published_at
    if each.id:
        # An address or URN is the same in any feed. A feed that moves may rewrite them all, and change nothing else.
        return [
            key_of("id", "" if ":" in each.id else feed, each.id),
            *([key_of(feed, each.wording, at)] if at else ()),
        ]
    dated = [key_of(feed, each.title, at), *([key_of(page, at)] if each.url else ())]
    return [key_of(page, each.title, "" if each.url else (feed, each.wording)), *(dated if at else ())]


def items_of(feed: str, headlines: Sequence[Headline]) -> list[Item]:
    """Each item once, in the feed's order. A key that several of them share tells nothing, and is left out."""
    distinct: dict[str, Item] = {}
    for each in headlines:
        keys = _keys(feed, each)
        distinct.setdefault(keys[0], Item(each, tuple(keys)))
    uses = Counter(key for item in distinct.values() for key in item.keys)
    return [Item(item.headline, tuple(key for key in item.keys if uses[key] == 1)) for item in distinct.values()]


def _known(tx: Tx, character_id: str, keys: Iterable[str]) -> set[str]:
    mine = select(feed_items.c.key).where(feed_items.c.character == character_id)
    return {key for batch in batches(keys) for key in tx.scalars(mine.where(feed_items.c.key.in_(batch)))}


def unmet(tx: Tx, character_id: str, items: Sequence[Item]) -> list[Item]:
    known = _known(tx, character_id, (key for item in items for key in item.keys))
    return [item for item in items if known.isdisjoint(item.keys)]


def meet(tx: Tx, character_id: str, items: Iterable[Item]) -> None:
    keys = {key for item in items for key in item.keys}
    add_rows(
        tx, feed_items, *({"character": character_id, "key": key} for key in keys - _known(tx, character_id, keys))
    )


def met_as_events(tx: Tx, character_id: str, items: Sequence[Item]) -> list[Item]:
    """Those that were news before ids were kept, when an event had only an item's link and title."""
    past = find_events(tx, events.c.character == character_id, events.c.origin == Origin.FEED, limit=_OLD_EVENTS)
    keys, titles = {event.key for event in past}, {event.data.text: event.due_at for event in reversed(past)}
    return [
        item
        for item in items
        if key_of((each := item.headline).url or each.title) in keys
        or (each.published_at or 0) < titles.get(each.title, 0)
    ]
