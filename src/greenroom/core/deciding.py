"""Who is deciding on drafts: the owner, unless a request came with a named sign-in."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

OWNER = "the owner"
_decider = ContextVar("decider", default=OWNER)


def decider() -> str:
    return _decider.get()


@contextmanager
def deciding_as(name: str) -> Iterator[None]:
    token = _decider.set(name)
    try:
        yield
    finally:
        _decider.reset(token)
