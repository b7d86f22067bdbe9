"""Near-duplicates of anything that any of the home's characters has sent.

Each text is indexed under the smallest hashes of its overlapping pieces. Similar texts share many of those,
so only a few candidates are ever compared in full.
"""

import heapq
from collections.abc import Collection, Mapping
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import Any

from sqlalchemy import bindparam, delete, func, select

from greenroom.core.action import Draft, State
from greenroom.core.saved import PostRefs
from greenroom.core.text import words
from greenroom.store.database import Tx, add_rows
from greenroom.store.history import author_key
from greenroom.store.scopes import take_turns
from greenroom.store.tables.outbox import actions, sketches

_PIECE = 12
_HASHES = 24
_CANDIDATES = 12
_SAME_ORDER = 80
_ANY_ORDER = 88
_SAME_TITLE = 90
_SAME_PAIRS = 0.55
_FEWEST_PAIRS = 20
_COMPARED_LENGTH = 4000
_SHORT_ANSWER = 60

_SHARED = (
    select(sketches.c.action_id)
    .where(sketches.c.hash.in_(bindparam("hashes", expanding=True)))
    .group_by(sketches.c.action_id)
    .order_by(func.count().desc(), sketches.c.action_id.desc())
    .limit(4 * _CANDIDATES)
)
_TEXTS = select(
    actions.c.id,
    actions.c.arguments,
    actions.c.state,
    actions.c.audience,
    actions.c.url,
    actions.c.author,
    actions.c.tool,
    actions.c.refs,
    actions.c.subject_key,
).where(actions.c.id.in_(bindparam("ids", expanding=True)))


def _plain(text: object) -> str:
    return " ".join(words(str(text)[: 4 * _COMPARED_LENGTH]))[:_COMPARED_LENGTH]


def _sketch(arguments: Mapping[str, Any]) -> set[int]:
    texts = (_plain(arguments.get(name, "")) for name in ("title", "content"))
    return {value for text in texts if text for value in _smallest_hashes(text)}


@lru_cache(maxsize=64)  # a draft is checked, indexed and checked again
def _smallest_hashes(text: str) -> tuple[int, ...]:
    pieces = {text[start : start + _PIECE] for start in range(max(len(text) - _PIECE + 1, 1))}
    digests = (blake2b(piece.encode(), digest_size=7).digest() for piece in pieces)
    return tuple(map(int.from_bytes, heapq.nsmallest(_HASHES, digests)))


def similarity(one: str, other: str) -> float:
    """From 0 to 1."""
    from rapidfuzz import fuzz

    return fuzz.ratio(_plain(one), _plain(other)) / 100


def are_alike(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    from rapidfuzz import fuzz

    title, other_title = _plain(one.get("title", "")), _plain(other.get("title", ""))
    if title and fuzz.token_sort_ratio(title, other_title) >= _SAME_TITLE:
        return True
    text, other_text = _plain(one.get("content", "")), _plain(other.get("content", ""))
    if not text or not other_text:
        return False
    shorter, longer = sorted((text, other_text), key=len)
    return (
        fuzz.ratio(text, other_text) >= _SAME_ORDER
        or fuzz.token_sort_ratio(text, other_text) >= _ANY_ORDER
        or (len(shorter) >= 60 and shorter in longer)
        or _share_phrases(text, other_text)
    )


def _share_phrases(text: str, other: str) -> bool:
    """Sees a copy that was both reworded and reordered, by its pairs of neighbouring words."""
    pairs, other_pairs = set(pairwise(text.split())), set(pairwise(other.split()))
    if min(len(pairs), len(other_pairs)) < _FEWEST_PAIRS:
        return False
    return 2 * len(pairs & other_pairs) >= _SAME_PAIRS * (len(pairs) + len(other_pairs))


def index(tx: Tx, action_id: int, arguments: Mapping[str, Any]) -> None:
    add_rows(tx, sketches, *({"hash": value, "action_id": action_id} for value in _sketch(arguments)))


def unindex(tx: Tx, action_id: int, arguments: Mapping[str, Any]) -> None:
    tx.execute(delete(sketches).where(sketches.c.hash.in_(_sketch(arguments)), sketches.c.action_id == action_id))


def _may_resemble(post: PostRefs, earlier: PostRefs, *, is_same_network: bool) -> bool:
    """One announcement is much like the next, and one event's post is much the same on each network."""
    if post.announces and earlier.announces:
        return post.announces != earlier.announces or not is_same_network
    return post.event_id is not None and post.event_id == earlier.event_id and not is_same_network


def duplicate_of(
    tx: Tx, draft: Draft, states: Collection[State], itself: int | None = None, *, spare: str = ""
) -> int | None:
    """An earlier action with nearly this text. With `spare`, an author, a short answer to another does not count."""
    is_spared = spare and len(draft.content) <= _SHORT_ANSWER
    hashes = [*_sketch(draft.arguments)]
    take_turns(tx, "text", hashes)
    ids = [found for found in tx.scalars(_SHARED, {"hashes": hashes}) if found != itself]
    rows = [
        row
        for row in tx.execute(_TEXTS, {"ids": ids})
        if row.state in states and row.audience == draft.label.audience
        if not (is_spared and row.author and row.author != author_key(spare))
        # A link post may well have the title of the article that it links to.
        if not (row.url and row.url == draft.refs.get("url"))
        # One post that the owner has asked for on several networks.
        if not (draft.subject.is_requested and row.subject_key == draft.subject.key and row.tool != draft.tool)
        if not _may_resemble(PostRefs.of(draft), PostRefs.of(row), is_same_network=row.tool == draft.tool)
    ]
    rows.sort(key=lambda row: ids.index(row.id))
    return next((row.id for row in rows[:_CANDIDATES] if are_alike(draft.arguments, row.arguments)), None)
