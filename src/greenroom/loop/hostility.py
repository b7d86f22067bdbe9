"""Screens the one subject of a step by meaning, which costs too much to do for everything that is noticed."""

from greenroom.core.labels import Trust
from greenroom.core.observation import SCREEN, Observation
from greenroom.core.text import clip, one_line
from greenroom.gate.hostility.intent import seems_hostile
from greenroom.gate.hostility.screening import REMOVED, SEEMS_HOSTILE
from greenroom.loop.prompting.room import GUIDED, OPEN
from greenroom.models.embeddings import Embedder


async def without_hostile_meaning(embedder: Embedder, subject: Observation) -> Observation:
    """Reads the start of each text that a prompt would show.

    Lists and menus are left alone: a false alarm would close a whole mode.
    """
    is_menu = subject.key.startswith(SCREEN) or not (subject.author or subject.url)
    if is_menu or subject.label.trust is Trust.OWNER:
        return subject
    shown = f"{one_line(subject.title, GUIDED.turn)}\n{clip(subject.text, GUIDED.text)}"
    if await seems_hostile(embedder, shown):
        return subject.but(skip=SEEMS_HOSTILE)
    turns = [*subject.context]
    for place, turn in enumerate(subject.context):
        is_shown = place == 0 or place > len(turns) - OPEN.turns
        if is_shown and await seems_hostile(embedder, one_line(turn.text, GUIDED.turn)):
            turns[place] = turn.but(text=REMOVED)
    return subject.but(context=tuple(turns))
