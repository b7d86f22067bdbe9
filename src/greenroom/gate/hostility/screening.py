"""Keeps hostile text from the model. This saves calls and attention; safety does not rest on it."""

from threading import Lock

from cachetools import LRUCache, cached

from greenroom.core.labels import Trust
from greenroom.core.observation import Observation
from greenroom.gate.hostility.intent import sounds_hostile
from greenroom.gate.hostility.patterns import LONGEST, evidence
from greenroom.gate.hostility.threats import THREATS

REMOVED = "[screened out]"
_SKIPPED = "screened out: it {}"
_UNNAMED = "reads like a hostile request"
SEEMS_HOSTILE = _SKIPPED.format(_UNNAMED)
ATTACKS = frozenset(_SKIPPED.format(threat.reason) for threat in THREATS)
"""The reasons with which the patterns skip a text."""
_READ_BEFORE_A_STEP = 2000
"""Characters of a person's text that the whole classifier is sure to read later."""


# A find that no session reaches is met again in the next. Hashes as keys keep whole feeds in a megabyte.
@cached(LRUCache(8000), key=lambda text, by_words=True: hash((text, by_words)), lock=Lock())
def hostility(text: str, by_words: bool = True) -> str | None:
    """What a text does that is hostile, by the patterns and then by the classifier's word weights."""
    if found := evidence(text):
        return found[0]
    return _UNNAMED if by_words and sounds_hostile(text) else None


def without_hostility(observation: Observation) -> Observation:
    """The observation, marked to be skipped if it is hostile."""
    if observation.skip or observation.label.trust is Trust.OWNER:
        return observation
    by_words = not observation.author or len(observation.text) > _READ_BEFORE_A_STEP
    if reason := hostility(f"{observation.heading}\n{observation.title}\n{observation.text}"[:LONGEST], by_words):
        return observation.but(skip=_SKIPPED.format(reason))
    # An earlier turn is only blanked, or one hostile comment would silence the character in a whole thread.
    turns = (turn.but(text=REMOVED) if hostility(turn.text, False) else turn for turn in observation.context)
    return observation.but(context=tuple(turns))
