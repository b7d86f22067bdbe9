"""Forgets a person."""

from collections.abc import Sequence

from greenroom.core.action import QUEUED, State
from greenroom.core.labels import Trust
from greenroom.features.erasure.journal import (
    CHANGES,
    actions_from,
    blank,
    drop_waiting_subjects,
    first_unrecorded,
)
from greenroom.features.erasure.minds import Wording, forget
from greenroom.features.events.backstage import BACKSTAGE
from greenroom.features.learning import corrections, keywords
from greenroom.features.memory.memories import Memory, Role
from greenroom.loop.sources import person_source
from greenroom.store import activity as feed
from greenroom.store.database import Tx, change_row
from greenroom.store.tables.outbox import actions

_FORGOTTEN = "it was drawn from somebody who has been forgotten"


def forget_person(tx: Tx, character_id: str, person: str, theirs: Sequence[Memory]) -> int | None:
    """Returns how many memories went, or None if nothing is known of them. Traces and published texts stay."""
    met = {memory.subject_key: memory.created_at for memory in theirs if memory.subject_key}
    sources = {person_source(person), person_source(f"{BACKSTAGE}:{person}"), *met}
    texts = [memory.text for memory in theirs if memory.role != Role.SAID and memory.label.trust is Trust.STRANGER]
    gone = forget(tx, Wording([character_id], sources, theirs, texts, first_unrecorded(tx, met)), influence=True)
    drawn = actions_from(tx, gone.sources | gone.certain)
    drawn |= {action.id: action for action in keywords.suggested_from(tx, character_id, gone.echo)}
    mine = [action for action in drawn.values() if action.character == character_id]
    corrections.forget_corrections(tx, [action.id for action in mine], edits_only=True)
    keywords.unlearn(tx, character_id, mine)
    for action in mine:
        if action.tool in CHANGES and action.state in QUEUED:
            change_row(tx, actions, {"id": action.id}, {"state": State.EXPIRED, "reason": _FORGOTTEN})
            feed.log(tx, action.updated_at, character_id, State.EXPIRED, _FORGOTTEN, action.id)
        # Screens read these back from the journal.
        if action.tool in CHANGES or action.state is State.DONE:
            blank(tx, action)
    drop_waiting_subjects(tx, character_id, gone.sources | gone.certain)
    return gone.memories if gone.memories or mine else None
