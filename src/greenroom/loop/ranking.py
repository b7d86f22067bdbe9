"""Chooses the finds that are worth a model call."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from greenroom.character.actor import Actor
from greenroom.core.observation import Observation
from greenroom.core.text import words

if TYPE_CHECKING:
    from greenroom.loop.runtime import Runtime


async def shortlist(runtime: "Runtime", actor: Actor, finds: Sequence[Observation]) -> list[Observation]:
    """The best of the finds, each with its score and the parts of it."""
    interests = {word for interest in actor.character.settings.interests for word in words(interest)}
    scored = []
    for find in finds:
        fit = min(len(interests & set(words(f"{find.title} {find.text}"))) / 4, 1.0)
        scored.append(find.but(score=fit, score_parts={"fit": fit}))
    return sorted(scored, key=lambda find: -find.score)[: actor.character.settings.sessions.steps]
