"""What a rehearsal showed."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import mean

from pydantic import BaseModel
from sqlalchemy import func, select

from greenroom.character.actor import Actor
from greenroom.core.action import HELD, Action, State, uncited
from greenroom.core.text import words
from greenroom.features.style.feature import is_speech
from greenroom.features.style.settings import StyleSettings
from greenroom.gate.duplicates import similarity
from greenroom.models.schema import read_json
from greenroom.rehearsal.rehearsal import Rehearsal
from greenroom.rehearsal.voice import Adherence, Distinctness, Drift, adherence, distinctness, drift
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx
from greenroom.store.tables.models import spending, traces
from greenroom.store.tables.outbox import actions, activity

HOURS_A_MONTH = 730
_COMPARED = 30
_OPENING_WORDS = 3
_COMMAND = re.compile(r": `greenroom [^`]*`$")
"""A line of `status` may end with a command, which would read the home's database rather than the rehearsal's."""


class Repetition(BaseModel):
    similarity: float
    """The mean likeness, from 0 to 1, of each text to the closest of the 30 before it."""
    commonest_opening: str
    opening_share: float


class CharacterReport(BaseModel):
    id: str
    model: str
    published: dict[str, int]
    """By tool."""
    not_published: dict[str, dict[str, int]]
    """By state, then by reason."""
    held: dict[int, str]
    """Why the reviewer held each text that it did, by action."""
    repetition: Repetition | None
    style: dict[str, Adherence]
    """By rule."""
    drift: Drift | None
    backstage_lines: int
    calls: int
    tokens: int
    dollars: float
    tokens_a_month: int
    dollars_a_month: float
    details: dict[str, str]


class Report(BaseModel):
    hours: float
    seed: int
    characters: list[CharacterReport]
    voices: Distinctness | None
    texts: int
    """How many the cast published."""
    requests: dict[str, int]
    """Every HTTP request of the cast, polls too, by service."""
    breaches: list[str]


def _repetition(texts: Sequence[str]) -> Repetition | None:
    if len(texts) < 2:
        return None
    closest = (
        max(similarity(text, other) for other in texts[max(index - _COMPARED, 0) : index])
        for index, text in enumerate(texts)
        if index
    )
    opening, count = Counter(" ".join(words(text)[:_OPENING_WORDS]) for text in texts).most_common(1)[0]
    return Repetition(similarity=mean(closest), commonest_opening=opening, opening_share=count / len(texts))


def _reasons(done: Sequence[Action]) -> dict[str, dict[str, int]]:
    reasons: dict[str, Counter[str]] = {}
    for action in done:
        if action.state not in (State.PUBLISHED, State.DONE):
            reasons.setdefault(action.state, Counter())[uncited(action.reason) or action.tool] += 1
    return {state: dict(counts.most_common()) for state, counts in reasons.items()}


def _held(tx: Tx, done: Sequence[Action]) -> dict[int, str]:
    """From the activity feed, since a draft that expires loses its reason."""
    texts = {action.id for action in done if not action.parent_id}
    entries = tx.execute(select(activity.c.action_id, activity.c.message).where(activity.c.message.startswith(HELD)))
    return {action_id: message.removeprefix(HELD) for action_id, message in entries if action_id in texts}


def _speech(actor: Actor, done: Sequence[Action]) -> list[Action]:
    return [each for each in done if each.tool in actor.tools and is_speech(actor, actor.tools[each.tool])]


def _spoken(speech: Sequence[Action]) -> list[str]:
    """What was published or said backstage, without what code added."""
    out = (action for action in speech if action.state in (State.PUBLISHED, State.DONE))
    return [action.content.removesuffix(action.subject.footer).rstrip() for action in out]


def _as_written(tx: Tx, actor: Actor, speech: Sequence[Action]) -> list[str]:
    """A stored draft has been repaired, so the model's own words come from the traces that are still kept."""
    wanted = {action.trace_id for action in speech}
    rows = tx.execute(select(traces.c.id, traces.c.answer).where(traces.c.character == actor.id))
    answers = (read_json(row.answer) for row in rows if row.id in wanted)
    chosen = (each["action"] if isinstance(each.get("action"), dict) else each for each in answers)
    return [str(arguments.get("content", "")).strip() for arguments in chosen]


def _character_report(tx: Tx, rehearsal: Rehearsal, actor: Actor, done: Sequence[Action]) -> CharacterReport:
    runtime, budget = rehearsal.runtime, actor.character.settings.budget
    speech = _speech(actor, done)
    published = [action for action in done if action.state is State.PUBLISHED]
    totals = select(*(func.coalesce(func.sum(spending.c[name]), 0) for name in ("calls", "tokens", "dollars")))
    calls, tokens, dollars = tx.execute(totals.where(spending.c.character == actor.id)).one()
    months = max(rehearsal.hours, 1) / HOURS_A_MONTH
    return CharacterReport(
        id=actor.id,
        model=runtime.models.of(actor.character)[0].name,
        published=Counter(action.tool for action in published),
        not_published=_reasons(done),
        held=_held(tx, done),
        repetition=_repetition([action.content for action in published if action.content]),
        style=adherence(actor.character.section(StyleSettings), _as_written(tx, actor, speech), _spoken(speech)),
        drift=drift(_spoken(speech)),
        backstage_lines=sum(action.state is State.DONE for action in speech),
        calls=calls,
        tokens=tokens,
        dollars=dollars,
        tokens_a_month=round(min(tokens / months, budget.tokens * HOURS_A_MONTH / 24)),
        dollars_a_month=min(dollars / months, budget.dollars * HOURS_A_MONTH / 24),
        details={label: _COMMAND.sub("", line) for label, line in runtime.features.status(tx, actor).items()},
    )


async def report_on(rehearsal: Rehearsal) -> Report:
    cast = list(rehearsal.runtime.cast.values())
    reports, spoken, texts = [], {}, 0
    with rehearsal.runtime.database.reading() as tx:
        for actor in cast:
            done = find_actions(tx, actions.c.character == actor.id, oldest_first=True)
            reports.append(_character_report(tx, rehearsal, actor, done))
            spoken[actor.id] = _spoken(_speech(actor, done))
            texts += sum(action.state is State.PUBLISHED and bool(action.content) for action in done)
    for actor, report in zip(cast, reports, strict=True):
        for channel in actor.channels.values():
            report.details |= await channel.connection.status()
    breaches = [f"{name}: {each}" for name, sandbox in rehearsal.sandboxes.items() for each in sandbox.breaches()]
    return Report(
        hours=rehearsal.hours,
        seed=rehearsal.script.seed,
        characters=reports,
        voices=distinctness(spoken),
        texts=texts,
        requests=rehearsal.requests,
        breaches=breaches,
    )
