"""Types for what is stored loosely: a subject's or draft's `refs`, and saved values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic, Protocol, Self, TypeVar

from pydantic import TypeAdapter

from greenroom.core.observation import Record

T = TypeVar("T")


class HasRefs(Protocol):
    @property
    def refs(self) -> Mapping[str, str]: ...


class Refs(Record):
    """Some of the `refs`, typed. `PostRefs.of(draft).topic` reads one; `PostRefs(topic=…).refs` writes it."""

    @classmethod
    def of(cls, holder: HasRefs) -> Self:
        return cls.model_validate(holder.refs)

    @property
    def refs(self) -> dict[str, str]:
        return {name: str(value) for name, value in self.model_dump(mode="json", exclude_none=True).items()}


class PostRefs(Refs):
    """What the engine may ask of an original post, on any network."""

    paced: str | None = None
    """The network whose minimum gap between posts it waits for."""
    thread_length: int | None = None
    mention: str | None = None
    """The id of a castmate."""
    topic: str | None = None
    words: int | None = None
    """The most in each part."""
    archetype: str | None = None
    """Its form, such as a question or a lesson learnt."""
    event_id: int | None = None
    """The event that calls for it, perhaps on several networks."""
    announces: str | None = None
    """The item whose facts it passes on. It may use the item's words, and its footer is the item's link."""
    retells: str | None = None
    """The origin of the memories that its prompt tells in full already."""


class DeletionRefs(Refs):
    deletes: int | None = None
    """The action whose text is taken off its service."""


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@dataclass(frozen=True)
class Saved(Generic[T]):
    """A saved value's key and type, declared once: `CURSOR = Saved("cursor", int, 0)`.

    In a transaction, use `load` and `save` of `store.values`. A connection uses `fetch` and `store`.
    """

    key: str
    kind: Any
    """The type `T`, as a value."""
    default: T

    def at(self, part: str) -> "Saved[T]":
        """One of a family of values, under `key/part`."""
        return replace(self, key=f"{self.key}/{part}")

    def decode(self, stored: Any) -> T:
        return self.default if stored is None else _adapter(self.kind).validate_python(stored)

    def encode(self, value: T) -> Any:
        return None if value is None else _adapter(self.kind).dump_python(value, mode="json")

    async def fetch(self, values: "SavedValues") -> T:
        return self.decode(await values.load(self.key))

    async def store(self, values: "SavedValues", value: T) -> None:
        await values.save(self.key, self.encode(value))


class SavedValues(Protocol):
    """An account's saved values, as `context.engine` offers them."""

    async def load(self, key: str) -> Any:
        """The saved JSON value, or None."""

    async def save(self, key: str, value: Any) -> None:
        """None deletes."""
