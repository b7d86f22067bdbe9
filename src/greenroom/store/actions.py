"""Reads actions."""

from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, bindparam, func, select, true

from greenroom.core.action import IN_FLIGHT, QUEUED, Action, State
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import Label
from greenroom.store.database import Tx, is_row_id, one_of, unindexed
from greenroom.store.tables.outbox import actions

_parent = actions.alias("parent")
_INHERITED = select(_parent.c.subject).where(_parent.c.id == actions.c.parent_id).scalar_subquery()
SUBJECT = func.coalesce(actions.c.subject, _INHERITED).label("subject")
"""An action that came with another, as a vote does with a comment, keeps no second copy of their subject."""
WHOLE_ACTIONS: Select[Any] = select(*(SUBJECT if column is actions.c.subject else column for column in actions.c))
_BY_ID = WHOLE_ACTIONS.where(actions.c.id == bindparam("id"))
_OWN_SUBJECT = select(actions.c.subject).where(actions.c.id == bindparam("id"))
_DOUBTED = (
    WHOLE_ACTIONS.where(actions.c.account == bindparam("account"), actions.c.state == State.UNKNOWN)
    .where(actions.c.deadline <= bindparam("now"))
    .order_by(actions.c.created_at.desc())
    .limit(1)
)


class NoSuchAction(GreenroomError):
    pass


def to_action(row: Row[Any]) -> Action:
    return Action.model_validate({**row._mapping, "label": Label.of(row)})


def get_action(tx: Tx, action_id: int) -> Action:
    row = tx.execute(_BY_ID, {"id": action_id}).first() if is_row_id(action_id) else None
    if not row:
        raise NoSuchAction(f"there is no action {action_id}. `greenroom review list` shows the waiting ones.")
    return to_action(row)


def by_character(character_id: str | None) -> ColumnElement[bool]:
    """Narrows a query that another index answers. Without an id, it is anybody's."""
    return unindexed(actions.c.character) == character_id if character_id else true()


def stored_subject(tx: Tx, action_id: int) -> object:
    """The action's own copy, as JSON values, or None if it has none."""
    return tx.scalar(_OWN_SUBJECT, {"id": action_id})


def find_actions(
    tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None, oldest_first: bool = False
) -> list[Action]:
    order = actions.c.id if oldest_first else actions.c.id.desc()
    return [to_action(row) for row in tx.execute(WHOLE_ACTIONS.where(*conditions).order_by(order).limit(limit))]


@cache
def _in_states(states: tuple[State, ...]) -> Select[Any]:
    # Sorted afterwards, or SQLite would walk the whole of an account's history to save itself a sort.
    return WHOLE_ACTIONS.where(actions.c.account == bindparam("account"), one_of(actions.c.state, states))


def actions_in(tx: Tx, account: str, states: tuple[State, ...]) -> list[Action]:
    """An account's actions in states that few are in at a time, oldest first."""
    return sorted(map(to_action, tx.execute(_in_states(states), {"account": account})), key=lambda action: action.id)


def unknown_to_look_for(tx: Tx, account: str, now: float) -> Action | None:
    row = tx.execute(_DOUBTED, {"account": account, "now": now}).first()
    return to_action(row) if row else None


def accounts_with_open_actions(tx: Tx) -> set[str]:
    """An `unknown` is open for as long as it is still being looked for."""
    watched = (actions.c.state == State.UNKNOWN) & actions.c.deadline.is_not(None)
    is_open = actions.c.state.in_((*QUEUED, *IN_FLIGHT)) | watched
    return set(tx.scalars(select(actions.c.account).where(is_open).distinct()))
