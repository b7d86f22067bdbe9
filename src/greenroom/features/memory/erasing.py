"""Memory's part in erasure."""

from collections.abc import Collection, Iterator
from functools import partial

from sqlalchemy import select

from greenroom.core.labels import Trust
from greenroom.features.memory.memories import Memory, Role, erase, find_memories
from greenroom.features.memory.tables import memories
from greenroom.features.memory.wording import unpacked
from greenroom.loop.erasure.eraser import Eraser, Kept, Unwanted
from greenroom.loop.erasure.journal import first_unrecorded
from greenroom.store.database import Tx
from greenroom.store.derivations import batches, ids_among, memory_source

_COMPARED = 2000


def _kept(tx: Tx, memory: Memory) -> Kept:
    delete = partial(erase, tx, memories.c.id == memory.id)
    return Kept(memory_source(memory.id), memory.text, delete, needs_echo=memory.role == Role.SAID)


def words_of(tx: Tx, character_id: str, person: str) -> Unwanted:
    """What a character remembers a person to have said."""
    theirs = find_memories(tx, memories.c.character == character_id, memories.c.person == person.casefold())
    met = {memory.subject_key: memory.created_at for memory in theirs if memory.subject_key}
    texts = [memory.text for memory in theirs if memory.role != Role.SAID and memory.label.trust is Trust.STRANGER]
    return Unwanted([character_id], met, [_kept(tx, memory) for memory in theirs], texts, first_unrecorded(tx, met))


class MemoryEraser(Eraser):
    def copies(self, tx: Tx, subject_keys: Collection[str]) -> list[Kept]:
        return [_kept(tx, memory) for memory in find_memories(tx, memories.c.subject_key.in_(subject_keys))]

    def common_terms(self, tx: Tx, words: Unwanted) -> Iterator[int]:
        is_others = (memories.c.role == Role.HEARD) | (memories.c.trust == Trust.OWNER)
        latest = select(memories.c.id, memories.c.terms).where(is_others).order_by(memories.c.id.desc())
        copies = {copy.source for copy in words.copies}
        for character in words.characters:
            rows = tx.execute(latest.where(memories.c.character == character).limit(_COMPARED))
            yield from (term for row in rows if memory_source(row.id) not in copies for term in unpacked(row.terms))

    def suspects(self, tx: Tx, words: Unwanted, reached: Collection[str]) -> Iterator[Kept]:
        mine = memories.c.character.in_(words.characters)
        for ids in batches(ids_among(reached, memory_source)):
            yield from (_kept(tx, memory) for memory in find_memories(tx, memories.c.id.in_(ids), mine))
        if (since := words.unrecorded_since) is not None:
            later = find_memories(tx, mine, memories.c.role != Role.HEARD, memories.c.created_at >= since)
            yield from (_kept(tx, each) for each in later if each.label.trust is Trust.STRANGER)
