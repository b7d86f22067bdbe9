"""`deliver(account)`: one write at a time, and an unsettled one before any other."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from greenroom.character.actor import Channel
from greenroom.core.action import IN_FLIGHT, Action, State
from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.errors import (
    AccountProblem,
    NeverArrived,
    NotSent,
    RateLimited,
    Refused,
    ServiceError,
    Suspended,
    Uncertain,
    Withheld,
)
from greenroom.core.tool import Effect
from greenroom.outbox.accounts import get_account
from greenroom.outbox.bugs import InternalError, guarded
from greenroom.outbox.claiming import Claims
from greenroom.outbox.outcomes import Outcomes
from greenroom.store.actions import actions_in, get_action, unknown_to_look_for
from greenroom.store.database import Tx
from greenroom.store.leases import Lease, Wake

_VERIFY_RETRY = 3.0
_LOOK_UP_RETRY = 15.0
_PATIENCE = HOUR
_LAST_TRY = 5.0


class TallyKeeper(Protocol):
    async def keep_tally(self, account: str) -> None:
        """Notes outside the database that a write is about to be made."""


@dataclass(frozen=True)
class Delivery:
    claims: Claims
    outcomes: Outcomes
    channel: Channel
    lease: Lease
    tally: TallyKeeper

    def _now(self) -> float:
        return self.outcomes.journal.clock.now()

    def _channel_of(self, action: Action) -> Channel | None:
        if channel := self.outcomes.journal.channel_of(action):
            return channel
        # Its character was renamed, or runs elsewhere. The write and its challenge are the account's all the same.
        publishes = any(
            tool.name == action.tool and tool.effect is Effect.PUBLISH for tool in self.channel.connection.tools
        )
        return self.channel if publishes else None

    async def run(self) -> Wake:
        unsettled, account = await self.lease.database.glance(
            lambda tx: (actions_in(tx, self.channel.account, IN_FLIGHT), get_account(tx, self.channel.account))
        )
        for action in unsettled:
            if channel := self._channel_of(action):
                settle = self._verify if action.state is State.VERIFYING else self._reconcile
                return await settle(channel, action)
        await self.outcomes.monitor.checked(self.channel, account)
        claimed = await self.lease.write(self.claims.claim_next, account.id)
        if isinstance(claimed, Wake):
            return await self._look_again(claimed)
        await self.tally.keep_tally(account.id)
        return await self._send(self._channel_of(claimed) or self.channel, claimed)

    async def _look_again(self, otherwise: Wake) -> Wake:
        """An unknown write may land, or be listed, long after it was sent. Nothing waits for that."""
        action = await self.lease.database.glance(lambda tx: unknown_to_look_for(tx, self.channel.account, self._now()))
        if not action:
            return otherwise
        receipt = None
        with suppress(ServiceError):
            receipt = (
                await guarded(channel.connection.look_up(action)) if (channel := self._channel_of(action)) else None
            )

        def record(tx: Tx) -> None:
            if get_action(tx, action.id).state is not State.UNKNOWN:
                return  # the owner has resent it meanwhile
            if receipt:
                self.outcomes.receipt(tx, action, receipt)
            else:
                self.outcomes.journal.amend(tx, action, deadline=self.outcomes.next_look(action))

        await self.lease.write(record)
        return self._go_on()

    def _go_on(self) -> Wake:
        return Wake(self._now(), "sending", busy=True)

    async def _send(self, channel: Channel, action: Action) -> Wake:
        journal, deadline = self.outcomes.journal, action.deadline or 0

        async def save(progress: Mapping[str, Any]) -> None:
            await self.lease.write(journal.amend, action, progress=dict(progress))

        try:
            if self._now() >= deadline:
                raise NotSent("this process stalled past the deadline for sending", retry_after=0)
            async with asyncio.timeout(deadline - self._now()):
                receipt = await guarded(channel.connection.send(action, save))
        except NotSent as error:
            await self.lease.write(self.outcomes.not_sent, action, error)
            return self._go_on()
        except Withheld as error:
            await self.lease.write(self.outcomes.withheld, action, str(error))
            return self._go_on()
        except (Uncertain, TimeoutError) as error:
            cause = journal.clean(str(error) or "the service did not answer in time")
            await self.lease.write(journal.amend, action, reason=cause)
            return Wake(deadline, f"{cause}; action {action.id} will be looked up", busy=True)
        except Refused as error:
            await self.lease.write(self.outcomes.arrived, action, error)
            return self._go_on()
        recorded = await self.lease.write(self.outcomes.arrived, action, receipt)
        return await self._verify(channel, recorded) if recorded.state is State.VERIFYING else self._go_on()

    async def _verify(self, channel: Channel, action: Action) -> Wake:
        challenge = action.challenge
        assert challenge is not None
        if self._now() < (action.deadline or 0):  # a new draft has woken the account early
            return Wake(action.deadline or 0, action.reason, busy=True)
        try:
            if challenge.answer is None:
                # Committed before it is posted: there is one attempt, so a restart must repeat the same answer.
                challenge = challenge.but(answer=await guarded(channel.connection.solve(challenge)))
                await self.lease.write(self.outcomes.journal.amend, action, challenge=challenge.model_dump())
            receipt = await guarded(channel.connection.verify(action, challenge))
        except ServiceError as error:
            if isinstance(error, Suspended | Refused):
                await self.lease.write(self.outcomes.challenge_lost, action, error)
                return self._go_on()
            if self._now() > challenge.expires_at + 10 * MINUTE:
                return await self._reconcile(channel, action)  # an earlier answer may have arrived
            wait = _VERIFY_RETRY
            if isinstance(error, RateLimited):
                # A wait that outlasts the challenge is a sure strike, so there is one try just before the end.
                left = challenge.expires_at - _LAST_TRY - self._now()
                wait = min(error.retry_after, left if left > 1 else 10 * MINUTE)
            journal, again_at = self.outcomes.journal, self._now() + wait
            why = journal.clean(f"answering the challenge of action {action.id}: {error}")
            await self.lease.write(journal.amend, action, deadline=again_at, reason=why)
            return Wake(again_at, why, busy=True)
        await self.lease.write(self.outcomes.receipt, action, receipt)
        return self._go_on()

    async def _reconcile(self, channel: Channel, action: Action) -> Wake:
        deadline, cause = action.deadline or 0, action.reason or "the process stopped while sending"
        if self._now() < deadline:
            return Wake(deadline, f"{cause}; action {action.id} will be looked up", busy=True)
        if action.deletes:
            await self.lease.write(self.outcomes.repeat, action, cause)
            return self._go_on()
        try:
            receipt = await guarded(channel.connection.look_up(action))
        except Refused as error:
            await self.lease.write(self.outcomes.journal.move, action, State.FAILED, str(error))
            return self._go_on()
        except NeverArrived as error:
            await self.lease.write(self.outcomes.not_sent, action, NotSent(f"{cause}, and {error}", error.retry_after))
            return self._go_on()
        except ServiceError as error:
            if isinstance(error, AccountProblem):
                await self.lease.write(self.outcomes.monitor.note_failure, self.channel.account, error)
            is_patient = channel.connection.is_conclusive or self._now() < deadline + _PATIENCE
            if is_patient and not isinstance(error, InternalError):
                wait = error.retry_after if isinstance(error, RateLimited | AccountProblem) else _LOOK_UP_RETRY
                return Wake(self._now() + wait, f"looking up action {action.id}: {error}", busy=True)
            receipt = None
        if receipt:
            await self.lease.write(self.outcomes.receipt, action, receipt)
        else:
            await self.lease.write(self.outcomes.unknown, action, f"{cause}, and no trace of it was found")
        return self._go_on()
