"""Makes what a service yields fit to store and show, before any transaction has to wait for it."""

from itertools import islice

from greenroom.core.observation import Observation, Turn
from greenroom.core.text import clip, ends, printable
from greenroom.gate.hostility.screening import hostility, without_hostility
from greenroom.outbox.bugs import InternalError, bugs_as_errors

LONGEST_TEXT = 20_000
_LONGEST_TURN = 8000
_LONGEST_LINE = 500
_MOST_TURNS = 12
_MOST_OTHERS = 3
_MOST_PICTURES = 4
_LONGEST_ADDRESS = 2000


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


def _bounded_turn(turn: Turn) -> Turn:
    return Turn(author=_line(turn.author), text=printable(ends(turn.text, _LONGEST_TURN)))


def _bounded(observation: Observation) -> Observation:
    turns = observation.context
    if len(turns) > _MOST_TURNS:
        turns = (turns[0], *turns[1 - _MOST_TURNS :])
    return observation.but(
        key=storable_key(observation),
        **{name: _line(getattr(observation, name)) for name in ("heading", "author", "title", "place")},
        thread=observation.thread and _line(observation.thread),
        text=printable(ends(observation.text, LONGEST_TEXT)),
        pictures=tuple(printable(url) for url in observation.pictures if len(url) < _LONGEST_ADDRESS)[:_MOST_PICTURES],
        context=tuple(map(_bounded_turn, turns)),
        others=tuple(
            islice((turn for turn in map(_bounded_turn, observation.others) if not hostility(turn.text)), _MOST_OTHERS)
        ),
    )
