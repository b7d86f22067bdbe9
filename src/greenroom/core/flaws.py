"""What Pydantic found wrong, in words for a message."""

from typing import NamedTuple

from pydantic import ValidationError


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
