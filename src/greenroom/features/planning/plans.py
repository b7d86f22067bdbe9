"""The master plan. Each change is a new version, and only steps on public material can make one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import JSON, Column, Double, Integer, Row, Table, Text, bindparam, select

from greenroom.character.model import Character
from greenroom.core.labels import FROM_OWNER, Label, Trust
from greenroom.core.observation import Record
from greenroom.features.memory import wording
from greenroom.features.planning.settings import PlanSettings
from greenroom.features.seeding import CHARACTER_FILE, when_changed
from greenroom.store.database import Database, Tx, add_rows
from greenroom.store.derivations import AIM, derive
from greenroom.store.tables.base import label_columns, metadata

plans = Table(
    "plans",
    metadata,
    Column("character", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("objective", Text, nullable=False),
    Column("strategy", Text, nullable=False),
    Column("milestones", JSON, nullable=False),
    Column("reason", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    *label_columns(),
)

MOST_MILESTONES = 8
_VERSIONS = (
    select(plans)
    .where(plans.c.character == bindparam("character"))
    .order_by(plans.c.version.desc())
    .limit(bindparam("most"))
)
_OWNERS = _VERSIONS.where(plans.c.trust == Trust.OWNER)
_WITH_OBJECTIVE = _VERSIONS.where(plans.c.objective == bindparam("objective"))


class Milestone(Record):
    text: str
    reached_at: float | None = None


@dataclass(frozen=True)
class Plan:
    objective: str
    strategy: str
    milestones: tuple[Milestone, ...]
    reason: str
    """Why this version was made."""
    label: Label
    created_at: float
    version: int = 0

    @property
    def texts(self) -> list[str]:
        return [self.objective, self.strategy, self.reason, *(milestone.text for milestone in self.milestones)]

    @property
    def source(self) -> str:
        return f"#plan:{wording.fingerprint(f'{self.version} {self.created_at:.3f} {self.texts}')}"

    @property
    def aim_source(self) -> str:
        return f"{AIM}{wording.fingerprint(self.objective)}"

    @property
    def ahead(self) -> dict[str, Milestone]:
        """The milestones not yet reached, by their number."""
        return {str(at): each for at, each in enumerate(self.milestones, 1) if each.reached_at is None}

    @property
    def is_fulfilled(self) -> bool:
        return bool(self.milestones) and not self.ahead

    def revised(self, *, strategy: str, reached: str, added: str, now: float) -> "Plan":
        """Blanks change nothing. The oldest reached milestones make room, since earlier versions keep them."""
        done = self.ahead.get(reached)
        milestones = [each.but(reached_at=now) if each is done else each for each in self.milestones]
        if added and added.casefold() not in {each.text.casefold() for each in milestones}:
            past = next((each for each in milestones if each.reached_at is not None), None)
            if past and len(milestones) >= MOST_MILESTONES:
                milestones.remove(past)
            if len(milestones) < MOST_MILESTONES:
                milestones.append(Milestone(text=added))
        return replace(self, strategy=strategy or self.strategy, milestones=tuple(milestones))


def milestones_from(texts: Sequence[str]) -> tuple[Milestone, ...]:
    return tuple(Milestone(text=text) for text in dict.fromkeys(texts) if text)


def to_plan(row: Row[Any]) -> Plan:
    milestones = tuple(map(Milestone.model_validate, row.milestones))
    plan = Plan(row.objective, row.strategy, milestones, row.reason, Label.of(row), row.created_at, row.version)
    return replace(plan, label=plan.label.drawn_from(plan.source))


def plan_versions(tx: Tx, character_id: str, most: int) -> list[Plan]:
    """The latest versions, newest first."""
    return [*map(to_plan, tx.execute(_VERSIONS, {"character": character_id, "most": most}))]


def current_plan(tx: Tx, character_id: str) -> Plan | None:
    """The last version, which may be waiting for the owner."""
    return next(iter(plan_versions(tx, character_id, 1)), None)


def owners_plan(tx: Tx, character_id: str) -> Plan | None:
    """The last version that the owner wrote or approved, or that no stranger had a hand in."""
    return next(map(to_plan, tx.execute(_OWNERS, {"character": character_id, "most": 1})), None)


def versions_in_force(tx: Tx, character_id: str, most: int) -> list[Plan]:
    """The versions with the objective of the owner's plan, newest first."""
    if not (approved := owners_plan(tx, character_id)):
        return []
    wanted = {"character": character_id, "most": most, "objective": approved.objective}
    return [*map(to_plan, tx.execute(_WITH_OBJECTIVE, wanted))]


def plan_in_force(tx: Tx, character_id: str) -> Plan | None:
    return next(iter(versions_in_force(tx, character_id, 1)), None)


def save_plan(tx: Tx, character_id: str, plan: Plan) -> None:
    """Stores it as the next version."""
    last = current_plan(tx, character_id)
    plan = replace(plan, version=last.version + 1 if last else 1)
    derive(tx, plan.source, plan.label.sources)
    derive(tx, plan.aim_source, [plan.source])
    row = {
        "character": character_id,
        "version": plan.version,
        "objective": plan.objective,
        "strategy": plan.strategy,
        "milestones": [milestone.model_dump() for milestone in plan.milestones],
        "reason": plan.reason,
        "created_at": plan.created_at,
        **plan.label.columns,
    }
    add_rows(tx, plans, row)


def seed_plan(database: Database, character: Character, now: float) -> None:
    """Stores the file's plan as the next version whenever it is edited. Reached milestones stay so."""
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
