"""What was drawn from what. Each edge runs from one of a label's `sources` to the thing that was made from it.

Names hold no text, and edges outlive what they join, so a chain can be followed through a lesson that is long gone.
A chain is only followed forwards, so a source is stored as a short hash of its name.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from hashlib import blake2b
from itertools import islice

from sqlalchemy import bindparam, select

from greenroom.core.saved import T
from greenroom.store.database import Tx, add_rows
from greenroom.store.tables.models import derivations

_AT_ONCE = 500
_FROM = derivations.c.source.in_(bindparam("sources", expanding=True))
_CHILDREN = select(derivations.c.item).where(_FROM)
_LINKED = select(derivations.c.source).where(_FROM, derivations.c.item == bindparam("item"))
AIM = "#aim:"


def batches(values: Iterable[T]) -> Iterator[list[T]]:
    """Cuts values into lists that are short enough for one statement."""
    rest = iter(values)
    while batch := [*islice(rest, _AT_ONCE)]:
        yield batch


def trace_source(trace_id: int) -> str:
    return f"#trace:{trace_id}"


def memory_source(memory_id: int) -> str:
    return f"#memory:{memory_id}"


def ids_among(names: Iterable[str], source: Callable[[int], str]) -> list[int]:
    prefix = source(0).removesuffix("0")
    return [int(name.removeprefix(prefix)) for name in names if name.startswith(prefix)]


def _hashed(source: str) -> int:
    return int.from_bytes(blake2b(source.encode(errors="replace"), digest_size=8).digest(), signed=True)


def derive(tx: Tx, item: str, sources: Collection[str]) -> None:
    if hashes := {*map(_hashed, sources)}:
        linked = tx.scalars(_LINKED, {"sources": [*hashes], "item": item})
        add_rows(tx, derivations, *({"source": each, "item": item} for each in sorted(hashes - {*linked})))


def children(tx: Tx, sources: Iterable[str]) -> set[str]:
    return {item for batch in batches(map(_hashed, sources)) for item in tx.scalars(_CHILDREN, {"sources": batch})}


def descendants(tx: Tx, sources: Iterable[str], ends: Callable[[str], bool] = lambda name: False) -> set[str]:
    """The sources, and all that was drawn from them. A chain stops short of any name that `ends` it."""
    found = set(sources)
    latest = set(found)
    while latest := {name for name in children(tx, latest) - found if not ends(name)}:
        found |= latest
    return found


def is_aim(source: str) -> bool:
    return source.startswith(AIM)
