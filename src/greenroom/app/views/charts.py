"""Outcomes and cost over time. Hours and days are UTC, as the budget's are."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select

from greenroom.core.action import IN_FLIGHT, QUEUED, State
from greenroom.core.clock import DAY, HOUR
from greenroom.features.economy.scores import scores_of
from greenroom.models.budget import spent_between
from greenroom.store.actions import by_character
from greenroom.store.database import Tx, unindexed
from greenroom.store.tables.loop import sessions
from greenroom.store.tables.outbox import actions

MOST_COUNTED = 40_000
"""Outcomes are counted over the newest entries only, so that a chart costs the same on any day."""
OUTCOMES: Mapping[str, Sequence[State]] = {
    "published": (State.PUBLISHED,),
    "own work": (State.DONE,),
    "open": (*QUEUED, *IN_FLIGHT),
    "rejected": (State.REJECTED, State.DELETED),
    "blocked": (State.BLOCKED, State.DROPPED),
    "failed": (State.FAILED, State.UNVERIFIED, State.UNKNOWN),
    "skipped": (State.SKIPPED, State.EXPIRED),
}
_MOST_SCORED = 6
_SAMPLED_SESSIONS = 90
"""For all characters together."""
_MOST_SESSIONS = 6000
_OUTCOME_OF = {state: name for name, states in OUTCOMES.items() for state in states}


@dataclass(frozen=True)
class Trends:
    step: float
    starts: list[float]
    """When each hour or day begins. The other lists run alongside."""
    outcomes: dict[str, list[float]]
    counted_from: float | None
    """Set when earlier outcomes in the period were left uncounted."""
    calls: list[float]
    tokens: list[float]
    dollars: list[float]
    scores: dict[str, list[tuple[float, float]]]
    """By character: when a session began, and its score."""


def _sampled_scores(tx: Tx, character_id: str, since: float, most: int) -> list[tuple[float, float]]:
    """Sessions at even steps through the period, ending with the latest."""
    latest = select(sessions).where(sessions.c.character == character_id).order_by(sessions.c.id.desc())
    window = latest.limit(_MOST_SESSIONS).subquery()
    worked = select(window.c.id).where(window.c.started_at >= since, window.c.steps > 0)
    ids = sorted(tx.scalars(worked).all(), reverse=True)
    sampled = scores_of(tx, ids[:: math.ceil(len(ids) / most) or 1])
    return [(each.started_at, each.outcomes.score) for each in sampled if each.outcomes.score is not None]


def read_trends(tx: Tx, cast: Sequence[str], until: float, seconds: float, *, only: str | None = None) -> Trends:
    """The figures over a period widened to whole hours or days. Those of everyone include who has left the cast."""
    step = HOUR if seconds <= 3 * DAY else DAY
    first, last = int((until - seconds) // step), int(until // step)
    starts = [index * step for index in range(first, last + 1)]
    newest = tx.scalar(select(func.max(actions.c.id))) or 0
    edge = select(actions.c.created_at).where(actions.c.id <= newest - MOST_COUNTED).order_by(actions.c.id.desc())
    since = max(starts[0], tx.scalar(edge.limit(1)) or 0)
    outcomes = {name: [0.0] * len(starts) for name in OUTCOMES}
    calls, tokens, dollars = ([0.0] * len(starts) for _ in range(3))
    theirs = by_character(only)
    state = unindexed(actions.c.state).label("outcome")
    for index, start in enumerate(starts):
        if start + step > since:
            within = actions.c.created_at >= max(start, since), actions.c.created_at < start + step
            for name, count in tx.execute(select(state, func.count()).where(*within, theirs).group_by(state)):
                outcomes[_OUTCOME_OF[State(name)]][index] += count
    for at, cost in spent_between(tx, only, starts[0], until, hourly=step == HOUR):
        for series, amount in zip((calls, tokens, dollars), (cost.calls, cost.tokens, cost.dollars), strict=True):
            series[int(at // step) - first] += amount
    scored = [only] if only else cast[:_MOST_SCORED]
    scores = {name: _sampled_scores(tx, name, starts[0], _SAMPLED_SESSIONS // len(scored)) for name in scored}
    return Trends(step, starts, outcomes, since if since > starts[0] else None, calls, tokens, dollars, scores)
