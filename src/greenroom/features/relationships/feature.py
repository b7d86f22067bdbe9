"""Keeps track of how a character stands with people, and says so when one of them turns up."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy import func, select

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Change, State
from greenroom.core.integration import Connection
from greenroom.core.labels import PUBLIC, Fragment, Label, Trust
from greenroom.core.observation import Observation
from greenroom.core.tool import PASS, Role
from greenroom.features.backstage.talk import BACKSTAGE
from greenroom.features.memory.seeding import drop_seeded, seed
from greenroom.features.mood.tone import tone
from greenroom.features.relationships.records import (
    RelationshipEraser,
    RelationshipSettings,
    adjust_relationship,
    get_relationship,
    relationships,
    save_relationship,
)
from greenroom.features.seeding import when_changed
from greenroom.loop.feature import Feature
from greenroom.loop.people import author_of, person_named, was_addressed, was_attacked
from greenroom.store.database import Database, Tx
from greenroom.store.tables.loop import characters

_FOLLOWS = (Role.FOLLOW, Role.UNFOLLOW)


def _seed(database: Database, character: Character, now: float) -> None:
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
            drop_seeded(tx, character.id, [note for note in old["notes"] if note not in new["notes"]], person)
            for note in (note for note in new["notes"] if note not in old["notes"]):
                seed(tx, character.id, note, now, 0.8, person)

    when_changed(database, character.id, "relationships", wanted, apply)


class RelationshipFeature(Feature):
    name = "relationships"
    section = RelationshipSettings
    eraser = RelationshipEraser()

    def connect(self, character: Character) -> Connection | None:
        _seed(self.engine.database, character, self.engine.clock.now())
        if not (bare := [name for name in character.section(RelationshipSettings).initial if ":" not in name]):
            return None
        with self.engine.database.reading() as tx:
            cast = {name.casefold() for name in tx.scalars(select(characters.c.id))}
        warning = Connection()
        warning.notices = [
            f"{character.path}: relationships.initial: `{name}` is none of your characters, so it matches nobody. "
            f"For somebody else, put the network first: `NETWORK:{name}`."
            for name in bare
            if name.casefold() not in cast
        ]
        return warning if warning.notices else None

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        if not (person := author_of(self.engine, tx, actor, subject)):
            return []
        held = (
            get_relationship(tx, actor.id, person, each) for each in dict.fromkeys((subject.label.audience, PUBLIC))
        )
        if not (known := next((relationship for relationship in held if relationship.words), None)):
            return []
        # Fixed words, with nothing of the author's in them.
        castmate = self.engine.cast.get(subject.author) if subject.key.startswith(f"{BACKSTAGE}:") else None
        who = castmate.character.name if castmate else "This author"
        return [Fragment(f"{who}: you {known.words}.", Label(Trust.OWNER, known.audience), self.name, 0.7)]

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        attacked, addressed = was_attacked(action), was_addressed(action, change)
        if self.engine.dry_run or not (attacked or addressed or action.state is State.PUBLISHED):
            return
        if not (person := self._other_party(tx, actor, action)):
            return
        adjust = partial(adjust_relationship, tx, actor.id, person, action.updated_at, label=action.label)
        tool = actor.tools.get(action.tool, PASS)
        if attacked:
            adjust(sentiment=-0.2, trust=-0.4)
        elif addressed:
            warmth = tone(action.subject.text)
            adjust(sentiment=0.2 * warmth, trust=0.02 if warmth >= 0 else -0.05)
        elif tool.role in _FOLLOWS:
            adjust(following=tool.role is Role.FOLLOW)
        elif tool.disapproves:
            adjust(sentiment=-0.1)
        elif action.content:
            adjust(familiarity=0.1 * (1 - get_relationship(tx, actor.id, person, action.label.audience).familiarity))
        elif tool.boosts:
            adjust(sentiment=0.05)

    def _other_party(self, tx: Tx, actor: Actor, action: Action) -> str | None:
        """A follow may name somebody other than the subject's author."""
        tool = actor.tools.get(action.tool, PASS)
        if tool.role in _FOLLOWS and tool.chosen and (named := {**action.arguments, **action.refs}.get(tool.chosen[0])):
            return person_named(self.engine, tx, actor.channel_for[tool.name].name, named)
        return author_of(self.engine, tx, actor, action.subject)

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        people = select(func.count(relationships.c.person.distinct())).where(relationships.c.character == actor.id)
        return {"people known": str(count)} if (count := tx.scalar(people)) else {}
