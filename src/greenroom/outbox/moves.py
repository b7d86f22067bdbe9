"""The states that an action may move between, and the only statements that move it."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from sqlalchemy import bindparam, update

from greenroom.core.action import Action, Clearance, State
from greenroom.store import activity
from greenroom.store.database import Tx, check_columns
from greenroom.store.tables.outbox import actions

_WITHDRAWN = {State.REJECTED, State.EXPIRED, State.BLOCKED}
# A look-up may find a queued draft at its service too, if another copy of the home has sent it.
_ON_A_RECEIPT = {State.PUBLISHED, State.UNVERIFIED, State.FAILED, State.APPROVED}
LEGAL_MOVES: Mapping[State, set[State]] = {
    State.WAITING: {State.WAITING, State.UNKNOWN, *_WITHDRAWN, *_ON_A_RECEIPT},
    State.APPROVED: {State.WAITING, State.SENDING, State.UNKNOWN, *_WITHDRAWN, *_ON_A_RECEIPT},
    State.SENDING: {State.VERIFYING, State.BLOCKED, State.UNKNOWN, State.DONE, *_ON_A_RECEIPT},
    State.VERIFYING: {State.VERIFYING, State.UNKNOWN, *_ON_A_RECEIPT},
    State.UNKNOWN: {State.VERIFYING, *_ON_A_RECEIPT},
    State.PUBLISHED: {State.DELETED},
    # These may have left something behind, such as the first posts of a thread.
    State.UNVERIFIED: {State.DELETED},
    State.REJECTED: {State.DELETED},
    State.FAILED: {State.APPROVED, State.DELETED},  # the owner resends it
    State.EXPIRED: {State.WAITING, State.DELETED},  # the clock was wrong
}
"""Every other state is final."""
_CHANGE = update(actions).where(actions.c.id == bindparam("action_id"), actions.c.state == bindparam("expected"))


class StaleAction(Exception):
    """The action changed after it was read."""


class Columns(TypedDict, total=False):
    """What can be set on a stored action, beside its state and the reason for it."""

    account: str
    arguments: Mapping[str, Any]
    original: Mapping[str, Any] | None
    refs: Mapping[str, str]
    summary: str
    image: str | None
    pictures: Sequence[Mapping[str, Any]]
    takes: Sequence[Mapping[str, Any]]
    background: Sequence[tuple[str, str]]
    trust: str
    audience: str
    trace_id: int
    advises: bool
    send_at: float | None
    revision: int
    once_key: str | None
    limit_class: str
    auto_at: float | None
    clearance: Clearance | None
    decision: Mapping[str, Any] | None
    decided_by: str
    dismissed: bool
    editing_until: float | None
    expires_at: float
    sent_at: float
    deadline: float | None
    attempts: int
    setbacks: int
    retry_at: float | None
    remote_id: str | None
    url: str | None
    challenge: Mapping[str, Any] | None
    progress: Mapping[str, Any]
    result: Mapping[str, Any]


def change_action(tx: Tx, action: Action, now: float, values: Mapping[str, object]) -> None:
    """Sets columns, provided that the action is still in the state in which it was read."""
    check_columns(actions, values)
    if not tx.execute(
        _CHANGE, {"action_id": action.id, "expected": action.state, "updated_at": now, **values}
    ).rowcount:
        raise StaleAction(action.id)


def move_action(tx: Tx, action: Action, state: State, reason: str, now: float, **columns: Unpack[Columns]) -> None:
    """Makes a legal move and logs it. Nothing learns from it: `Journal.move` does that too."""
    if state not in LEGAL_MOVES.get(action.state, ()):
        raise ValueError(f"action {action.id} cannot go from {action.state} to {state}")
    change_action(tx, action, now, {"state": state, "reason": reason, "decision": None, "dismissed": False, **columns})
    activity.log(tx, now, action.character, state, reason, action.id)
