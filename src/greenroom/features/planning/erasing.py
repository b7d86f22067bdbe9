"""The part of the workspace and the plan in erasure."""

from collections.abc import Collection, Iterator
from functools import partial

from sqlalchemy import delete, select, true

from greenroom.core.labels import Trust
from greenroom.features.planning.plans import owners_plan, plans, to_plan
from greenroom.features.planning.tools import PLAN_ADOPT
from greenroom.features.planning.workspace import remove, to_item, workspace
from greenroom.loop.erasure.eraser import Eraser, Kept, Unwanted
from greenroom.store.database import Tx


class WorkspaceEraser(Eraser):
    def suspects(self, tx: Tx, words: Unwanted, reached: Collection[str]) -> Iterator[Kept]:
        for item in map(to_item, tx.execute(select(workspace).where(workspace.c.character.in_(words.characters)))):
            is_copy = item.subject_key in words.sources
            if is_copy or item.source in reached or words.may_be_unrecorded(item.label.trust, item.created_at):
                yield Kept(item.source, item.text, partial(remove, tx, [item]), is_copy)


class PlanEraser(Eraser):
    changes = (PLAN_ADOPT.name,)

    def suspects(self, tx: Tx, words: Unwanted, reached: Collection[str]) -> Iterator[Kept]:
        wanted = plans.c.trust == Trust.STRANGER if words.spares_approved else true()
        for character in words.characters:
            approved, mine = owners_plan(tx, character), plans.c.character == character
            spared = approved.texts if approved and words.spares_approved else ()
            for plan in map(to_plan, tx.execute(select(plans).where(mine, wanted))):
                if plan.source in reached or words.may_be_unrecorded(plan.label.trust, plan.created_at):
                    removal = partial(tx.execute, delete(plans).where(mine, plans.c.version == plan.version))
                    yield Kept(plan.source, "\n".join(each for each in plan.texts if each not in spared), removal)
