"""Forgets a person."""

from collections.abc import Sequence
from dataclasses import replace

from greenroom.core.action import QUEUED, State
from greenroom.loop.erasure.eraser import Eraser, Unwanted
from greenroom.loop.erasure.following import forget
from greenroom.loop.erasure.journal import actions_from, asks_for_change, blank, drop_waiting_subjects
from greenroom.loop.sources import person_source
from greenroom.outbox.moves import move_action
from greenroom.store.database import Tx

_FORGOTTEN = "it was drawn from somebody who has been forgotten"


def forget_person(tx: Tx, erasers: Sequence[Eraser], person: str, words: Unwanted) -> int | None:
    """Returns how many memories went, or None if nothing is known of them. Traces and published texts stay."""
    [character_id] = words.characters
    names = (person, *(f"{place}:{person}" for eraser in erasers for place in eraser.places))
    gone = forget(tx, erasers, replace(words, sources={*words.sources, *map(person_source, names)}), influence=True)
    drawn = actions_from(tx, gone.sources | gone.certain)
    drawn |= {action.id: action for eraser in erasers for action in eraser.citing(tx, character_id, gone.echo)}
    mine = [action for action in drawn.values() if action.character == character_id]
    known = [eraser.forget_person(tx, character_id, person, mine) for eraser in erasers]
    for action in mine:
        if asks_for_change(erasers, action) and action.state in QUEUED:
            move_action(tx, action, State.EXPIRED, _FORGOTTEN, action.updated_at)
        # Screens read these back from the journal.
        if asks_for_change(erasers, action) or action.state is State.DONE:
            blank(tx, erasers, action)
    drop_waiting_subjects(tx, character_id, gone.sources | gone.certain)
    return gone.memories if gone.memories or mine or any(known) else None
