"""Imported notes that may hold mail or private talk. They enter no public step until the owner releases them."""

from collections.abc import Sequence

from sqlalchemy import update

from greenroom.compat.folders import Program
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import OWNER_ONLY, PUBLIC, Label
from greenroom.features.memory.memories import Memory, erase, find_memories, remember
from greenroom.features.memory.tables import memories
from greenroom.store.database import Tx

OPENCLAW = "OpenClaw"
_HELD = (memories.c.audience == OWNER_ONLY, memories.c.merged_into.is_(None))


def how_to_release(character_id: str, count: int) -> str:
    return (
        f"{count:,} imported notes may hold mail or private talk, so {character_id} uses none of them in public. "
        f"`greenroom memory held {character_id}` lists them, and `greenroom memory release {character_id} N...` "
        "or `--all` releases them."
    )


def held_notes(tx: Tx, character_id: str, limit: int | None = None) -> list[Memory]:
    """The imported notes that wait for release, oldest first."""
    imported = memories.c.origin.in_((Program.LOCAL_AGENT, OPENCLAW))
    return find_memories(tx, memories.c.character == character_id, imported, *_HELD, limit=limit)[::-1]


def hold_agent_notes(tx: Tx, character_id: str) -> None:
    """Holds those of moltbook-local-agent's notes that are stored as public. A released one has another origin."""
    stored = (memories.c.character == character_id, memories.c.origin == Program.LOCAL_AGENT)
    tx.execute(update(memories).where(*stored, memories.c.audience == PUBLIC), {"audience": OWNER_ONLY})


def release_notes(tx: Tx, character_id: str, ids: Sequence[int] | None) -> int:
    """Makes notes public, or all without ids. Each is stored afresh: a running index knows the old audience."""
    held = {note.id: note for note in held_notes(tx, character_id)}
    for unknown in sorted(set(ids or ()) - held.keys()):
        raise GreenroomError(
            f"note {unknown} is not held. `greenroom memory held {character_id}` lists those that are."
        )
    chosen = [note for note in held.values() if ids is None or note.id in ids]
    for note in chosen:
        erase(tx, memories.c.id == note.id)
        remember(
            tx,
            character_id,
            note.text,
            category=note.category,
            label=Label(note.label.trust),
            origin=f"{note.origin}, released",
            now=note.created_at,
            person=note.person,
            importance=note.importance,
        )
    return len(chosen)
