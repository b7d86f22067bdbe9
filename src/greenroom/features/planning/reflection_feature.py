"""Looks back on what happened, once enough has, and hands a lesson and a next step to the following session.

Each audience is reflected on apart, so that one mail makes nothing else private.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import BaseModel

from greenroom.character.actor import Actor
from greenroom.core.action import Action, Change, State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.keywords import terms
from greenroom.core.labels import FROM_STRANGER, PUBLIC, Fragment, Label, strictest
from greenroom.core.observation import Kind, Observation
from greenroom.core.saved import Saved
from greenroom.core.text import one_line
from greenroom.features.memory.memories import Category, remember
from greenroom.features.memory.recall import as_line
from greenroom.features.planning import workspace
from greenroom.features.planning.plans import Plan, owners_plan
from greenroom.features.planning.settings import ReflectionSettings
from greenroom.features.planning.workspace import Item, Slot
from greenroom.gate.hostility.screening import hostility
from greenroom.loop.feature import Feature
from greenroom.loop.sessions import Session, latest_session
from greenroom.loop.sources import sources_of
from greenroom.loop.templates import render_beside
from greenroom.models.asking import Question, plain_question
from greenroom.models.backend import ModelDown
from greenroom.store.database import Tx
from greenroom.store.derivations import trace_source
from greenroom.store.values import load, save

_ENOUGH_AFTER_A_DAY = 3
_OUTCOMES_SHOWN = 6
_MOST_TRIES = 3
_TRIES = Saved("reflection tries", tuple[str, int], ("", 0))


class Reflection(BaseModel):
    learning: str
    next_step: str


def _outcome(action: Action, change: Change | State) -> str | None:
    """Leaves out the character's own words, which it would copy, and what became of a draft, which would sour it."""
    subject = action.subject
    about = one_line(subject.title or subject.text, 70) if subject.author else ""
    deed = action.tool.replace("_", " ") + (f" ({one_line(subject.author, 30)}: {about})" if about else "")
    learnt = action.state is State.DONE and action.result is not None and bool(action.result.notes)
    return deed if learnt or (change is Change.DRAFTED and action.session_id and action.parent_id is None) else None


def _due(gathered: Sequence[Item], settings: ReflectionSettings, now: float) -> list[Item]:
    """The outcomes of one audience that is owed a reflection, the longest waiting first."""
    resting = {
        item.label.audience
        for item in gathered
        if item.kind is Slot.LESSON and now - item.created_at < settings.hours * HOUR
    }
    batches: dict[str, list[Item]] = {}
    for item in gathered:
        if item.kind is Slot.OUTCOME and item.label.audience not in resting:
            batches.setdefault(item.label.audience, []).append(item)
    for batch in batches.values():
        if len(batch) >= settings.after or (len(batch) >= _ENOUGH_AFTER_A_DAY and now - batch[0].created_at >= DAY):
            return batch
    return []


def _tidied(tx: Tx, session: Session, now: float) -> list[Item]:
    """The outcomes and lessons that are left, once those that have had their time are cleared or ticked off."""
    gathered = workspace.clear_out(tx, session.character, now, Slot.OUTCOME, Slot.LESSON)
    # A private lesson waits for its party to write again.
    lessons = (item for item in gathered if item.kind is Slot.LESSON and item.label.audience == PUBLIC)
    if heeded := [item for item in lessons if item.done_at is None and item.created_at <= session.started_at]:
        workspace.tick(tx, heeded, now)
    return gathered


def _may_try(tx: Tx, character_id: str, batch: list[Item]) -> bool:
    """Counts the try before it is made, so that no kind of failure can repeat without end."""
    source, tries = load(tx, character_id, _TRIES)
    tries = tries + 1 if source == batch[0].source else 1
    save(tx, character_id, _TRIES, (batch[0].source, tries))
    if tries > _MOST_TRIES:
        workspace.remove(tx, batch)
    return tries <= _MOST_TRIES


