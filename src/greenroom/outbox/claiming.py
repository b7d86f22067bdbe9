"""Chooses an account's next write. It all happens in one transaction, so a claim is a compare-and-set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sqlalchemy import bindparam, select

from greenroom.character.actor import Actor
from greenroom.core.action import HELD, QUEUED, Action, Clearance, State
from greenroom.core.clock import MINUTE, NEVER
from greenroom.core.tool import Approval, Tool
from greenroom.gate.limits import Quota
from greenroom.outbox.accounts import NO_BOOSTING, Account, get_account, has_unchecked_accounts, is_castmate
from greenroom.outbox.approval import Approvals
from greenroom.outbox.bugs import InternalError, bugs_as_errors
from greenroom.outbox.quiet import note_release, outlast_quiet, quiet_wait
from greenroom.store.actions import actions_in
from greenroom.store.database import Tx
from greenroom.store.leases import Wake
from greenroom.store.tables.loop import characters

_INTRODUCTIONS = 30.0
_IS_PAUSED = select(characters.c.paused).where(characters.c.id == bindparam("character"))


def _own_wait(action: Action, now: float) -> Wake | None:
    if action.send_at and action.send_at > now:
        return Wake(action.send_at, f"action {action.id} is scheduled for later")
    if action.editing_until and action.editing_until > now:
        return Wake(action.editing_until, f"the editor of action {action.id} to be closed")
    return Wake(action.retry_at, action.reason, busy=True) if action.retry_at and action.retry_at > now else None


def _aims_at_castmate(tx: Tx, service: str, tool: Tool, action: Action) -> bool:
    targets = {**action.arguments, **action.refs}
    return any(is_castmate(tx, service, name) for name in (action.subject.author, *(targets[n] for n in tool.chosen)))


class Holds(Protocol):
    def hold(self, tx: Tx, actor: Actor, action: Action) -> Wake | None:
        """What keeps an approved action back, beside its account's limits."""


