"""The health of accounts: whether each can be used, its strikes, and its freeze."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from sqlalchemy import bindparam, select

from greenroom.character.actor import Channel
from greenroom.core.clock import HOUR, NEVER
from greenroom.core.errors import ServiceError, Suspended
from greenroom.core.integration import Standing
from greenroom.core.tool import Tool
from greenroom.gate.limits import Quota
from greenroom.outbox.bugs import guarded
from greenroom.outbox.identities import ANOTHER_ACCOUNT, Binding, Identity, bindings, confirm
from greenroom.outbox.journal import Journal
from greenroom.store.database import Database, Tx, add_rows, change_row
from greenroom.store.leases import Wake
from greenroom.store.tables.outbox import accounts

MAX_STRIKES = 3
NO_BOOSTING = "the owner's characters do not boost each other"
CHECK_EVERY = 6 * HOUR

_ROW = select(accounts).where(accounts.c.id == bindparam("account"))
_CASTMATE = select(accounts.c.id).where(
    accounts.c.handle == bindparam("handle"), accounts.c.service == bindparam("service")
)
_STANDINGS = select(accounts.c.id, accounts.c.standing).where(accounts.c.service == bindparam("service"))
_STANDINGS_AMONG = _STANDINGS.where(accounts.c.handle.in_(bindparam("handles", expanding=True)))


@dataclass(frozen=True)
class Account:
    id: str
    standing: Standing
    check_at: float
    problem: str | None
    frozen: str | None
    strikes: int

    @property
    def trouble(self) -> Wake | None:
        """Why the account cannot be used, and when that is next looked at."""
        if self.frozen:
            why = f"{self.id} is frozen: {self.frozen.rstrip('.')}. When that is settled, run `greenroom unfreeze`."
            return Wake(NEVER, why, why)
        if self.problem:
            why = f"{self.id}: {self.problem}"
            return Wake(self.check_at, why, why)
        return None

    def quota(self, tx: Tx, channel: Channel, tool: Tool) -> Quota:
        return Quota(tx, self.id, tool.limit, channel.connection.limits(self.standing).get(tool.limit or ""))


def get_account(tx: Tx, account_id: str) -> Account:
    row = tx.execute(_ROW, {"account": account_id}).one()
    standing = Standing.model_validate(row.standing or {})
    return Account(row.id, standing, row.check_at, row.problem, row.frozen, row.strikes)


def own_account(tx: Tx, service: str, handle: str) -> str | None:
    """Which of this home's accounts has that name on a service."""
    account: str | None = tx.scalar(_CASTMATE, {"service": service, "handle": handle.casefold()})
    return account


def standings(tx: Tx, service: str, handles: Collection[str] | None = None) -> dict[str, Standing]:
    """By account: all on a service, or those that have one of the handles."""
    query = _STANDINGS if handles is None else _STANDINGS_AMONG
    rows = tx.execute(query, {"service": service, "handles": [handle.casefold() for handle in handles or ()]})
    return {row.id: Standing.model_validate(row.standing or {}) for row in rows}


def is_castmate(tx: Tx, service: str, handle: str) -> bool:
    return own_account(tx, service, handle) is not None


def has_unchecked_accounts(tx: Tx, service: str) -> bool:
    return bool(tx.scalar(select(accounts.c.id).where(accounts.c.service == service, accounts.c.check_at == 0)))


def change_account(tx: Tx, account_id: str, **columns: Any) -> None:
    change_row(tx, accounts, {"id": account_id}, columns)


def fingerprint_of(identity: str) -> str:
    return sha256(identity.encode()).hexdigest()


