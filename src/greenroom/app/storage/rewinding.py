"""Carries what a replaced database knows into the backup that takes its place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import RowMapping, delete, insert, select, update

from greenroom.core.action import SENT
from greenroom.core.clock import DAY
from greenroom.gate import duplicates
from greenroom.outbox.journal import already_done, free_unused_key
from greenroom.store.actions import WHOLE_ACTIONS, find_actions
from greenroom.store.database import Tx, insert_row, upsert
from greenroom.store.tables.outbox import accounts, actions, sends


@dataclass(frozen=True)
class Sequel:
    """What the database that is being replaced knows of the time after the backup."""

    writes: Sequence[RowMapping]
    sends: Sequence[RowMapping]
    accounts: Sequence[RowMapping]

    @classmethod
    def read(cls, tx: Tx, taken_at: float, now: float) -> "Sequel":
        later = WHOLE_ACTIONS.where(actions.c.state.in_(SENT), actions.c.updated_at >= taken_at)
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
