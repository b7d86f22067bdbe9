"""The master plan and to-dos, which steer a character's posts and its own time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Draft, Result, State
from greenroom.core.clock import DAY, Clock
from greenroom.core.integration import Connection
from greenroom.core.labels import PUBLIC, Fragment, strictest
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import one_line
from greenroom.core.tool import Tool
from greenroom.loop.faculty import Faculty
from greenroom.loop.prompt import render
from greenroom.loop.sessions import Session
from greenroom.mind import workspace
from greenroom.mind.plan import MOST_MILESTONES, Plan, current_plan, milestones_from, plan_versions, save_plan
from greenroom.mind.recall import as_line, quoted
from greenroom.mind.seeding import seed_plan
from greenroom.mind.settings import PlanSettings
from greenroom.mind.tools import NO_MILESTONE, PLAN_INITIALIZE, PLAN_UPDATE, PLAN_VIEW, TODO_ADD, TODO_DONE
from greenroom.mind.workspace import Item, Slot
from greenroom.store.actions import find_actions
from greenroom.store.database import Database, Tx
from greenroom.store.tables.outbox import actions

_LINE, _BRIEF_LINE = 140, 90
_VERSIONS_SHOWN = 4


def _standing(tx: Tx, character_id: str, audience: str) -> tuple[Plan | None, list[Item]]:
    return current_plan(tx, character_id), workspace.open_items(tx, character_id, audience, Slot.TODO)


def _after(plan: Plan | None, draft: Draft, now: float) -> Plan | None:
    """The version that a draft makes, or None if it changes nothing."""

    def line(name: str) -> str:
        return one_line(draft.arguments[name], _LINE)

    if draft.tool == PLAN_INITIALIZE.name:
        milestones = milestones_from([one_line(text, _LINE) for text in draft.arguments["milestones"]])
        return Plan(line("objective"), line("strategy"), milestones[:MOST_MILESTONES], "drawn up", draft.label, now)
    if not plan:
        return None
    changes = {"strategy": line("new_strategy"), "reached": line("milestone_reached"), "added": line("new_milestone")}
    if (revised := plan.revised(**changes, now=now)) == plan:
        return None
    return replace(revised, reason=line("reason"), label=plan.label | draft.label, created_at=now)


@dataclass
class Planner(Connection):
    database: Database
    clock: Clock
    character: Character
    tools = (PLAN_INITIALIZE, PLAN_UPDATE, PLAN_VIEW, TODO_ADD, TODO_DONE)

    async def screen(self, mode: str) -> Observation | None:
        return await self._page("plan:screen", versions=1) if mode == PLAN_UPDATE.mode else None

    async def _page(self, key: str, versions: int) -> Observation:
        plans, todos = await self.database.read(
            lambda tx: (
                plan_versions(tx, self.character.id, versions),
                workspace.open_items(tx, self.character.id, PUBLIC, Slot.TODO),
            )
        )
        plan = next(iter(plans), None)
        tools: list[Tool] = [PLAN_UPDATE, TODO_DONE, TODO_ADD] if plan else [TODO_DONE]
        # An objective that the owner set is the owner's to replace.
        if not plan or (plan.is_fulfilled and not self.character.section(PlanSettings).objective):
            tools.insert(0, PLAN_INITIALIZE)
        if plan and plan.version > 1 and versions == 1:
            tools.append(PLAN_VIEW)
        interests = self.character.settings.interests
        return Observation(
            key=key,
            kind=Kind.FREE,
            tools=tuple(tool.name for tool in tools),
            text=render("plan", plan=plan, history=plans if versions > 1 else (), todos=todos, interests=interests[:6]),
            request="Record any progress, or pass." if plan else "Set one long-term aim of your own, in a few words.",
            label=strictest(each.label for each in plans) | workspace.label_over(todos),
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
        if not _after(plan, draft, now):
            return Result(summary="the plan is unchanged", earns=False)
        # Rewriting the plan is not work, so only a plan that has stood for a day pays for its revision.
        earns = not plan or now - plan.created_at >= DAY
        return Result(summary=f"version {plan.version + 1 if plan else 1} of the plan", earns=earns)


class PlanFaculty(Faculty):
    name = "plan"
    section = PlanSettings
    tools = Planner.tools

    def connect(self, character: Character) -> Connection:
        seed_plan(self.runtime.database, character, self.runtime.clock.now())
        return Planner(self.runtime.database, self.runtime.clock, character)

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        """A comment is about somebody else's post, so it is told the objective alone, and no next step."""
        audience = subject.label.audience
        if any(tool.name in subject.tools for tool in (PLAN_INITIALIZE, PLAN_UPDATE)):
            return []
        plan, is_answer = current_plan(tx, actor.id), subject.kind not in (Kind.POST, Kind.FREE) and audience == PUBLIC
        todos = [] if is_answer else workspace.open_items(tx, actor.id, audience, Slot.TODO)
        if todos and subject.kind is Kind.POST:
            # One post for a to-do is enough.
            posted = (actions.c.character == actor.id, actions.c.kind == Kind.POST, actions.c.expires_at.is_not(None))
            last = find_actions(tx, *posted, limit=1)
            todos = [todo for todo in todos if not last or todo.created_at >= last[0].created_at]
        fragments = [Fragment(f"To do: {quoted(t.text, t.label)}", t.label, self.name, 0.5) for t in todos[-1:]]
        if plan and audience == PUBLIC:
            parts = [plan.objective, *(milestone.text for milestone in plan.ahead.values())][: 1 if is_answer else 2]
            aim = ". Next: ".join(as_line(one_line(part, _BRIEF_LINE).rstrip("."), plan.label) for part in parts)
            fragments.append(Fragment(f"Your aim: {aim}.", plan.label, self.name, 0.65))
        return fragments

    def record(self, tx: Tx, actor: Actor, action: Action) -> None:
        if action.state is not State.DONE or not action.result:
            return
        now = action.updated_at
        if action.tool in (PLAN_INITIALIZE.name, PLAN_UPDATE.name):
            if plan := _after(current_plan(tx, actor.id), action, now):
                save_plan(tx, actor.id, plan)
        elif action.tool == TODO_ADD.name and action.result.earns:
            workspace.add_item(tx, actor.id, Slot.TODO, action.content, action.label, now, action.subject.key)
            workspace.keep_within(tx, actor.id, Slot.TODO, PUBLIC, workspace.MOST_TODOS, now)
        elif action.tool == TODO_DONE.name:
            todos = workspace.open_items(tx, actor.id, PUBLIC, Slot.TODO)
            workspace.tick(tx, [todo for todo in todos if str(todo.id) == action.arguments["number"]], now)

    async def end_session(self, actor: Actor, session: Session) -> None:
        if session.steps:
            now = self.runtime.clock.now()
            await self.runtime.database.write(lambda tx: workspace.clear_out(tx, actor.id, now, Slot.TODO))

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        plan, todos = _standing(tx, actor.id, PUBLIC)
        lines = {"to do": "; ".join(one_line(todo.text, 60) for todo in todos)} if todos else {}
        if not plan:
            return lines
        reached = f"{len(plan.milestones) - len(plan.ahead)} of {len(plan.milestones)} milestones"
        return {"plan": f"{one_line(plan.objective, _LINE)} (version {plan.version}, {reached})", **lines}
