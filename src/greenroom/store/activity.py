"""The append-only feed of what happened. Terminals, the page and notifications all follow it."""

from dataclasses import dataclass

from sqlalchemy import bindparam, func, select

from greenroom.store.database import Database, Tx, add_rows
from greenroom.store.tables.outbox import activity

PROBLEM = "problem"
NOTICE = "notice"
_AFTER = select(activity).where(activity.c.id > bindparam("after")).order_by(activity.c.id).limit(bindparam("most"))
_SINCE = select(func.max(activity.c.id), func.count()).where(activity.c.id > bindparam("after"))


@dataclass(frozen=True)
class Entry:
    id: int
    at: float
    character: str
    kind: str
    """An action's new state, `problem` or `notice`."""
    action_id: int | None
    message: str


def log(tx: Tx, at: float, character: str, kind: str, message: str, action_id: int | None = None) -> None:
    row = {"at": at, "character": character, "kind": kind, "message": message, "action_id": action_id}
    add_rows(tx, activity, row)


def newest_id(tx: Tx) -> int:
    return tx.scalar(select(func.max(activity.c.id))) or 0


async def settled_id(database: Database, after: int) -> int:
    """The id up to which a follower can read on, and miss nothing.

    Scoped writes commit in any order, so a gap in the ids may yet be filled by one that is under way.
    """
    newest, count = await database.read(lambda tx: tx.execute(_SINCE, {"after": after}).one())
    if count and newest > after + count:
        await database.outwait_writes()
    return newest or after


def count_after(tx: Tx, entry_id: int) -> int:
    return int(tx.execute(_SINCE, {"after": entry_id}).one()[1])


def entries_after(tx: Tx, entry_id: int, limit: int = 500) -> list[Entry]:
    return [Entry(*row) for row in tx.execute(_AFTER, {"after": entry_id, "most": limit})]
