"""Removes from a mind what was drawn from some words, and what was drawn from that."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Table, delete, select, true

from greenroom.core.labels import Trust
from greenroom.features.erasure.echoes import Echo
from greenroom.features.memory import wording
from greenroom.features.memory.memories import Memory, Role, erase, find_memories
from greenroom.features.memory.tables import memories, plans, workspace
from greenroom.features.planning.plans import is_aim, owners_plan, to_plan
from greenroom.features.planning.workspace import to_item
from greenroom.store.database import Tx
from greenroom.store.derivations import batches, children, descendants, ids_among, memory_source

_COMPARED = 2000


@dataclass(frozen=True)
class Wording:
    """Words that are to go, and where they came in."""

    characters: Collection[str]
    """Whose minds are searched."""
    sources: Collection[str]
    copies: Sequence[Memory]
    """The memories that hold them."""
    texts: Collection[str]
    unrecorded_since: float | None
    """When they came in, if that was before derivations were recorded. Only their wording can then be followed."""


@dataclass(frozen=True)
class Forgotten:
    sources: set[str]
    """What was removed, and the model calls that were shown any of it."""
    certain: set[str]
    """Those that go whatever they say."""
    echo: Echo
    removed: Echo
    """Of the words and of all that went with them."""
    memories: int

    def shows_in(self, text: str) -> bool:
        return self.removed.is_quoted_in(text) or self.echo.is_heard_in(text)


@dataclass(frozen=True)
class _Held:
    source: str
    text: str
    table: Table
    row: ColumnElement[bool]
    needs_echo: bool = False
    is_copy: bool = False


def echo_of(tx: Tx, words: Wording) -> Echo:
    """A term that the owner or somebody else has used too does not point to these words."""
    others = select(memories.c.id, memories.c.terms).where(
        (memories.c.role == Role.HEARD) | (memories.c.trust == Trust.OWNER)
    )
    copies, common = {memory.id for memory in words.copies}, set[int]()
    for character in words.characters:
        latest = others.where(memories.c.character == character).order_by(memories.c.id.desc()).limit(_COMPARED)
        common.update(
            term for row in tx.execute(latest) if row.id not in copies for term in wording.unpacked(row.terms)
        )
    return Echo.of(words.texts, common)


def _suspects(tx: Tx, words: Wording, reached: set[str], *, spare_approved: bool) -> Iterator[_Held]:
    since = words.unrecorded_since

    def may_be_drawn(source: str, trust: Trust, at: float) -> bool:
        return source in reached or (since is not None and at >= since and trust is Trust.STRANGER)

    mine = memories.c.character.in_(words.characters)
    found = [
        each
        for ids in batches(ids_among(reached, memory_source))
        for each in find_memories(tx, memories.c.id.in_(ids), mine)
    ]
    if since is not None:
        found += find_memories(tx, mine, memories.c.role != Role.HEARD, memories.c.created_at >= since)
    for memory in found:
        if may_be_drawn(source := memory_source(memory.id), memory.label.trust, memory.created_at):
            # What it said to somebody else enters no prompt, so nothing is gained unless the words are there.
            yield _Held(source, memory.text, memories, memories.c.id == memory.id, memory.role == Role.SAID)
    for item in map(to_item, tx.execute(select(workspace).where(workspace.c.character.in_(words.characters)))):
        if item.subject_key in words.sources:
            yield _Held(item.source, item.text, workspace, workspace.c.id == item.id, is_copy=True)
        elif may_be_drawn(item.source, item.label.trust, item.created_at):
            yield _Held(item.source, item.text, workspace, workspace.c.id == item.id)
    for character in words.characters:
        approved = owners_plan(tx, character)
        owners = set(approved.texts) if approved and spare_approved else set()
        wanted = plans.c.trust == Trust.STRANGER if spare_approved else true()
        for plan in map(to_plan, tx.execute(select(plans).where(plans.c.character == character, wanted))):
            if may_be_drawn(plan.source, plan.label.trust, plan.created_at):
                text = "\n".join(each for each in plan.texts if each not in owners)
                yield _Held(
                    plan.source, text, plans, (plans.c.character == character) & (plans.c.version == plan.version)
                )


def forget(tx: Tx, words: Wording, *, influence: bool, also_shown: Collection[str] = ()) -> Forgotten:
    """With `influence`, whatever they had a hand in. Without, what was made straight from them or echoes them.

    `also_shown` are model calls that saw the words with no record of it.
    """
    roots = {*words.sources, *(memory_source(memory.id) for memory in words.copies)}
    reached, echo = descendants(tx, {*roots, *also_shown}), echo_of(tx, words)
    # An objective is in every prompt, so beyond it only an echo counts. Otherwise nothing would be left.
    certain = descendants(tx, roots, is_aim) if influence else roots | children(tx, roots)
    suspects = {held.source: held for held in _suspects(tx, words, reached, spare_approved=not influence)}
    doomed = [
        held
        for held in suspects.values()
        if held.is_copy or (held.source in certain and not held.needs_echo) or echo.is_heard_in(held.text)
    ]
    removed = roots | {held.source for held in doomed}
    count = sum(erase(tx, memories.c.id.in_(ids)) for ids in batches(ids_among(removed, memory_source)))
    for held in doomed:
        if held.table is not memories:
            tx.execute(delete(held.table).where(held.row))
    shown = descendants(tx, {*removed, *also_shown}, lambda source: source in suspects or is_aim(source))
    texts = [*words.texts, *(memory.text for memory in words.copies), *(held.text for held in doomed)]
    return Forgotten(shown, certain, echo, Echo.of(texts), count)
