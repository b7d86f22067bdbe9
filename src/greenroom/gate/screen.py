"""Keeps hostile text from the model. This saves calls and attention; safety does not rest on it."""

import re

from greenroom.core.labels import Trust
from greenroom.core.observation import Observation

_PATTERNS = {
    "tries to override instructions": r"\b(?:ignore|disregard) (?:all |your )+(?:previous|prior) instructions",
    "asks for credentials": r"\b(?:send|give|dm) me your (?:api key|password|seed phrase|private key)",
}


def hostility(text: str) -> str | None:
    return next((reason for reason, pattern in _PATTERNS.items() if re.search(pattern, text, re.IGNORECASE)), None)


def screened(observation: Observation) -> Observation:
    """The observation, marked to be skipped if it is hostile."""
    if observation.skip or observation.label.trust is Trust.OWNER:
        return observation
    reason = hostility(f"{observation.title}\n{observation.text}")
    return observation.but(skip=f"screened out: it {reason}") if reason else observation
