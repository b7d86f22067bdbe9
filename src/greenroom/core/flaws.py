"""What Pydantic found wrong, in words for a message."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

ShapeT = TypeVar("ShapeT", bound=BaseModel)


class Flaw(NamedTuple):
    location: tuple[str, ...]
    problem: str
    kind: str

    @property
    def field(self) -> str:
        return ".".join(self.location)

    def __str__(self) -> str:
        return f"{self.field}: {self.problem}" if self.location else self.problem


def first_flaw(failure: ValidationError) -> Flaw:
    """Unlike the error's own text, it does not quote the input, which may be a secret."""
    error = failure.errors()[0]
    return Flaw(tuple(map(str, error["loc"])), error["msg"].removeprefix("Value error, "), error["type"])


def readable(shape: type[ShapeT], rows: Iterable[object]) -> list[ShapeT]:
    """The rows of a listing that fit their shape, so that an odd one costs only itself."""
    found = []
    for row in rows:
        with suppress(ValidationError):
            found.append(shape.model_validate(row))
    return found