def assign_accounts(
    tx: Tx, service: str, identities: Mapping[str, str], former: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Maps characters to accounts. A shared key shares an account, and a rotated key keeps its history."""
    rows = tx.execute(select(accounts.c.id, accounts.c.fingerprint).where(accounts.c.service == service))
    stored = {row.id: row.fingerprint for row in rows}
    known = {fingerprint: account for account, fingerprint in stored.items()}
    wanted = {character: fingerprint_of(identity) for character, identity in identities.items()}
    in_use = set(wanted.values())
    for character, fingerprint in wanted.items():
        if fingerprint in known:
            continue
        account = (former or {}).get(character, "")
        if account not in stored or stored[account] in in_use:
            account = f"{service}:{character}"
        if stored.get(account) in in_use:
            account += f"-{fingerprint[:6]}"
        if account in stored:
            change_account(tx, account, fingerprint=fingerprint, check_at=0, problem=None)
        else:
            add_rows(tx, accounts, {"id": account, "service": service, "fingerprint": fingerprint})
        known[fingerprint] = account
    return {character: known[fingerprint] for character, fingerprint in wanted.items()}


def add_strike(tx: Tx, account_id: str) -> None:
    account = get_account(tx, account_id)
    frozen = account.frozen
    if account.strikes + 1 >= MAX_STRIKES:
        frozen = frozen or f"{MAX_STRIKES} challenges in a row were failed or lost, and more would suspend it"
    change_account(tx, account_id, strikes=account.strikes + 1, frozen=frozen)


@dataclass(frozen=True)
class AccountMonitor:
    database: Database
    journal: Journal
    _keys: dict[str, dict[str, str]] = field(default_factory=dict)
    """By account and character: the fingerprint of the key that this process holds."""
    _unconfirmed: set[str] = field(default_factory=set)

    def is_unconfirmed(self, account_id: str) -> bool:
        """Whether the service has yet to say whose key this process holds."""
        return account_id in self._unconfirmed

    def bind(self, tx: Tx, service: str, identities: Mapping[str, str]) -> dict[str, str]:
        """Maps characters to accounts, and has each key that is new to its character checked."""
        before = bindings(tx, service) if identities else {}
        # A new key takes over an account only if everyone on that account has been given it.
        wanted: dict[str, set[str | None]] = {}
        for name, binding in before.items():
            if binding.fingerprint:
                wanted.setdefault(binding.account, set()).add(identities.get(name))
        former = {name: each.account for name, each in before.items() if len(wanted.get(each.account, ())) == 1}
        assigned = assign_accounts(tx, service, identities, former)
        for name, account in assigned.items():
            fingerprint, old = fingerprint_of(identities[name]), before.get(name)
            self._keys.setdefault(account, {})[name] = fingerprint
            binding = Binding(account=account, fingerprint=fingerprint, approved=old.approved if old else None)
            if not old or (old.account, old.fingerprint) != (account, fingerprint):
                binding.save(tx, name, service)
                for each in {account, (old or binding).account}:
                    if (get_account(tx, each).frozen or "").startswith(ANOTHER_ACCOUNT):
                        change_account(tx, each, frozen=None, check_at=0)  # the check freezes it again if need be
                if not binding.is_confirmed or (old and old.account != account):
                    change_account(tx, account, check_at=0)
            if not binding.is_confirmed:
                self._unconfirmed.add(account)
        return assigned

    def _confirm(self, tx: Tx, channel: Channel, standing: Standing) -> None:
        cast, writes = self.journal.cast, any(tool.uses_outbox for tool in channel.connection.tools)
        for name, fingerprint in self._keys.get(channel.account, {}).items():
            if name in cast and cast[name].uses(channel.account):
                cause = confirm(
                    tx, self.journal, name, channel.account, Identity.of(standing, fingerprint), writes=writes
                )
                if cause and not get_account(tx, channel.account).frozen:
                    change_account(tx, channel.account, frozen=self.journal.clean(cause))

    def note_failure(self, tx: Tx, account_id: str, error: ServiceError) -> None:
        message = self.journal.clean(str(error))
        if isinstance(error, Suspended):
            change_account(tx, account_id, frozen=message)
        else:
            change_account(tx, account_id, problem=message, check_at=self.journal.clock.now() + error.retry_after)

    async def checked(self, channel: Channel, account: Account) -> Account:
        """The account, after asking the service about it if that is due."""
        now = self.journal.clock.now()
        is_due = now >= account.check_at or (self.is_unconfirmed(account.id) and not account.problem)
        if account.frozen or not is_due:
            return self._adapt(channel, account)
        outcome: Standing | ServiceError
        try:
            outcome = await guarded(channel.connection.check())
        except ServiceError as error:
            outcome = error

        def save(tx: Tx) -> Account:
            if isinstance(outcome, ServiceError):
                self.note_failure(tx, account.id, outcome)
            else:
                known = {"standing": outcome.model_dump(), "handle": outcome.handle.casefold() or None}
                change_account(tx, account.id, **known, problem=None, check_at=now + CHECK_EVERY)
                self._confirm(tx, channel, outcome)
            return get_account(tx, account.id)

        checked = await self.database.write(save, scope=[account.id, *self._keys.get(account.id, ())])
        if not checked.trouble:
            self._unconfirmed.discard(account.id)
        return self._adapt(channel, checked)

    def _adapt(self, channel: Channel, account: Account) -> Account:
        for name in self._keys.get(account.id, ()):
            if (actor := self.journal.cast.get(name)) and actor.uses(account.id):
                actor.adapt(channel.name, account.standing)
        return account
