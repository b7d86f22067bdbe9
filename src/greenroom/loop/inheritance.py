"""The drafts that a process finds when it starts. Another copy of the home may have sent them."""

from functools import partial
from pathlib import Path

from sqlalchemy import select

from greenroom.character.actor import Actor, Channel
from greenroom.core.action import QUEUED, Action, Change, Receipt, State
from greenroom.core.errors import AccountProblem, ServiceError
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.feature import Engine
from greenroom.loop.precautions import doubt, start_cooldowns, take_precautions, unsettled
from greenroom.outbox.accounts import get_account
from greenroom.outbox.bugs import guarded
from greenroom.outbox.outcomes import Outcomes
from greenroom.store.actions import actions_in, get_action
from greenroom.store.database import Tx
from greenroom.store.leases import Lease, Wake, deliver_unit, wake
from greenroom.store.tables.outbox import actions, activity
from greenroom.store.tally import Tally, count_write

_ALARM = (
    "this home is a copy, or has lost its latest changes: {evidence}. It is paused, and its queued drafts are "
    "`unknown`. Make sure that no other copy runs, then `greenroom resume`."
)
_MOVED = (
    "this home was copied from elsewhere. In case the original ran on, its queued votes and mails are left to you, "
    "and nothing written before now is answered."
)