@dataclass(frozen=True)
class Claims:
    approvals: Approvals
    holds: Holds

    def _sort_queue(self, tx: Tx, account_id: str, now: float) -> tuple[list[Action], list[Wake]]:
        """Expires and approves what is due. Returns the approved actions, and what the others wait for."""
        journal = self.approvals.journal
        queued = self._queue(tx, account_id, now)
        authors = {action.character for action in queued}
        paused = {author for author in authors if tx.scalar(_IS_PAUSED, {"character": author})}
        waits = [Wake(NEVER)]
        approved = []
        for action in queued:
            if action.expiry <= now:
                waited = "nobody reviewed it" if action.state is State.WAITING else "it could not be sent"
                journal.move(tx, action, State.EXPIRED, f"{waited} in time")
                continue
            waits.append(Wake(action.expiry))
            if action.decision:
                waits.append(Wake(action.decision.due_at, "the owner can still undo a decision", busy=True))
                continue
            if action.character in paused and not action.deletes:  # an owner pauses first, and then cleans up
                continue
            if action.character not in journal.cast:
                waits.append(Wake(now + MINUTE))  # another process may be running that character
            elif self._has_lapsed(action):
                reason = f"{HELD}`approval` was changed after it was written"
                journal.move(tx, action, State.WAITING, reason, auto_at=None, clearance=Clearance.HELD)
            elif action.state is State.APPROVED:
                approved.append(action)
            elif action.auto_at is not None and action.tool in journal.cast[action.character].tools:
                if action.auto_at <= now:
                    approved.append(self.approvals.end_countdown(tx, action))
                else:
                    waits.append(Wake(action.auto_at, "the approval window", busy=True))
        return approved, waits

    def claim_next(self, tx: Tx, account_id: str) -> Action | Wake:
        """An action that is now `sending`, or else when to look again."""
        now = self.approvals.journal.clock.now()
        approved, waits = self._sort_queue(tx, account_id, now)
        approved.sort(key=lambda action: (action.setbacks, action.send_at or NEVER))
        upcoming = [action for action in approved if (action.send_at or 0) > now]
        for outcome in (self._claim(tx, action, now, upcoming) for action in approved):
            if isinstance(outcome, Action):
                return outcome
            waits.append(outcome)
        soonest = min(waits, key=lambda wait: wait.at)
        held = min((wait for wait in waits if wait.why), key=lambda wait: wait.at, default=soonest)
        return Wake(soonest.at, held.why, held.problem, held.busy)

    def _queue(self, tx: Tx, account_id: str, now: float) -> list[Action]:
        """An account's queued actions, once the decisions that can no longer be undone are carried out."""
        queued = actions_in(tx, account_id, QUEUED)
        due = {each.id: each.decision for each in queued if each.decision and each.decision.due_at <= now}
        for action_id, decision in due.items():
            self.approvals.settle(tx, action_id, decision)
        return actions_in(tx, account_id, QUEUED) if due else queued

    def _has_lapsed(self, action: Action) -> bool:
        """Whether a draft is on its way without the owner, who has chosen a stricter mode since."""
        actor = self.approvals.journal.cast[action.character]
        is_on_its_way = action.auto_at is not None or (action.state is State.APPROVED and action.clearance)
        if not is_on_its_way or action.progress or not (tool := actor.tools.get(action.tool)):
            return False
        approval = actor.character.approval_for(tool)
        return approval is not Approval.AUTO and (approval, action.clearance) != (Approval.REVIEWED, Clearance.PASSED)

    def wait_of(self, tx: Tx, actor: Actor, account: Account, action: Action) -> Wake | None:
        """What an approved action waits for. This only reads, so that the owner can be shown it too."""
        now = self.approvals.journal.clock.now()
        held = account.trouble or _own_wait(action, now) or quiet_wait(tx, actor, action, now)
        if held := held or self.holds.hold(tx, actor, action):
            return held
        opens_at, cause = account.quota(tx, actor.channel_for[action.tool], actor.tools[action.tool]).next_slot(now)
        return Wake(opens_at, cause, busy=True) if opens_at > now else None

    def _makes_way(self, action: Action, quota: Quota, upcoming: Sequence[Action], now: float) -> Wake | None:
        """Holds a write whose cooldown would make a scheduled one late."""
        for each in () if action.send_at or action.progress else upcoming:
            tool, at = self.approvals.journal.cast[each.character].tools.get(each.tool), each.send_at or NEVER
            if tool and tool.limit == quota.name and at < now + quota.limit.gap:
                return Wake(at, f"action {each.id} is scheduled, and goes first")
        return None

    def _claim(self, tx: Tx, action: Action, now: float, upcoming: Sequence[Action]) -> Action | Wake:
        journal = self.approvals.journal
        actor, account = journal.cast[action.character], get_account(tx, action.account or "")
        channel = actor.channel_for.get(action.tool)
        if channel and channel.account != account.id:
            return Wake(NEVER, f"{actor.id}'s key is no longer for {account.id}")
        if not channel:
            journal.move(tx, action, State.BLOCKED, f"{actor.id} no longer has {action.tool} on {account.id}")
            return Wake(NEVER)
        outlast_quiet(tx, journal, actor, action)
        if held := self.wait_of(tx, actor, account, action):
            return held
        quota = account.quota(tx, channel, tool := actor.tools[action.tool])
        if held := self._makes_way(action, quota, upcoming, now):
            return held
        try:
            with bugs_as_errors():
                objection = self.approvals.gate.objection(tx, actor, action)
        except InternalError as error:
            journal.move(tx, action, State.FAILED, f"it could not be checked: {error}")
            return Wake(NEVER)
        if tool.boosts:
            # On a home's first run, a castmate's name may not have been known when this was drafted.
            # Names are read last, since a check may end between the two reads.
            if now < (known_by := action.created_at + _INTRODUCTIONS) and has_unchecked_accounts(tx, channel.name):
                return Wake(known_by, "the cast's accounts are still being checked", busy=True)
            objection = NO_BOOSTING if _aims_at_castmate(tx, channel.name, tool, action) else objection
        if objection:
            journal.move(tx, action, State.BLOCKED, objection)
            return Wake(NEVER)
        # Reserved at the deadline: if this process dies, that is the latest that the write can arrive.
        deadline = now + channel.connection.send_seconds
        quota.reserve(deadline)
        note_release(tx, actor, action, now)
        return journal.move(tx, action, State.SENDING, sent_at=now, deadline=deadline, attempts=action.attempts + 1)
