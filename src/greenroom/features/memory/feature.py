"""Reminds a step of what bears on it, and keeps a record of exchanges and notes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING
from zlib import crc32

from sqlalchemy import func, select

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Change, Draft, Note, Result, State
from greenroom.core.clock import DAY
from greenroom.core.integration import Connection
from greenroom.core.keywords import terms
from greenroom.core.labels import FROM_OWNER, PUBLIC, Fragment, Trust, strictest
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import one_line
from greenroom.features.memory import recall
from greenroom.features.memory.erasing import MemoryEraser
from greenroom.features.memory.memories import (
    Category,
    Memory,
    Role,
    archive_overflow,
    erase,
    find_memories,
    is_known,
    remember,
)
from greenroom.features.memory.recall import Match, Query, Reminder
from greenroom.features.memory.seeding import seed_memories
from greenroom.features.memory.settings import MemorySettings
from greenroom.features.memory.tables import memories
from greenroom.features.memory.tools import MEMORY_RETRIEVE, MEMORY_STORE
from greenroom.gate.hostility.screening import hostility
from greenroom.loop.feature import Feature, Seed
from greenroom.loop.people import author_of, was_addressed
from greenroom.loop.sessions import Session
from greenroom.loop.sources import sources_of, written_in
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions

if TYPE_CHECKING:
    from greenroom.features.memory.search.searcher import Searcher

_EXCHANGE_CHARACTERS = 1000
_SEEDS = 8
_BATCHES_A_SESSION = 16
_RETRIEVED = 5
_FEWEST_TERMS = 3
_KEEPING_TOOLS = ("pin_to_workspace", "todo_add")  # by name, since planning builds on memory
_PROMPTABLE = (Role.NOTE, Role.HEARD)


def _is_safe(memory: Memory) -> bool:
    return memory.label.trust is Trust.OWNER or not hostility(memory.text)


@dataclass
class MemoryConnection(Connection):
    feature: "MemoryFeature"
    character_id: str
    tools = (MEMORY_STORE, MEMORY_RETRIEVE)

    async def screen(self, mode: str) -> Observation | None:
        if mode != MEMORY_STORE.mode:
            return None
        public = (memories.c.character == self.character_id, memories.c.audience == PUBLIC)
        # Shown its own notes, a model saves them again in other words.
        news = (memories.c.role.in_(_PROMPTABLE), memories.c.origin.not_in((MEMORY_STORE.name, "reflection")))
        latest = await self.feature.engine.database.read(
            lambda tx: find_memories(tx, *public, *news, memories.c.merged_into.is_(None), limit=3)
        )
        if not (shown := [*filter(_is_safe, latest)]):
            return None
        request = "Save one thing that you have learnt, in your own words, or search your notes."
        return self._listing("memory:screen", "Lately:", [*map(Reminder, shown)], "").but(
            tools=(MEMORY_STORE.name, MEMORY_RETRIEVE.name), request=request
        )

    def _listing(self, key: str, heading: str, shown: Sequence[Reminder], topic: str) -> Observation:
        now = self.feature.engine.clock.now()
        return Observation(
            key=key,
            kind=Kind.FREE,
            tools=_KEEPING_TOOLS,
            heading=heading,
            text="\n".join(f"- ({each.when(now)}) {each.line(topic)}" for each in shown),
            request="Keep what is of use now, or pass.",
            label=strictest(each.memory.label for each in shown),
        )

    async def run(self, draft: Draft) -> Result:
        return await (self._store(draft) if draft.tool == MEMORY_STORE.name else self._retrieve(draft))

    async def _store(self, draft: Draft) -> Result:
        note = Note(text=draft.content, category=draft.arguments["category"], label=draft.label, origin=draft.tool)
        known = await self.feature.engine.database.glance(
            lambda tx: is_known(tx, self.character_id, note.text, category=note.category, label=note.label)
        )
        earns = not known and len(set(terms(note.text))) >= _FEWEST_TERMS
        return Result(summary="knew that already" if known else f"saved to {note.category}", notes=(note,), earns=earns)

    async def _retrieve(self, draft: Draft) -> Result:
        engine, text = self.feature.engine, draft.arguments["query"]
        now = engine.clock.now()
        query = Query(text, draft.label.audience, 3 * _RETRIEVED, roles=_PROMPTABLE)
        matches = await self.feature.searcher.search(self.character_id, query, now)
        matches = [m for m in matches if (m.shared_terms or recall.is_relevant(m)) and _is_safe(m.memory)]
        if not (found := await self.feature.remind(self.character_id, query, matches, _RETRIEVED, lambda _: True)):
            return Result(summary="found nothing", earns=False)
        today = (actions.c.account == f"{MemoryFeature.name}:{self.character_id}", actions.c.created_at > now - DAY)
        earlier = await engine.database.glance(
            lambda tx: find_actions(tx, *today, actions.c.tool == draft.tool, actions.c.state == State.DONE)
        )
        is_new = set(terms(text)) not in [set(terms(each.arguments["query"])) for each in earlier]
        listing = self._listing(f"memory:found:{now}:{len(earlier)}", "Your notes say:", found, text)
        return Result(summary=f"found {len(found)}", next=listing, earns=is_new)


class MemoryFeature(Feature):
    name = "memory"
    section = MemorySettings
    eraser = MemoryEraser()
    tools = MemoryConnection.tools

    @cached_property
    def searcher(self) -> "Searcher":
        from greenroom.features.memory.search.searcher import Searcher

        return Searcher(self.engine.database, self.engine.embedder)

    def connect(self, character: Character) -> Connection:
        seed_memories(self.engine.database, character, self.engine.clock.now())
        return MemoryConnection(self, character.id)

    def seeds(self, tx: Tx, actor: Actor) -> Sequence[Seed]:
        """Its latest notes. A lesson is about its own conduct, and makes a dull post."""
        public = (memories.c.character == actor.id, memories.c.audience == PUBLIC, memories.c.merged_into.is_(None))
        notes = (memories.c.role == Role.NOTE, memories.c.category != Category.REFLECTIONS)
        found = filter(_is_safe, find_memories(tx, *public, *notes, limit=_SEEDS))
        now = self.engine.clock.now()
        return [Seed(self.name, f"memory:{each.id}", Reminder(each).lead(now), each.text, each.label) for each in found]

    async def search(self, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        engine, settings, topic = self.engine, actor.character.section(MemorySettings), recall.topic_of(subject)
        if not (settings.recall and topic):
            return []

        def acquaintance(tx: Tx) -> tuple[str | None, list[Memory]]:
            person = author_of(engine, tx, actor, subject)
            return person, recall.last_shared(tx, actor.id, person, subject) if person else []

        person, shared = await engine.database.glance(acquaintance)
        # A post is to be the character's own, so it is not reminded of what others wrote.
        roles = (Role.NOTE,) if subject.kind is Kind.POST else _PROMPTABLE
        query = Query(topic, subject.label.audience, 5 * settings.recall, person, roles)
        now = engine.clock.now()
        found = await self.searcher.search(actor.id, query, now)
        matches = [match for match in recall.choose(found, subject, person) if _is_safe(match.memory)]
        if not any(match.memory.person == person for match in matches[: settings.recall]):
            standby = [Match(memory, 0, None, 0, 0) for memory in shared if _is_safe(memory)]
            matches = [*matches[:1], *standby, *matches[1:]]
        reminders = await self.remind(
            actor.id, query, matches, settings.recall, lambda memory: recall.adds_something(memory, subject)
        )
        if not reminders and settings.core and subject.kind is Kind.POST:
            core = recall.as_line(settings.core[crc32(subject.key.encode()) % len(settings.core)], FROM_OWNER)
            return [Fragment.led("You recall:", core, FROM_OWNER, self.name, 0.6)]
        return recall.as_fragments(reminders, topic, now, self.name)

    async def remind(
        self, character_id: str, query: Query, matches: Sequence[Match], most: int, fits: Callable[[Memory], bool]
    ) -> list[Reminder]:
        """The matches that are shown, with any memory that `fits` and has overtaken one."""
        from greenroom.features.memory.search.reminding import Reminding

        now = self.engine.clock.now()
        reminding = Reminding(self.searcher, character_id, query, now, lambda each: fits(each) and _is_safe(each))
        return await reminding.of(matches, most)

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if self.engine.dry_run:
            return
        subject = action.subject
        keep = partial(remember, tx, actor.id, now=action.updated_at, subject_key=subject.key)
        for note in action.result.notes if action.result and action.state is State.DONE else ():
            origin = " ".join((note.origin, *note.sources))
            keep(
                note.text, category=note.category, label=note.label | written_in(action), origin=origin, importance=0.6
            )
        if change is State.DELETED:  # or it would be recalled, and said again in other words
            erase(
                tx,
                memories.c.character == actor.id,
                memories.c.subject_key == subject.key,
                memories.c.role == Role.SAID,
                memories.c.origin == (action.url or action.tool),
            )
        is_published = action.state is State.PUBLISHED and bool(action.content)
        if not (is_published or was_addressed(action, change)):
            return
        person = author_of(self.engine, tx, actor, subject)
        keep = partial(keep, category=Category.INTERACTIONS, person=person, episode=subject.thread)
        # A reply was kept when it was read.
        if subject.author and subject.text and not (is_published and subject.kind is Kind.REPLY):
            heard = _turn(subject.author, subject.title, subject.text)
            importance = 0.5 if subject.kind is Kind.REPLY else 0.3
            label = subject.label.drawn_from(*sources_of(subject))
            keep(heard, label=label, origin=subject.url or subject.key, role=Role.HEARD, importance=importance)
        if is_published:
            said = _turn(actor.character.name, action.title, action.content)
            keep(said, label=written_in(action), origin=action.url or action.tool, role=Role.SAID, importance=0.2)

    async def end_session(self, actor: Actor, session: Session) -> None:
        if session.steps:
            limit = actor.character.section(MemorySettings).per_category
            await self.engine.database.write(lambda tx: archive_overflow(tx, actor.id, limit), scope=[actor.id])
            await self.searcher.embed_all(actor.id, _BATCHES_A_SESSION)

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        counts = select(memories.c.archived, func.count()).where(memories.c.character == actor.id)
        held = dict(tx.execute(counts.group_by(memories.c.archived)).all())
        return {"memories": f"{sum(held.values()):,} ({held.get(True, 0):,} archived)"} if held else {}


def _turn(author: str, title: str, text: str) -> str:
    return f"{one_line(author, 60)}: {one_line('. '.join(filter(None, (title, text))), _EXCHANGE_CHARACTERS)}"
