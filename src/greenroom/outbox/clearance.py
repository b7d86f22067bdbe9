"""Whether a draft may go out without the owner. Under `approval: reviewed` it is stored first, and cleared later."""

from sqlalchemy import bindparam, select

from greenroom.character.actor import Actor
from greenroom.core.action import HELD, Action, Clearance, State
from greenroom.outbox.journal import Journal
from greenroom.store.actions import get_action
from greenroom.store.database import Tx, unindexed
from greenroom.store.leases import deliver_unit, wake
from greenroom.store.tables.outbox import actions

_PENDING = (
    select(actions.c.id, actions.c.parent_id)
    .where(actions.c.state == State.WAITING, actions.c.clearance == Clearance.PENDING)
    .where(unindexed(actions.c.character) == bindparam("character"))
    .order_by(actions.c.id)
)


def _hold(tx: Tx, journal: Journal, action_id: int, doubt: str) -> None:
    action = get_action(tx, action_id)
    reason = f"it came with action {action.parent_id}" if action.parent_id else doubt
    journal.move(tx, action, State.WAITING, HELD + reason, clearance=Clearance.HELD)


def record_verdict(tx: Tx, journal: Journal, actor: Actor, action: Action, doubt: str | None) -> None:
    """Holds a draft and its companions, or starts their countdown. Whatever the owner did meanwhile stands."""
    family = [row.id for row in tx.execute(_PENDING, {"character": actor.id}) if action.id in row]
    auto_at = journal.clock.now() + actor.character.settings.approval_seconds
    for action_id in family if action.id in family else ():
        if doubt:
            _hold(tx, journal, action_id, doubt)
        else:
            each = get_action(tx, action_id)
            journal.move(tx, each, State.WAITING, "passed by the reviewer", clearance=Clearance.PASSED, auto_at=auto_at)
            wake(tx, deliver_unit(each.account or ""), auto_at)


def hold_unreviewed(tx: Tx, journal: Journal, actor: Actor) -> None:
    """Between steps no review is under way, so these were cut short. The owner must hear of them."""
    for row in tx.execute(_PENDING, {"character": actor.id}).all():
        _hold(tx, journal, row.id, "its review was cut short")