class Inheritance:
    """Holds inherited drafts back until their service has been asked, and notices a database from the past."""

    def __init__(self, engine: Engine, catalogue: Catalogue, data: Path) -> None:
        self._engine = engine
        self._catalogue = catalogue
        self._data = data
        self._tally: Tally | None = None
        self._unasked: dict[str, set[int]] = {}
        """By account: those that the service has yet to be asked about."""
        self._retries: dict[int, Wake] = {}

    def list_queue(self, tx: Tx) -> None:
        queued = select(actions.c.account, actions.c.id).where(actions.c.state.in_(QUEUED))
        # One that the owner has resent is looked for by its own sending.
        for account, action_id in tx.execute(
            queued.where((actions.c.attempts == 0) | actions.c.remote_id.is_not(None))
        ):
            self._unasked.setdefault(account, set()).add(action_id)

    def check_tally(self) -> str | None:
        """Takes precautions if the database has gone backwards, and returns the alarm. From here on, it keeps tally."""
        engine = self._engine
        now, catalogue, alarm = engine.clock.now(), self._catalogue, None
        with engine.database.writing() as tx:
            tally = self._tally = Tally.of(tx, self._data)
            if missed := tally.missed(tx):
                alarm = self._raise_alarm(tx, f"writes were made that it knows nothing of ({missed})")
            elif tally.has_come_from_elsewhere(tx):
                untraceable = [name for name, tool in catalogue.tools.items() if not (tool.text and tool.traceable)]
                doubted = [action for action in unsettled(tx, catalogue) if action.tool in untraceable]
                doubt(tx, catalogue, doubted, now)
                self._ask_about(tx, [action for action in doubted if action.content])
                start_cooldowns(tx, catalogue, now)
                for name in engine.cast:
                    engine.journal.tell(tx, name, _MOVED)
            tally.catch_up(tx)
        return alarm

    def hear(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if change is State.SENDING:
            count_write(tx, action.account or "")

    async def keep_tally(self, account: str) -> None:
        """Between a claim and its write."""
        if self._tally:
            await self._engine.database.glance(partial(self._tally.keep, account=account))

    def _raise_alarm(self, tx: Tx, evidence: str) -> str:
        now, alarm = self._engine.clock.now(), _ALARM.format(evidence=evidence)
        self._ask_about(tx, take_precautions(tx, self._catalogue, now, alarm))
        return alarm

    def _ask_about(self, tx: Tx, doubted: list[Action]) -> None:
        for action in doubted:
            self._unasked.setdefault(action.account or "", set()).add(action.id)
            wake(tx, deliver_unit(action.account or ""), self._engine.clock.now())

    def forget_waits(self) -> None:
        self._retries.clear()

    def hold(self, actor: Actor, action: Action) -> Wake | None:
        channel, unasked = actor.channel_for[action.tool], self._unasked.get(action.account or "", ())
        if not channel.external or action.id not in unasked:
            return None
        now = self._engine.clock.now()
        return self._retries.get(action.id) or Wake(now + 0.2, "asking what the account has sent", busy=True)

    def _to_ask(self, tx: Tx, account_id: str) -> list[Action]:
        unasked = self._unasked[account_id]
        if actions_in(tx, account_id, (State.VERIFYING,)):  # a challenge cannot wait
            return []
        found = [get_action(tx, action_id) for action_id in sorted(unasked)]
        unasked -= {action.id for action in found if action.state not in (*QUEUED, State.UNKNOWN)}
        # A draft that waits for the owner, or for its time, costs no request until then.
        return [
            action
            for action in found
            if action.id in unasked and (action.state is not State.WAITING or action.auto_at is not None)
            if (action.send_at or 0) <= self._engine.clock.now() or action.state is State.UNKNOWN
        ]

    async def ask(self, channel: Channel, lease: Lease) -> None:
        """Looks for each that is about to be sent. One that is there already shows that the rest may be too."""
        engine = self._engine
        if not channel.external or not (unasked := self._unasked.get(channel.account)):
            return
        due = await engine.database.glance(partial(self._to_ask, account_id=channel.account))
        account = await engine.database.glance(partial(get_account, account_id=channel.account))
        if not due or (await engine.monitor.checked(channel, account)).trouble:
            return
        pending: Wake | None = None
        # What has no text cannot be looked up, so it waits for the answers about the rest.
        for action in sorted(due, key=lambda action: not action.content):
            retry = self._retries.pop(action.id, None)
            if retry and retry.at <= engine.clock.now():
                retry = None
            if not retry:
                retry = pending if pending and not action.content else await self._look_up(channel, lease, action)
            if retry:
                pending = self._retries[action.id] = retry
            else:
                unasked.discard(action.id)

    async def _look_up(self, channel: Channel, lease: Lease, action: Action) -> Wake | None:
        """Returns when to try again, if the service cannot be asked."""
        engine = self._engine
        own = engine.journal.channel_of(action) or channel
        if all(tool.name != action.tool for tool in own.connection.tools):
            return None
        try:
            receipt = await guarded(own.connection.look_up(action))
        except ServiceError as error:
            if isinstance(error, AccountProblem):
                await lease.write(engine.monitor.note_failure, channel.account, error)
            why = f"{channel.account} cannot be asked what it has sent, so earlier drafts wait: {error}"
            return Wake(engine.clock.now() + max(error.retry_after, 1), why, why, busy=True)
        if receipt and (receipt.remote_id or not receipt.unfinished):
            await lease.write(self._found, action, receipt)
        return None

    def _found(self, tx: Tx, action: Action, receipt: Receipt) -> None:
        engine, action = self._engine, get_action(tx, action.id)
        if action.state not in (*QUEUED, State.UNKNOWN):
            return
        doubted = select(activity.c.id).where(activity.c.action_id == action.id, activity.c.kind == State.UNKNOWN)
        # Without an id, it says only that the matter is settled, which the owner may have done by hand.
        if (receipt.remote_id or receipt.url) and not tx.scalar(doubted):
            self._raise_alarm(tx, f"draft {action.id} is on {action.account} already")
        # The rest of a thread stays with the owner.
        if (action := get_action(tx, action.id)).state is State.UNKNOWN and receipt.unfinished:
            engine.journal.amend(tx, action, progress=dict(receipt.progress or {}), remote_id=receipt.remote_id)
            return
        found = receipt.but(existed=False, challenge=None, note=receipt.note or "it had been sent already")
        Outcomes(engine.journal, engine.monitor).receipt(tx, action, found)
