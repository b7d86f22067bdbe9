"""An objective or strategy that a stranger could have shaped waits in the review queue, like any draft."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from greenroom.character.actor import Actor
from greenroom.core.action import Action, Draft
from greenroom.core.labels import FOR_OWNERS_EYES, FROM_OWNER
from greenroom.core.observation import Kind, Observation
from greenroom.features.memory import wording
from greenroom.features.planning.plans import Plan, milestones_from, plan_in_force
from greenroom.features.planning.tools import PLAN_ADOPT
from greenroom.loop.sources import written_in
from greenroom.outbox.journal import Journal
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx, unindexed
from greenroom.store.derivations import derive
from greenroom.store.tables.outbox import actions

_WHY = "A stranger's words may have shaped this {}. It guides the character only if you approve it."
_LATEST = 20


def proposed(tx: Tx, character_id: str) -> list[Action]:
    """The latest proposed changes, newest first."""
    wanted = actions.c.account == f"plan:{character_id}", actions.c.tool == PLAN_ADOPT.name
    return find_actions(tx, *wanted, limit=_LATEST)


def propose(tx: Tx, journal: Journal, actor: Actor, plan: Plan, *, strategy_only: bool = False) -> None:
    """Puts a change in the review queue, unless it has been there before."""
    whole = {
        "objective": plan.objective,
        "strategy": plan.strategy,
        "milestones": [m.text for m in plan.ahead.values()],
    }
    change: Mapping[str, Any] = {"strategy": plan.strategy} if strategy_only else whole
    key = f"plan:change:{wording.fingerprint(str(change))}"
    derive(tx, key, plan.label.sources)
    if not find_actions(tx, actions.c.subject_key == key, unindexed(actions.c.character) == actor.id, limit=1):
        subject = Observation(key=key, kind=Kind.TASK, tools=(PLAN_ADOPT.name,), label=FOR_OWNERS_EYES)
        summary = _WHY.format("strategy" if strategy_only else "plan")
        draft = Draft(tool=PLAN_ADOPT.name, arguments=change, subject=subject, label=subject.label, summary=summary)
        journal.propose(tx, actor, draft)


def adopted(tx: Tx, action: Action) -> Plan | None:
    """The version that an approved change makes."""
    change, reason, now = action.arguments, "approved by the owner", action.updated_at
    label = FROM_OWNER.drawn_from(*written_in(action).sources)
    if "objective" in change:
        return Plan(change["objective"], change["strategy"], milestones_from(change["milestones"]), reason, label, now)
    plan = plan_in_force(tx, action.character)
    return plan and replace(plan, strategy=change["strategy"], reason=reason, label=plan.label | label, created_at=now)
