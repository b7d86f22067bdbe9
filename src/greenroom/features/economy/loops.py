"""Finds a character going round in circles in its free steps. Only tool names and hashes are kept."""

from collections.abc import Sequence
from hashlib import blake2b

from greenroom.core.action import Action
from greenroom.core.clock import HOUR
from greenroom.core.observation import Record
from greenroom.core.saved import Saved
from greenroom.core.text import words
from greenroom.core.tool import Tool
from greenroom.features.economy.tools import NAVIGATION, destination
from greenroom.store.database import Tx
from greenroom.store.values import load, save

_PENALTIES = (10, 20, 30, 50, 75, 100)
_FURTHER_PENALTY = 25
_LONGEST_CYCLE = 3
# Shorter than an unchanged screen's rest, so that a return which code chose is never held against the character.
_REMEMBERED = 5 * HOUR
_STRIKES_TO_BENCH = 3
_BENCHED_FOR = HOUR


def signature(action: Action, tool: Tool) -> str:
    """A hash of what an action does, whatever the case, punctuation or order of its words."""
    typed = " ".join(str(value) for name, value in action.arguments.items() if name not in tool.chosen)
    picked = [str(action.arguments.get(name)) for name in tool.chosen]
    if mode := destination(action):
        parts = [mode.value]
    elif typed_words := sorted(set(words(typed))):
        parts = [tool.name, *typed_words]
    elif picked:
        parts = [tool.name, *(action.refs.get(value, value) for value in picked)]
        parts += [action.result.summary] if action.result else []
    else:
        parts = [tool.name, action.subject.text, *sorted(action.refs.values())]
    return blake2b("\n".join(parts).encode(errors="replace"), digest_size=12).hexdigest()


def penalty(strikes: int) -> int:
    return _PENALTIES[min(strikes, len(_PENALTIES)) - 1] + _FURTHER_PENALTY * max(strikes - len(_PENALTIES), 0)


def _ends_in_a_cycle(signatures: Sequence[str]) -> bool:
    """A-A, A-B-A-B or A-B-C-A-B-C."""
    return any(signatures[-n:] == signatures[-2 * n : -n] for n in range(1, _LONGEST_CYCLE + 1))


class TrailStep(Record):
    action_id: int
    at: float
    tool: str
    signature: str


class Trail(Record):
    steps: tuple[TrailStep, ...] = ()
    strikes: int = 0
    """How many of the latest steps in a row were wasted."""

    @classmethod
    def load(cls, tx: Tx, character_id: str, now: float) -> "Trail":
        trail = load(tx, character_id, _TRAIL)
        steps = tuple(step for step in trail.steps if now - step.at < _REMEMBERED)
        return cls(steps=steps, strikes=trail.strikes if steps else 0)

    def save(self, tx: Tx, character_id: str) -> None:
        save(tx, character_id, _TRAIL, self)

    def then(self, step: TrailStep) -> "Trail":
        steps = (*self.steps, step)[-2 * _LONGEST_CYCLE :]
        looping = _ends_in_a_cycle([each.signature for each in steps])
        return Trail(steps=steps, strikes=self.strikes + 1 if looping else 0)

    @property
    def kind(self) -> str:
        return "navigation" if self.steps[-1].tool in NAVIGATION else "content"

    @property
    def _tools(self) -> Sequence[str]:
        return NAVIGATION if self.kind == "navigation" else (self.steps[-1].tool,)

    def benches(self, tool_name: str, now: float) -> bool:
        """Whether a tool is withheld for a while, because the model has ignored its warnings."""
        return self.strikes >= _STRIKES_TO_BENCH and tool_name in self._tools and now - self.steps[-1].at < _BENCHED_FOR

    def warning(self, usable: Sequence[str]) -> str:
        """Suggests what else the screen offers. It quotes no argument, since that may be private."""
        others = [name for name in usable if name not in (*self._tools, *NAVIGATION)][:2]
        fault = "You keep moving between screens"
        if self.kind == "content":
            fault = f"You are repeating the same {self.steps[-1].tool}"
        advice = f"Try {' or '.join(others)}" if others else "Try something new"
        cost = f"{self.strikes} wasted so far, and the next costs {penalty(self.strikes + 1)} XP"
        return f"{fault}: {cost}. {advice}, or pass."


_TRAIL = Saved("trail", Trail, Trail.model_construct())
