"""Reads actions."""

from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, select

from greenroom.core.action import IN_FLIGHT, QUEUED, Action, State
from greenroom.core.errors import GreenroomError
from greenroom.core.labels import Label
from greenroom.store.database import Tx, is_row_id
from greenroom.store.tables.outbox import actions

_BY_ID = select(actions).where(actions.c.id == bindparam("id"))


class NoSuchAction(GreenroomError):
    pass


def to_action(row: Row[Any]) -> Action:
    return Action.model_validate({**row._mapping, "label": Label.of(row)})


def get_action(tx: Tx, action_id: int) -> Action:
    row = tx.execute(_BY_ID, {"id": action_id}).first() if is_row_id(action_id) else None
    if not row:
        raise NoSuchAction(f"there is no action {action_id}. `greenroom review list` shows the waiting ones.")
    return to_action(row)


def find_actions(
    tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None, oldest_first: bool = False
) -> list[Action]:
    order = actions.c.id if oldest_first else actions.c.id.desc()
    return [to_action(row) for row in tx.execute(select(actions).where(*conditions).order_by(order).limit(limit))]


def accounts_with_open_actions(tx: Tx) -> set[str]:
    """An `unknown` is open for as long as it is still being looked for."""
    watched = (actions.c.state == State.UNKNOWN) & actions.c.deadline.is_not(None)
    is_open = actions.c.state.in_((*QUEUED, *IN_FLIGHT)) | watched
    return set(tx.scalars(select(actions.c.account).where(is_open).distinct()))
