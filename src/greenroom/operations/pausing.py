"""Stops and restarts characters."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select

from greenroom.loop.runtime import Runtime
from greenroom.loop.sessions import reschedule
from greenroom.operations.opening import Roll
from greenroom.outbox.accounts import change_account, get_account
from greenroom.store.database import Tx, upsert
from greenroom.store.leases import deliver_unit, think_unit, wake
from greenroom.store.tables.loop import characters


def concerned(tx: Tx, roll: Roll, ids: Sequence[str]) -> list[str]:
    """With no ids, everyone. A file that does not load cannot tell its id, and its last good version may be running."""
    ever_loaded = tx.scalars(select(characters.c.id)).all() if roll.problems and not ids else []
    return [*dict.fromkeys([*roll.only(ids).ids, *ever_loaded])]


def pause(tx: Tx, runtime: Runtime, ids: Iterable[str]) -> None:
    """No write is claimed after this commits. An open challenge is still answered."""
    for character_id in ids:
        upsert(tx, characters, {"id": character_id}, {"paused": True})
        wake(tx, think_unit(character_id), runtime.clock.now())
        runtime.journal.tell(tx, character_id, "paused by the owner")


def resume(tx: Tx, runtime: Runtime, ids: Iterable[str]) -> list[str]:
    """Lifts pauses and freezes. Returns the accounts that were frozen."""
    now, thawed = runtime.clock.now(), []
    for character_id in ids:
        reschedule(tx, character_id, paused=False, rest_until=0)
        wake(tx, think_unit(character_id), now)
        runtime.journal.tell(tx, character_id, "resumed by the owner")
        for link in runtime.cast[character_id].links.values() if character_id in runtime.cast else ():
            wake(tx, deliver_unit(link.account), now)
            if get_account(tx, link.account).frozen:
                change_account(tx, link.account, frozen=None, strikes=0, problem=None, check_at=0)
                thawed.append(link.account)
    for actor in runtime.cast.values():
        if any(map(actor.uses, thawed)):
            wake(tx, think_unit(actor.id), now)
    return thawed
