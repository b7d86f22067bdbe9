"""What a character has done since a point in the activity feed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sqlalchemy import bindparam, func, select

from greenroom.core.action import Action, State
from greenroom.store.actions import find_actions
from greenroom.store.activity import PROBLEM
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions, activity

TROUBLE = (State.FAILED, State.UNVERIFIED, State.UNKNOWN)
_MOST_ACTIONS = 2000
_MOST_PROBLEMS = 10
# A draft that is merely published later rides with the next report; else every session would send two.
_WORTH_A_REPORT = (State.WAITING, State.DONE, State.BLOCKED, State.DROPPED, *TROUBLE, PROBLEM)

_NEWS = (
    select(activity.c.id)
    .outerjoin(actions, actions.c.id == activity.c.action_id)
    .where(activity.c.id > bindparam("after"), activity.c.character == bindparam("character"))
    .where(activity.c.kind.in_(bindparam("kinds", expanding=True)))
    .where(func.coalesce(actions.c.tool, "") != bindparam("own"))
    .limit(1)
)


def last_entry_before(tx: Tx, at: float) -> int:
    return tx.scalar(select(activity.c.id).where(activity.c.at < at).order_by(activity.c.id.desc()).limit(1)) or 0


def has_news(tx: Tx, character_id: str, report_tool: str, after: int, *, any_change: bool) -> bool:
    kinds = (*_WORTH_A_REPORT, State.PUBLISHED, State.EXPIRED) if any_change else _WORTH_A_REPORT
    return tx.scalar(_NEWS, {"after": after, "character": character_id, "kinds": kinds, "own": report_tool}) is not None


@dataclass(frozen=True)
class News:
    changed: Sequence[Action]
    """Oldest first, each as it stands now."""
    waiting: Sequence[Action]
    """All that waits for the owner, however old."""
    problems: Sequence[str]

    @classmethod
    def read(cls, tx: Tx, character_id: str, report_tool: str, after: int) -> Self:
        since = (activity.c.id > after, activity.c.character == character_id)
        touched = actions.c.id.in_(select(activity.c.action_id).where(*since))
        changed = find_actions(tx, touched, actions.c.tool != report_tool, limit=_MOST_ACTIONS)
        waiting = find_actions(tx, actions.c.state == State.WAITING, actions.c.auto_at.is_(None), oldest_first=True)
        told = select(activity.c.message).where(*since, activity.c.kind == PROBLEM).order_by(activity.c.id.desc())
        problems = dict.fromkeys(tx.scalars(told.limit(_MOST_PROBLEMS)))
        return cls(changed[::-1], [action for action in waiting if action.character == character_id], [*problems])