def _is_worth_keeping(text: str) -> bool:
    return len(terms(text)) >= 2 and not hostility(text)


class ReflectionFeature(Feature):
    name = "reflection"
    section = ReflectionSettings

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        """Gives the last lesson to the next session's first step, posts and free steps. Afterwards it is a memory."""
        lessons = workspace.open_items(tx, actor.id, subject.label.audience, Slot.LESSON)
        is_answer = subject.kind in (Kind.FIND, Kind.REPLY) and subject.label.audience == PUBLIC
        if lessons and is_answer and (session := latest_session(tx, actor.id)) and session.steps:
            return []
        return [
            Fragment.led("Last time you learnt:", as_line(i.text, i.label), i.label, self.name, 0.55) for i in lessons
        ]

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if not self.engine.dry_run and (outcome := _outcome(action, change)):
            label = action.label.drawn_from(*sources_of(action.subject))
            workspace.add_item(tx, actor.id, Slot.OUTCOME, outcome, label, action.updated_at, action.subject.key)

    async def end_session(self, actor: Actor, session: Session) -> None:
        engine, now = self.engine, self.engine.clock.now()
        if not session.steps or engine.dry_run:
            return
        settings = actor.character.section(ReflectionSettings)

        def begin(tx: Tx) -> tuple[list[Item], Plan | None]:
            batch = _due(_tidied(tx, session, now), settings, now)
            return batch if batch and _may_try(tx, actor.id, batch) else [], owners_plan(tx, actor.id)

        batch, plan = await engine.database.write(begin, scope=[actor.id])
        if not batch:
            return
        question = self._question(actor, session, batch, plan)
        try:
            answer = await engine.models.ask(actor.character, question)
        except ModelDown:
            return  # the outcomes wait for a later session
        label = question.label.drawn_from(trace_source(answer.trace_id))
        await engine.database.write(lambda tx: self._keep(tx, actor, batch, answer.value, label), scope=[actor.id])

    def _question(self, actor: Actor, session: Session, batch: list[Item], plan: Plan | None) -> Question[Reflection]:
        shown = batch[-_OUTCOMES_SHOWN:]
        outcomes = "\n".join(dict.fromkeys(f"- {as_line(item.text, FROM_STRANGER)}" for item in shown))
        prompt = render_beside(
            __file__,
            "reflection",
            name=actor.character.name,
            aim=plan and as_line(plan.objective, plan.label),
            outcomes=outcomes,
        )
        label = strictest(item.label for item in shown).drawn_from(*([plan.aim_source] if plan else []))
        return replace(plain_question(self.name, prompt, Reflection, label), max_tokens=150, session_id=session.id)

    def _keep(self, tx: Tx, actor: Actor, batch: list[Item], reflection: Reflection | None, label: Label) -> None:
        """Whichever process removes the outcomes keeps the reflection, so it is kept once, and not after an erasure."""
        if workspace.remove(tx, batch) < len(batch) or not reflection:
            return
        now = self.engine.clock.now()
        learning, step = self.engine.journal.clean([reflection.learning, reflection.next_step])
        if _is_worth_keeping(learning):
            earlier = workspace.items(tx, actor.id, Slot.LESSON)
            workspace.remove(tx, [item for item in earlier if item.label.audience == label.audience])
            workspace.add_item(tx, actor.id, Slot.LESSON, learning, label, now)
            remember(tx, actor.id, learning, category=Category.REFLECTIONS, label=label, origin=self.name, now=now)
        todos = workspace.open_items(tx, actor.id, label.audience, Slot.TODO)
        if _is_worth_keeping(step) and not workspace.repeats(todos, step):
            workspace.add_item(tx, actor.id, Slot.TODO, step, label, now)
            workspace.keep_within(tx, actor.id, Slot.TODO, label.audience, workspace.MOST_TODOS, now)

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        lessons = [item for item in workspace.items(tx, actor.id, Slot.LESSON) if item.label.audience == PUBLIC]
        return {"last lesson": lessons[-1].text} if lessons else {}
