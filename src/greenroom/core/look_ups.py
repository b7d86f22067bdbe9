"""A look-up: something that a character may consult before it writes."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

ORIGIN = "look-up"
LEAD = "You looked up "
"""Begins a result in a prompt's background. Its name and a colon follow, and then a line with any query."""
ANSWERED = "→ "
"""Stands between the query and what came back."""


@dataclass(frozen=True)
class LookUp:
    name: str
    description: str
    """The owner's words. The model is told nothing else about it."""
    fetch: Callable[[str], Awaitable[str]]
    """Takes the query, and returns a stranger's text or raises `GreenroomError`, in bounded time."""
    check: Callable[[], Awaitable[None]]
    """Raises `GreenroomError` if it could not work. Nothing is looked up."""
    takes_query: bool = False
    choices: tuple[str, ...] = ()
    """If there are any, the query is one of them."""


def looked_up_in(background: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The name, and the query and result, of each look-up that an action's prompt held."""
    parts = (text.partition(":\n") for origin, text in background if origin == ORIGIN and text.startswith(LEAD))
    return [(name.removeprefix(LEAD), text) for name, _, text in parts]
