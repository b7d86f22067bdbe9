"""An account's past actions, at a cost that depends on what is asked for and not on the account's age."""

import heapq
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Row, Select, bindparam

from greenroom.core.action import Action, State
from greenroom.core.text import printable
from greenroom.store.actions import WHOLE_ACTIONS, to_action
from greenroom.store.database import Tx, one_of, unindexed
from greenroom.store.tables.outbox import actions


def author_key(author: str) -> str:
    """A stranger's name may be longer than PostgreSQL can index."""
    return printable(author)[:200]


@dataclass(frozen=True)
class Sought:
    account: str
    tools: tuple[str, ...] = ()
    states: tuple[State, ...] = ()
    thread: str | None = None
    author: str | None = None
    since: float = 0.0


@cache
def _query(walked: str, tried: tuple[str, ...], states: tuple[State, ...]) -> Select[Any]:
    """One column's index gives the rows in order, and the other conditions are only tried on them."""
    account = unindexed(actions.c.account) if walked == "thread" else actions.c.account
    conditions = [account == bindparam("account"), actions.c[walked] == bindparam(walked)]
    conditions += [unindexed(actions.c[name]) == bindparam(name) for name in tried]
    conditions += [one_of(unindexed(actions.c.state), states)] if states else []
    order = (actions.c.created_at.desc(), actions.c.id.desc())
    recent = WHOLE_ACTIONS.where(*conditions, actions.c.created_at >= bindparam("since"))
    return recent.order_by(*order).limit(bindparam("most"))


def account_history(tx: Tx, sought: Sought, limit: int) -> list[Action]:
    """Newest first."""
    rows: list[Row[Any]] = []
    for tool in dict.fromkeys(sought.tools) or (None,):
        values = {"thread": sought.thread or None, "author": sought.author and author_key(sought.author), "tool": tool}
        walked, *tried = [name for name, value in values.items() if value is not None] or ["account"]
        bounds = {"account": sought.account, "since": sought.since, "most": limit}
        rows += tx.execute(_query(walked, tuple(tried), sought.states), values | bounds).all()
    latest = heapq.nlargest(limit, rows, key=lambda row: (row.created_at, row.id))
    # By id in the end, which holds even if the clock was once set back.
    return sorted(map(to_action, latest), key=lambda action: -action.id)
