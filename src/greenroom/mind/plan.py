"""The master plan. Each change is a new version, and only steps on public material can make one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import bindparam, select

from greenroom.core.labels import Label
from greenroom.core.observation import Record
from greenroom.store.database import Tx, add_rows
from greenroom.store.tables.mind import plans

MOST_MILESTONES = 8
_VERSIONS = (
    select(plans)
    .where(plans.c.character == bindparam("character"))
    .order_by(plans.c.version.desc())
    .limit(bindparam("most"))
)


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


def plan_versions(tx: Tx, character_id: str, most: int) -> list[Plan]:
    """Newest first."""
    return [
        Plan(
            row.objective,
            row.strategy,
            tuple(map(Milestone.model_validate, row.milestones)),
            row.reason,
            Label.of(row),
            row.created_at,
            row.version,
        )
        for row in tx.execute(_VERSIONS, {"character": character_id, "most": most})
    ]


def current_plan(tx: Tx, character_id: str) -> Plan | None:
    return next(iter(plan_versions(tx, character_id, 1)), None)


def save_plan(tx: Tx, character_id: str, plan: Plan) -> None:
    """Stores it as the next version."""
    last = current_plan(tx, character_id)
    row = {
        "character": character_id,
        "version": last.version + 1 if last else 1,
        "objective": plan.objective,
        "strategy": plan.strategy,
        "milestones": [milestone.model_dump() for milestone in plan.milestones],
        "reason": plan.reason,
        "created_at": plan.created_at,
        **plan.label.columns,
    }
    add_rows(tx, plans, row)
