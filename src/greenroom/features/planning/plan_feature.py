"""The master plan and to-dos, which steer a character's posts and its own time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from zlib import crc32

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import QUEUED, Action, Change, Draft, Receipt, Result, State
from greenroom.core.clock import DAY, Clock
from greenroom.core.integration import Connection, SaveProgress
from greenroom.core.labels import FROM_OWNER, PUBLIC, Fragment, Label, Trust, strictest
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import one_line
from greenroom.core.tool import Tool
from greenroom.features.memory.recall import as_line
from greenroom.features.planning import changes as plan_changes
from greenroom.features.planning import workspace
from greenroom.features.planning.erasing import PlanEraser
from greenroom.features.planning.plans import (
    MOST_MILESTONES,
    Plan,
    current_plan,
    milestones_from,
    owners_plan,
    plan_in_force,
    save_plan,
    seed_plan,
    versions_in_force,
)
from greenroom.features.planning.settings import PlanSettings
from greenroom.features.planning.tools import (
    NO_MILESTONE,
    PLAN_ADOPT,
    PLAN_INITIALIZE,
    PLAN_UPDATE,
    PLAN_VIEW,
    TODO_ADD,
    TODO_DONE,
)
from greenroom.features.planning.workspace import Item, Slot
from greenroom.loop.feature import Feature, Seed
from greenroom.loop.sessions import Session
from greenroom.loop.sources import written_in
from greenroom.loop.templates import render_beside
from greenroom.store.actions import find_actions
from greenroom.store.database import Database, Tx
from greenroom.store.tables.outbox import actions

_LINE, _BRIEF_LINE = 140, 90
_VERSIONS_SHOWN = 4
_SET_AN_AIM = "Set one long-term aim of your own, in a few words."


def _brief(text: str) -> str:
    return one_line(text, _BRIEF_LINE).rstrip(".") + "."


def _standing(tx: Tx, character_id: str, audience: str) -> tuple[Plan | None, list[Item]]:
    return plan_in_force(tx, character_id), workspace.open_items(tx, character_id, audience, Slot.TODO)


def _after(plan: Plan | None, draft: Draft, label: Label, now: float) -> Plan | None:
    """The version that a draft makes, or None if it changes nothing."""

    def line(name: str) -> str:
        return one_line(draft.arguments[name], _LINE)

    if draft.tool == PLAN_INITIALIZE.name:
        milestones = milestones_from([one_line(text, _LINE) for text in draft.arguments["milestones"]])
        return Plan(line("objective"), line("strategy"), milestones[:MOST_MILESTONES], "drawn up", label, now)
    if not plan:
        return None
    changes = {"strategy": line("new_strategy"), "reached": line("milestone_reached"), "added": line("new_milestone")}
    if (revised := plan.revised(**changes, now=now)) == plan:
        return None
    return replace(revised, reason=line("reason"), label=plan.label | label, created_at=now)


def _needs_the_owner(before: Plan | None, after: Plan, draft: Draft) -> bool:
    is_new = not before or draft.tool == PLAN_INITIALIZE.name or after.strategy != before.strategy
    return is_new and after.label.trust is Trust.STRANGER


def _is_waiting(proposals: Sequence[Action]) -> bool:
    return any(action.state in QUEUED and "objective" in action.arguments for action in proposals)


@dataclass
class PlanConnection(Connection):
    database: Database
    clock: Clock
    character: Character
    tools = (PLAN_INITIALIZE, PLAN_UPDATE, PLAN_VIEW, PLAN_ADOPT, TODO_ADD, TODO_DONE)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        """Accepts an approved change, which takes effect in the transaction that records this."""
        return Receipt(note="the plan is changed")

    async def look_up(self, action: Action) -> Receipt:
        return Receipt()

    async def screen(self, mode: str) -> Observation | None:
        return await self._page("plan:screen", versions=1) if mode == PLAN_UPDATE.mode else None

    async def _page(self, key: str, versions: int) -> Observation:
        plans, todos, proposals = await self.database.read(
            lambda tx: (
                versions_in_force(tx, self.character.id, versions),
                workspace.open_items(tx, self.character.id, PUBLIC, Slot.TODO),
                plan_changes.proposed(tx, self.character.id),
            )
        )
        plan = next(iter(plans), None)
        tools: list[Tool] = [PLAN_UPDATE, TODO_DONE, TODO_ADD] if plan else [TODO_DONE]
        # An objective that the owner set is the owner's to replace.
        is_open = not plan or (plan.is_fulfilled and not self.character.section(PlanSettings).objective)
        if is_open and not _is_waiting(proposals):
            tools.insert(0, PLAN_INITIALIZE)
        if plan and plan.version > 1 and versions == 1:
            tools.append(PLAN_VIEW)
        interests = self.character.settings.interests
        return Observation(
            key=key,
            kind=Kind.FREE,
            tools=tuple(tool.name for tool in tools),
            text=render_beside(
                __file__, "plan", plan=plan, history=plans if versions > 1 else (), todos=todos, interests=interests[:6]
            ),
            request="Record any progress, or pass." if plan or _is_waiting(proposals) else _SET_AN_AIM,
            label=strictest(each.label for each in plans) | strictest(todo.label for todo in todos),
            choices={
                # Only the next one: offered them all, a small model ticks off the last.
                f"{PLAN_UPDATE.name}.milestone_reached": (NO_MILESTONE, *(plan.ahead if plan else ()))[:2],
                f"{TODO_DONE.name}.number": tuple(str(todo.id) for todo in todos),
            },
        )

    async def run(self, draft: Draft) -> Result:
        now = self.clock.now()
        if draft.tool == PLAN_VIEW.name:
            return Result(summary="read the plan", next=await self._page(f"plan:view:{now}", _VERSIONS_SHOWN))
        if draft.tool == TODO_DONE.name:
            return Result(summary="ticked off")
        plan, todos = await self.database.read(lambda tx: _standing(tx, self.character.id, PUBLIC))
        if draft.tool == TODO_ADD.name:
            is_listed = workspace.repeats(todos, draft.content)
            return Result(summary="that is listed already" if is_listed else "added", earns=not is_listed)
        if not (after := _after(plan, draft, draft.label, now)):
            return Result(summary="the plan is unchanged", earns=False)
        # Rewriting the plan is not work, so only a plan that has stood for a day pays for its revision.
        earns = not plan or now - plan.created_at >= DAY
        if _needs_the_owner(plan, after, draft):
            earlier = await self.database.read(lambda tx: plan_changes.proposed(tx, self.character.id))
            is_rested = not earlier or now - earlier[0].created_at >= DAY
            return Result(summary="the change waits for the owner", earns=earns and is_rested)
        return Result(summary=f"version {plan.version + 1 if plan else 1} of the plan", earns=earns)


class PlanFeature(Feature):
    name = "plan"
    section = PlanSettings
    eraser = PlanEraser()
    tools = PlanConnection.tools

    def connect(self, character: Character) -> Connection:
        seed_plan(self.engine.database, character, self.engine.clock.now())
        return PlanConnection(self.engine.database, self.engine.clock, character)

    def seeds(self, tx: Tx, actor: Actor) -> Sequence[Seed]:
        todos = workspace.open_items(tx, actor.id, PUBLIC, Slot.TODO)
        steps = [(todo.text, todo.label) for todo in reversed(todos)]
        if plan := plan_in_force(tx, actor.id):
            steps += [(milestone.text, plan.label) for milestone in plan.ahead.values()]
        return [Seed(self.name, f"plan:{crc32(text.encode())}", "You plan to:", text, label) for text, label in steps]

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        """Gives the aim and the latest to-do. An answer to somebody else is told the objective alone."""
        audience = subject.label.audience
        if any(tool.name in subject.tools for tool in (PLAN_INITIALIZE, PLAN_UPDATE)):
            return []
        is_answer = subject.kind not in (Kind.POST, Kind.FREE) and audience == PUBLIC
        todos = [] if is_answer else workspace.open_items(tx, actor.id, audience, Slot.TODO)
        if todos and subject.kind is Kind.POST:
            # One post for a to-do is enough.
            posted = (actions.c.character == actor.id, actions.c.kind == Kind.POST, actions.c.expires_at.is_not(None))
            last = find_actions(tx, *posted, limit=1)
            todos = [todo for todo in todos if not last or todo.created_at >= last[0].created_at]
        fragments = [Fragment.led("To do:", as_line(t.text, t.label), t.label, self.name, 0.5) for t in todos[-1:]]
        if audience == PUBLIC and (approved := owners_plan(tx, actor.id)):
            fragments += self._aims(approved, None if is_answer else plan_in_force(tx, actor.id))
        return fragments

    def _aims(self, approved: Plan, latest: Plan | None) -> list[Fragment]:
        """A milestone that was added since the owner's version keeps the trust of the version that has it."""
        aim, label = f"Your aim: {_brief(approved.objective)}", FROM_OWNER.drawn_from(approved.aim_source)
        if not latest or not (step := next((each.text for each in latest.ahead.values()), None)):
            return [Fragment(aim, label, self.name, 0.65)]
        if step in approved.texts:
            return [Fragment(f"{aim} Next: {_brief(step)}", label, self.name, 0.65)]
        return [
            Fragment(aim, label, self.name, 0.65),
            Fragment.led("Next:", _brief(step), latest.label, self.name, 0.64),
        ]

    def _revise(self, tx: Tx, actor: Actor, action: Action) -> None:
        before, now, journal = plan_in_force(tx, actor.id), action.updated_at, self.engine.journal
        if not (after := _after(before, action, written_in(action), now)):
            return
        if _needs_the_owner(before, after, action):
            is_update = action.tool == PLAN_UPDATE.name
            plan_changes.propose(tx, journal, actor, after, strategy_only=is_update)
            if not (before and is_update) or after.milestones == before.milestones:
                return
            after = replace(after, strategy=before.strategy)
        save_plan(tx, actor.id, after)

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if (action.tool, action.state) == (PLAN_ADOPT.name, State.PUBLISHED) and (
            plan := plan_changes.adopted(tx, action)
        ):
            save_plan(tx, actor.id, plan)
        if action.state is not State.DONE or not action.result:
            return
        now = action.updated_at
        if action.tool in (PLAN_INITIALIZE.name, PLAN_UPDATE.name):
            self._revise(tx, actor, action)
        elif action.tool == TODO_ADD.name and action.result.earns:
            workspace.add_item(tx, actor.id, Slot.TODO, action.content, written_in(action), now, action.subject.key)
            workspace.keep_within(tx, actor.id, Slot.TODO, PUBLIC, workspace.MOST_TODOS, now)
        elif action.tool == TODO_DONE.name:
            todos = workspace.open_items(tx, actor.id, PUBLIC, Slot.TODO)
            workspace.tick(tx, [todo for todo in todos if str(todo.id) == action.arguments["number"]], now)

    async def end_session(self, actor: Actor, session: Session) -> None:
        def tidy(tx: Tx) -> None:
            workspace.clear_out(tx, actor.id, self.engine.clock.now(), Slot.TODO)
            # One that was imported, or stored without approval.
            last, approved = current_plan(tx, actor.id), owners_plan(tx, actor.id)
            if last and not (approved and approved.objective == last.objective) and not self.engine.dry_run:
                plan_changes.propose(tx, self.engine.journal, actor, last)

        if session.steps:
            await self.engine.database.write(tidy, scope=[actor.id])

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        plan, todos = _standing(tx, actor.id, PUBLIC)
        lines = {"to do": "; ".join(one_line(todo.text, 60) for todo in todos)} if todos else {}
        if not plan:
            return lines
        reached = f"{len(plan.milestones) - len(plan.ahead)} of {len(plan.milestones)} milestones"
        return {"plan": f"{one_line(plan.objective, _LINE)} (version {plan.version}, {reached})", **lines}
