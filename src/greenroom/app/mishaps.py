"""Approved writes that did not go out, or may not have. They stay before the owner until they are dismissed."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select

from greenroom.core.action import Action, State
from greenroom.core.clock import DAY
from greenroom.loop.runtime import Runtime
from greenroom.outbox.approval import NotPossibleNow
from greenroom.store.actions import by_character, find_actions, get_action
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions

_NOT_SENT = (State.FAILED, State.UNVERIFIED, State.BLOCKED)
_SHOWN = 20
_LOOKED_AT = 300


def _undismissed(character_id: str | None) -> list[ColumnElement[bool]]:
    return [~actions.c.dismissed, by_character(character_id)]


def count_unknown(tx: Tx, character_id: str | None = None) -> int:
    return tx.scalar(select(func.count()).where(actions.c.state == State.UNKNOWN, *_undismissed(character_id))) or 0


def unknown(tx: Tx, character_id: str | None) -> list[Action]:
    return find_actions(tx, actions.c.state == State.UNKNOWN, *_undismissed(character_id), limit=_SHOWN)


def not_sent(tx: Tx, now: float, character_id: str | None) -> list[Action]:
    """Those of the last two days that a network refused, or that the gate stopped after a person had approved them."""
    found, was_meant = [], actions.c.sent_at.is_not(None) | actions.c.decided_by.is_not(None)
    for state in _NOT_SENT:
        newest = select(actions.c.id).where(actions.c.state == state).order_by(actions.c.id.desc()).limit(_LOOKED_AT)
        recent = actions.c.id.in_(newest), actions.c.updated_at > now - 2 * DAY
        found += find_actions(tx, *recent, was_meant, *_undismissed(character_id), limit=_SHOWN)
    return sorted(found, key=lambda action: -action.id)[:_SHOWN]


def dismiss(tx: Tx, runtime: Runtime, ids: Sequence[int]) -> list[Action]:
    """Stops asking the owner about these. They keep their state, so an unknown one still counts as sent."""
    for action in (get_action(tx, each) for each in ids):
        if action.state not in (State.UNKNOWN, *_NOT_SENT):
            raise NotPossibleNow(f"action {action.id} is {action.state}, so there is nothing to dismiss.")
        runtime.journal.amend(tx, action, dismissed=True)
        runtime.journal.tell(tx, action.character, f"the owner dismissed action {action.id}")
    return [get_action(tx, each) for each in ids]
