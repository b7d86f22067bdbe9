"""How sessions went. Scores are read from the journal and the ledger, so a late approval counts for its session."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean
from typing import Any

from sqlalchemy import BindParameter, Row, bindparam, delete, func, select, update

from greenroom.core.action import IN_FLIGHT, QUEUED, State
from greenroom.features.economy.ledger import Cause
from greenroom.features.economy.tables import ledger, verdicts
from greenroom.store.database import Tx, add_rows
from greenroom.store.tables.loop import sessions
from greenroom.store.tables.outbox import actions

SUCCESSES = (State.PUBLISHED, State.DONE)
# A pass is no error, nor is a draft that expired because the owner was away.
ERRORS = (State.BLOCKED, State.REJECTED, State.FAILED, State.UNVERIFIED, State.UNKNOWN, State.DROPPED)
OPEN = (*QUEUED, *IN_FLIGHT)

_IDS: BindParameter[int] = bindparam("ids", expanding=True)
_STATES = (
    select(actions.c.session_id, actions.c.state, func.count())
    .where(actions.c.session_id.in_(_IDS))
    .group_by(actions.c.session_id, actions.c.state)
)
_LINES = select(ledger).where(ledger.c.session_id.in_(_IDS))
_STARTS = select(sessions.c.id, sessions.c.started_at).where(sessions.c.id.in_(_IDS)).order_by(sessions.c.id)
_WORKED = (
    select(sessions.c.id)
    .where(sessions.c.character == bindparam("character"), sessions.c.steps > 0)
    .order_by(sessions.c.id.desc())
)
_OF_SESSION = verdicts.c.session_id == bindparam("session")
_VERDICT = select(verdicts.c.clean).where(_OF_SESSION)
_JUDGED = (
    select(verdicts.c.clean)
    .where(verdicts.c.character == bindparam("character"), verdicts.c.clean.is_not(None))
    .order_by(verdicts.c.session_id.desc())
)


@dataclass(frozen=True)
class Outcomes:
    """The counts of one session, or of several added up."""

    succeeded: int = 0
    failed: int = 0
    open: int = 0
    wasted: int = 0
    """Steps in a loop."""
    useful: int = 0
    """Successes that were not in a loop."""
    paid: int = 0
    earned: int = 0
    spent: int = 0
    lost: int = 0

    def __add__(self, other: "Outcomes") -> "Outcomes":
        return Outcomes(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    def _per_action(self, amount: int) -> float | None:
        settled = self.succeeded + self.failed
        return round(amount / settled, 1) if settled else None

    @property
    def success_rate(self) -> float | None:
        return self._per_action(100 * self.succeeded)

    @property
    def score(self) -> float | None:
        return self._per_action(100 * self.useful)

    @property
    def efficiency(self) -> float | None:
        return self._per_action(self.earned)


@dataclass(frozen=True)
class SessionScore:
    session_id: int
    started_at: float
    outcomes: Outcomes


def scores_of(tx: Tx, session_ids: Sequence[int]) -> list[SessionScore]:
    ids = {"ids": [*session_ids]}
    states = Counter({(session_id, state): count for session_id, state, count in tx.execute(_STATES, ids)})
    lines: dict[tuple[int, str], list[Row[Any]]] = defaultdict(list)
    for row in tx.execute(_LINES, ids):
        lines[row.session_id, row.kind].append(row)

    def outcomes(session_id: int) -> Outcomes:
        of = {cause: lines[session_id, cause] for cause in Cause}
        succeeded, failed, still_open = (
            sum(states[session_id, state] for state in group) for group in (SUCCESSES, ERRORS, OPEN)
        )
        looped = {row.action_id for row in of[Cause.PENALTY]}
        return Outcomes(
            succeeded=succeeded,
            failed=failed,
            open=still_open,
            wasted=len(looped),
            useful=succeeded - sum(row.action_id in looped for row in of[Cause.REWARD]),
            paid=sum(row.balance_change > 0 for row in of[Cause.REWARD]),
            earned=sum(row.balance_change for row in (*of[Cause.REWARD], *of[Cause.BONUS])),
            spent=-sum(row.balance_change for row in of[Cause.PURCHASE]),
            lost=-sum(row.lifetime_change for row in of[Cause.PENALTY]),
        )

    return [SessionScore(row.id, row.started_at, outcomes(row.id)) for row in tx.execute(_STARTS, ids)]


def latest_scores(tx: Tx, character_id: str, limit: int) -> list[SessionScore]:
    """The scores of the latest sessions in which a step was taken, oldest first."""
    return scores_of(tx, tx.scalars(_WORKED.limit(limit), {"character": character_id}).all())


def trend(values: Sequence[float | None]) -> float | None:
    """The mean of the later half less that of the earlier. None with fewer than four values."""
    known = [value for value in values if value is not None]
    half = len(known) // 2
    return round(fmean(known[-half:]) - fmean(known[:half]), 1) if half >= 2 else None


def await_verdict(tx: Tx, character_id: str, session_id: int) -> None:
    if not tx.execute(_VERDICT, {"session": session_id}).first():
        add_rows(tx, verdicts, {"session_id": session_id, "character": character_id})


def judge(tx: Tx, session_id: int) -> Outcomes | None:
    """The outcomes of a session that has just proved clean: over, all settled, with paid work and no error."""
    session = {"session": session_id}
    if not (verdict := tx.execute(_VERDICT, session).first()) or verdict.clean is not None:
        return None
    outcomes = scores_of(tx, [session_id])[0].outcomes
    flawed = bool(outcomes.failed or outcomes.wasted)
    if outcomes.open and not flawed:
        return None
    if not flawed and not outcomes.paid:
        tx.execute(delete(verdicts).where(_OF_SESSION), session)
        return None
    tx.execute(update(verdicts).where(_OF_SESSION), {**session, "clean": not flawed})
    return None if flawed else outcomes


def clean_streak(tx: Tx, character_id: str, most: int) -> int:
    return len([*takewhile(bool, tx.scalars(_JUDGED.limit(most), {"character": character_id}).all())])
