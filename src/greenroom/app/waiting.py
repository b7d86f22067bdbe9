"""The drafts that wait for the owner."""

from collections import Counter

from sqlalchemy import ColumnElement, func, select

from greenroom.core.action import Action, State
from greenroom.store.actions import by_character, find_actions
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions


def _is_waiting(now: float, character_id: str | None, *, or_just_decided: bool = False) -> list[ColumnElement[bool]]:
    undecided = [] if or_just_decided else [actions.c.decision.is_(None)]
    return [actions.c.state == State.WAITING, actions.c.expires_at > now, by_character(character_id), *undecided]


def count_waiting(tx: Tx, now: float, character_id: str | None = None) -> int:
    return tx.scalar(select(func.count()).where(*_is_waiting(now, character_id))) or 0


def waiting_by_character(tx: Tx, now: float) -> Counter[str]:
    return Counter(tx.scalars(select(actions.c.character).where(*_is_waiting(now, None))))


def find_waiting(
    tx: Tx, now: float, character_id: str | None = None, limit: int | None = None, *, or_just_decided: bool = False
) -> list[Action]:
    """Oldest first."""
    conditions = _is_waiting(now, character_id, or_just_decided=or_just_decided)
    return find_actions(tx, *conditions, limit=limit, oldest_first=True)
