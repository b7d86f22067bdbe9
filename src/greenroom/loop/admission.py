"""Makes what a service yields fit to store and show, before any transaction has to wait for it."""

from greenroom.core.observation import Observation, Turn
from greenroom.core.text import clip, printable
from greenroom.gate.hostility.screen import without_hostility
from greenroom.outbox.bugs import InternalError, bugs_as_errors

LONGEST_TEXT = 20_000
_LONGEST_TURN = 2000
_LONGEST_LINE = 500
_MOST_TURNS = 40


def admitted(observation: Observation) -> Observation:
    """The observation, cut to size and screened. One that cannot be is marked to be skipped."""
    try:
        with bugs_as_errors():
            return without_hostility(_bounded(observation))
    except InternalError as error:
        known = {name: getattr(observation, name) for name in ("kind", "tools", "label", "recipient")}
        return Observation(key=storable_key(observation), skip=f"it is unreadable: {error}", **known)


def storable_key(observation: Observation) -> str:
    return _line(observation.key)


def _line(text: str) -> str:
    return printable(clip(text, _LONGEST_LINE))


def _ends(text: str, length: int) -> str:
    """A long text's start and end, where its point and its question are."""
    return printable(text if len(text) <= length else f"{text[: length * 3 // 4]}\n[…]\n{text[-length // 4 :]}")


def _bounded(observation: Observation) -> Observation:
    turns = observation.context
    if len(turns) > _MOST_TURNS:
        turns = (turns[0], *turns[1 - _MOST_TURNS :])
    return observation.but(
        key=storable_key(observation),
        **{name: _line(getattr(observation, name)) for name in ("heading", "author", "title", "place")},
        thread=observation.thread and _line(observation.thread),
        text=_ends(observation.text, LONGEST_TEXT),
        context=tuple(Turn(author=_line(turn.author), text=_ends(turn.text, _LONGEST_TURN)) for turn in turns),
    )
