"""Whose account each character was approved for. A key that names another must wait for the owner."""

from collections.abc import Iterable

from sqlalchemy import bindparam, select

from greenroom.core.action import QUEUED, State
from greenroom.core.integration import Standing
from greenroom.core.observation import Record
from greenroom.outbox.journal import Journal, already_done, free_unused_key
from greenroom.store.actions import get_action
from greenroom.store.database import Tx, one_of, unindexed
from greenroom.store.leases import deliver_unit, wake
from greenroom.store.tables.loop import saved_values
from greenroom.store.tables.outbox import accounts, actions
from greenroom.store.values import load_value, save_value

ANOTHER_ACCOUNT = "a key names another account"
"""How the cause of such a freeze begins."""
_PREFIX = "binding/"
_LEFT_BEHIND = (
    select(actions.c.id, actions.c.once_key)
    .join(accounts, accounts.c.id == actions.c.account)
    .where(unindexed(actions.c.character) == bindparam("character"), one_of(actions.c.state, QUEUED))
    .where(unindexed(accounts.c.service) == bindparam("service"), accounts.c.id != bindparam("account"))
)


class Identity(Record):
    remote_id: str = ""
    handle: str = ""
    fingerprint: str

    @classmethod
    def of(cls, standing: Standing, fingerprint: str) -> "Identity":
        return cls(remote_id=standing.remote_id, handle=standing.handle, fingerprint=fingerprint)

    def is_same(self, other: "Identity") -> bool:
        """By the surest name that both have."""
        for mine, theirs in ((self.remote_id, other.remote_id), (self.handle.casefold(), other.handle.casefold())):
            if mine and theirs:
                return mine == theirs
        return self.fingerprint == other.fingerprint

    def __str__(self) -> str:
        return self.handle or self.remote_id or f"the one with the fingerprint {self.fingerprint[:6]}"


class Binding(Record):
    """One character's account on one service."""

    account: str
    fingerprint: str
    approved: Identity | None = None
    """None until a key has first been checked."""
    claimant: Identity | None = None
    """Whom the key names instead."""

    @property
    def is_confirmed(self) -> bool:
        return self.approved is not None and self.approved.fingerprint == self.fingerprint

    @classmethod
    def load(cls, tx: Tx, character_id: str, service: str) -> "Binding":
        return cls.model_validate(load_value(tx, character_id, _PREFIX + service))

    def save(self, tx: Tx, character_id: str, service: str) -> None:
        save_value(tx, character_id, _PREFIX + service, self.model_dump())


def bindings(tx: Tx, service: str) -> dict[str, Binding]:
    """By character. Where none is stored, the account that bears a character's name tells."""
    found = {}
    for row in tx.execute(select(accounts).where(accounts.c.service == service, accounts.c.standing.is_not(None))):
        approved = Identity.of(Standing.model_validate(row.standing), row.fingerprint)
        found[row.id.partition(":")[2]] = Binding(account=row.id, fingerprint="", approved=approved)
    stored = select(saved_values.c.owner, saved_values.c.value).where(saved_values.c.key == _PREFIX + service)
    return found | {owner: Binding.model_validate(value) for owner, value in tx.execute(stored)}


def confirm(tx: Tx, journal: Journal, character_id: str, account: str, named: Identity, *, writes: bool) -> str | None:
    """Notes whom the service says that a character's key names. Returns the cause for a freeze, if there is one."""
    service = account.partition(":")[0]
    binding = Binding.load(tx, character_id, service)
    if writes and binding.approved and not binding.approved.is_same(named):
        binding.but(claimant=named).save(tx, character_id, service)
        return (
            f"{ANOTHER_ACCOUNT}: {character_id} was approved for {binding.approved}, and its key is for {named}. "
            f"Put the old key back and restart, or lift this freeze to let it act, and send its drafts, as {named}"
        )
    if (confirmed := binding.but(approved=named, claimant=None)) != binding:
        confirmed.save(tx, character_id, service)
    for row in tx.execute(_LEFT_BEHIND, {"character": character_id, "service": service, "account": account}).all():
        if already_done(tx, account, row.once_key, for_owner=True):
            journal.move(tx, get_action(tx, row.id), State.BLOCKED, f"{named} has done this already")
        else:
            free_unused_key(tx, account, row.once_key)
            journal.amend(tx, get_action(tx, row.id), account=account)
            wake(tx, deliver_unit(account), journal.clock.now())
    return None


def accept(tx: Tx, character_ids: Iterable[str], account: str) -> None:
    """The owner's word that the account which the key names is the one meant."""
    service = account.partition(":")[0]
    for character_id in character_ids:
        if (binding := Binding.load(tx, character_id, service)).claimant:
            binding.but(approved=binding.claimant, claimant=None).save(tx, character_id, service)
