"""Makes a database from the past safe to run. It knows nothing of what went out after it was copied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import RowMapping, delete, insert, select, update

from greenroom.core.action import IN_FLIGHT, QUEUED, SENT, State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.observation import Kind
from greenroom.core.tool import Effect
from greenroom.gate import duplicates
from greenroom.gate.limits import Quota
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.inbox import Status
from greenroom.outbox.journal import RESTORED_AT, already_done, free_unused_key
from greenroom.store import activity
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx, insert_row, upsert
from greenroom.store.tables.loop import characters, observations
from greenroom.store.tables.outbox import accounts, actions, sends
from greenroom.store.values import save_value

_DOUBT = "it may have gone out after the restored backup was taken"


@dataclass(frozen=True)
class Sequel:
    """What the database that is being replaced knows of the time after the backup."""

    writes: Sequence[RowMapping]
    sends: Sequence[RowMapping]
    accounts: Sequence[RowMapping]

    @classmethod
    def read(cls, tx: Tx, taken_at: float, now: float) -> "Sequel":
        later = select(actions).where(actions.c.state.in_(SENT), actions.c.updated_at >= taken_at)
        recent = select(sends.c.account, sends.c.limit_class, sends.c.at).where(sends.c.at > now - 7 * DAY)
        queries = (later.order_by(actions.c.id), recent, select(accounts))
        return cls(*(tx.execute(query).mappings().all() for query in queries))

    def carry_over(self, tx: Tx) -> None:
        for write in self.writes:
            _carry_write(tx, dict(write))
        for send in self.sends:
            tx.execute(delete(sends).filter_by(**send))
            tx.execute(insert(sends), dict(send))
        for account in self.accounts:
            upsert(tx, accounts, {"id": account["id"]}, dict(account))


def _carry_write(tx: Tx, row: dict[str, Any]) -> None:
    same = (actions.c.id == row.pop("id"), actions.c.created_at == row["created_at"], actions.c.tool == row["tool"])
    if known := find_actions(tx, *same):
        duplicates.unindex(tx, action_id := known[0].id, known[0].arguments)
        tx.execute(update(actions).where(*same), row)
    elif already_done(tx, row["account"], row["once_key"], for_owner=True):
        return
    else:
        free_unused_key(tx, row["account"], row["once_key"])
        action_id = insert_row(tx, actions, row | dict.fromkeys(("parent_id", "session_id", "trace_id")))
    duplicates.index(tx, action_id, row["arguments"])


def _keep_quiet(tx: Tx, catalogue: Catalogue, now: float) -> None:
    """Waits out the cooldowns that may have been forgotten, and with money the daily limits too."""
    tools = {integration.name: integration.tools for integration in catalogue.integrations}
    for account in tx.execute(select(accounts.c.id, accounts.c.service)).all():
        for tool in (tool for tool in tools.get(account.service, ()) if tool.uses_outbox):
            quota, until = Quota(tx, account.id, tool.limit), now + (DAY if tool.effect is Effect.SPEND else HOUR)
            if quota.next_slot(now)[0] < until:
                quota.hold(until, "the quiet time after a restore")


def take_precautions(tx: Tx, now: float) -> int:
    """Returns how many drafts were put in doubt."""
    catalogue = Catalogue.installed()
    # A payment in flight is left to its look-up, which is final and keeps the books right.
    payments = [name for name, tool in catalogue.tools.items() if tool.effect is Effect.SPEND]
    unsettled = actions.c.state.in_(IN_FLIGHT) & actions.c.tool.not_in(payments)
    doubted = find_actions(tx, actions.c.state.in_(QUEUED) | unsettled, oldest_first=True)
    for action in doubted:
        reason = f"{_DOUBT}. If it is not there, `greenroom review resend {action.id}` sends it."
        change = {"state": State.UNKNOWN, "reason": reason, "updated_at": now, "auto_at": None, "challenge": None}
        tx.execute(update(actions).where(actions.c.id == action.id), change)
        activity.log(tx, now, action.character, State.UNKNOWN, reason, action.id)
    # Replies stay open, so that the journal will say why each goes unanswered.
    stale = (observations.c.status != Status.SETTLED, observations.c.kind != Kind.REPLY)
    tx.execute(update(observations).where(*stale), {"status": Status.SETTLED, "body": None})
    save_value(tx, *RESTORED_AT, now)
    _keep_quiet(tx, catalogue, now)
    # An account may have been suspended since, and one more write would renew that.
    tx.execute(update(characters), {"paused": True})
    for character_id in tx.scalars(select(characters.c.id)).all():
        activity.log(tx, now, character_id, activity.NOTICE, "restored from a backup, and paused")
    return len(doubted)
