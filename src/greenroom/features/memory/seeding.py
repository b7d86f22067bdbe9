"""Brings what the front matter says of a character's past into its store, once for each change to the file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from greenroom.character.model import Character
from greenroom.core.labels import FROM_OWNER
from greenroom.features.memory.memories import Category, erase, remember
from greenroom.features.memory.settings import MemorySettings, PlanSettings, RelationshipSettings
from greenroom.features.memory.tables import memories
from greenroom.features.planning.plans import Plan, current_plan, milestones_from, save_plan
from greenroom.features.relationships.records import get_relationship, save_relationship
from greenroom.store.database import Database, Tx
from greenroom.store.values import load_value, save_value

CHARACTER_FILE = "character file"


def when_changed(
    database: Database, character_id: str, name: str, wanted: Any, apply: Callable[[Tx, Any], None]
) -> None:
    """Calls `apply` with what was last applied, if that differs. Unchanged files cost no write."""
    owner, key, wanted = f"mind:{character_id}", f"seeded {name}", wanted or None
    with database.reading() as tx:
        if load_value(tx, owner, key) == wanted:
            return
    with database.writing() as tx:
        if (before := load_value(tx, owner, key)) != wanted:
            apply(tx, before)
            save_value(tx, owner, key, wanted)


def _drop(tx: Tx, character_id: str, texts: Sequence[str], person: str | None = None) -> None:
    seeded = (memories.c.character == character_id, memories.c.origin == CHARACTER_FILE)
    erase(tx, *seeded, memories.c.person == person, memories.c.text.in_(texts))


def seed_memories(database: Database, character: Character, now: float) -> None:
    """A line that leaves the file leaves the memory."""
    settings = character.section(MemorySettings)
    wanted = dict.fromkeys(settings.events, False) | dict.fromkeys(settings.core, True)

    def apply(tx: Tx, before: dict[str, bool] | None) -> None:
        _drop(tx, character.id, [text for text, core in (before or {}).items() if wanted.get(text) != core])
        for text, core in wanted.items():
            if (before or {}).get(text) != core:
                remember(
                    tx,
                    character.id,
                    text,
                    category=Category.OBSERVATIONS,
                    label=FROM_OWNER,
                    origin=CHARACTER_FILE,
                    now=now,
                    importance=1.0 if core else 0.6,
                    core=core,
                )

    when_changed(database, character.id, "memories", wanted, apply)


def seed_relationships(database: Database, character: Character, now: float) -> None:
    """An entry sets the figures when it is written or edited. From there, experience moves them."""
    wanted: dict[str, Any] = {
        person.casefold(): {
            "figures": known.model_dump(exclude={"notes"}),
            "notes": [known.notes] if isinstance(known.notes, str) else [*known.notes],
        }
        for person, known in character.section(RelationshipSettings).initial.items()
    }

    def apply(tx: Tx, before: dict[str, Any] | None) -> None:
        blank: dict[str, Any] = {"figures": None, "notes": []}
        for person in sorted({*wanted, *(before or {})}):
            old, new = (before or {}).get(person, blank), wanted.get(person, blank)
            if new["figures"] and new["figures"] != old["figures"]:
                relationship = get_relationship(tx, character.id, person)
                save_relationship(tx, character.id, replace(relationship, met_at=now, **new["figures"]))
            _drop(tx, character.id, [note for note in old["notes"] if note not in new["notes"]], person)
            for note in (note for note in new["notes"] if note not in old["notes"]):
                remember(
                    tx,
                    character.id,
                    note,
                    category=Category.RELATIONSHIPS,
                    label=FROM_OWNER,
                    origin=CHARACTER_FILE,
                    now=now,
                    person=person,
                    importance=0.8,
                )

    when_changed(database, character.id, "relationships", wanted, apply)


def seed_plan(database: Database, character: Character, now: float) -> None:
    """The owner's plan becomes the next version whenever it is edited. Milestones that were reached stay so."""
    settings = character.section(PlanSettings)

    def apply(tx: Tx, _before: Any) -> None:
        if not settings.objective:
            return
        last = current_plan(tx, character.id)
        reached = {milestone.text: milestone for milestone in (last.milestones if last else ())}
        milestones = tuple(reached.get(each.text, each) for each in milestones_from(settings.milestones))
        plan = Plan(settings.objective, settings.strategy, milestones, f"from the {CHARACTER_FILE}", FROM_OWNER, now)
        save_plan(tx, character.id, plan)

    wanted = settings.objective and [settings.objective, settings.strategy, *settings.milestones]
    when_changed(database, character.id, "plan", wanted, apply)
