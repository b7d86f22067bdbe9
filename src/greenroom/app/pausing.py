"""Pauses and resumes characters, and lifts the freezes of their accounts."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import select, update

from greenroom.app.opening import CastFiles
from greenroom.core.deciding import decider
from greenroom.loop.runtime import Runtime
from greenroom.loop.sessions import reschedule
from greenroom.outbox.accounts import change_account, get_account
from greenroom.outbox.approval import NotPossibleNow
from greenroom.outbox.identities import ANOTHER_ACCOUNT, accept
from greenroom.store.database import Tx, upsert
from greenroom.store.leases import deliver_unit, think_unit, wake
from greenroom.store.tables.loop import characters, units


def concerned(tx: Tx, cast_files: CastFiles, ids: Sequence[str]) -> list[str]:
    """The characters that the ids name, or all. A file that does not load may have a good version running."""
    ever_loaded = tx.scalars(select(characters.c.id)).all() if cast_files.problems and not ids else []
    return [*dict.fromkeys([*cast_files.only(ids).ids, *ever_loaded])]


def pause(tx: Tx, runtime: Runtime, ids: Iterable[str]) -> None:
    """Pauses characters: no write is claimed after this commits. An open challenge is still answered."""
    for character_id in ids:
        upsert(tx, characters, {"id": character_id}, {"paused": True})
        wake(tx, think_unit(character_id), runtime.clock.now())
        runtime.journal.tell(tx, character_id, f"paused by {decider()}")


def resume(tx: Tx, runtime: Runtime, ids: Iterable[str]) -> None:
    """Lifts pauses. A frozen account stays frozen."""
    now = runtime.clock.now()
    for character_id in ids:
        reschedule(tx, character_id, paused=False, rest_until=0)
        wake(tx, think_unit(character_id), now)
        runtime.journal.tell(tx, character_id, "resumed by the owner")
        for account in _accounts_of(runtime, [character_id]):
            wake(tx, deliver_unit(account), now)


def _accounts_of(runtime: Runtime, ids: Iterable[str]) -> list[str]:
    return [channel.account for each in ids if each in runtime.cast for channel in runtime.cast[each].channels.values()]


def freezes(tx: Tx, runtime: Runtime, ids: Iterable[str]) -> dict[str, str]:
    """The characters' frozen accounts, each with the cause."""
    return {account: cause for account in _accounts_of(runtime, ids) if (cause := get_account(tx, account).frozen)}


def unfreeze(tx: Tx, runtime: Runtime, shown: Mapping[str, str]) -> None:
    """Lifts the freezes whose causes the owner was shown. A paused character stays paused."""
    now = runtime.clock.now()
    for account, cause in shown.items():
        if get_account(tx, account).frozen != cause:
            raise NotPossibleNow(f"the freeze of {account} has changed since it was shown. Look at it again.")
        trouble = get_account(tx, account).trouble
        tx.execute(update(units).where(units.c.problem == (trouble and trouble.why)).values(problem=None))
        users = [actor.id for actor in runtime.cast.values() if actor.uses(account)]
        if cause.startswith(ANOTHER_ACCOUNT):
            accept(tx, users, account)
        change_account(tx, account, frozen=None, strikes=0, problem=None, check_at=0)
        wake(tx, deliver_unit(account), now)
        for character_id in users:
            reschedule(tx, character_id, rest_until=0)
            wake(tx, think_unit(character_id), now)
            runtime.journal.tell(tx, character_id, f"the owner lifted the freeze of {account}")
