"""Records what came of a write."""

from dataclasses import dataclass
from itertools import chain

from greenroom.core.action import Action, Receipt, State
from greenroom.core.clock import DAY, MINUTE
from greenroom.core.errors import AccountProblem, NotSent, RateLimited, Refused, ServiceError, Suspended
from greenroom.core.tool import Tool
from greenroom.gate.limits import Quota
from greenroom.outbox.accounts import AccountMonitor, add_strike, change_account
from greenroom.outbox.approval import HELD_ALREADY
from greenroom.outbox.deletion import record_deletion
from greenroom.outbox.journal import Journal
from greenroom.outbox.moves import Columns
from greenroom.store import activity
from greenroom.store.actions import actions_in
from greenroom.store.database import Tx

_SOONEST_LOOK = 10.0
_LONGEST_WAIT = 15 * MINUTE


@dataclass(frozen=True)
class Outcomes:
    journal: Journal
    monitor: AccountMonitor

    def _tool(self, action: Action) -> Tool:
        """Its own character may have left the cast, and another that shares the account is settling it."""
        cast = self.journal.cast
        actors = [cast[action.character]] if action.character in cast else []
        return next(actor.tools[action.tool] for actor in chain(actors, cast.values()) if action.tool in actor.tools)

    def _quota(self, tx: Tx, action: Action) -> Quota:
        return Quota(tx, action.account or "", self._tool(action).limit)

    def arrived(self, tx: Tx, action: Action, outcome: Receipt | Refused) -> Action:
        """The service has answered the write itself."""
        self._quota(tx, action).settle(action.deadline or 0, self.journal.clock.now())
        if isinstance(outcome, Refused):
            return self.journal.move(tx, action, State.FAILED, str(outcome))
        return self.receipt(tx, action, outcome)

    def receipt(self, tx: Tx, action: Action, receipt: Receipt) -> Action:
        if action.deletes and not receipt.unfinished:
            return record_deletion(tx, self.journal, action)
        account = action.account or ""
        # The first part of a thread is what the action stands for.
        found: Columns = {"remote_id": action.remote_id or receipt.remote_id, "url": action.url or receipt.url}
        found["challenge"] = receipt.challenge.model_dump() if receipt.challenge else None
        if receipt.progress is not None:
            found["progress"] = dict(receipt.progress)
        move = self.journal.move
        if receipt.challenge:
            found["deadline"] = None
            return move(tx, action, State.VERIFYING, **found)
        if receipt.existed and action.attempts == 1:
            return move(tx, action, State.FAILED, HELD_ALREADY, **found)
        if not receipt.live:
            if not receipt.existed and action.state is not State.UNKNOWN:  # that has had its strike
                add_strike(tx, account)
            return move(tx, action, State.UNVERIFIED, receipt.note, **found)
        # An account that is set no challenges must lose its strikes too, or three outages in a year would freeze it.
        if action.state is State.VERIFYING or (self._tool(action).challenged and not receipt.existed):
            change_account(tx, account, strikes=0)
        if receipt.removed:
            return move(tx, action, State.FAILED, receipt.note, **found)
        state = State.APPROVED if receipt.unfinished else State.PUBLISHED
        return move(tx, action, state, receipt.note, **found)

    def not_sent(self, tx: Tx, action: Action, error: NotSent) -> Action:
        quota = self._quota(tx, action)
        quota.refund(action.deadline or 0)
        if isinstance(error, AccountProblem):
            self.monitor.note_failure(tx, action.account or "", error)
        else:
            quota.hold(self.journal.clock.now() + error.retry_after, self.journal.clean(str(error)))
        is_its_own = error.retry_after and not isinstance(error, AccountProblem | RateLimited)
        columns = self._setback(tx, action, error) if is_its_own else Columns()
        columns["attempts"] = action.attempts - 1
        return self.journal.move(tx, action, State.APPROVED, f"not sent yet: {error}", **columns)

    def repeat(self, tx: Tx, action: Action, cause: str) -> Action:
        """Queues a write again whose outcome is unknown, and which does no harm twice."""
        columns = self._setback(tx, action, NotSent(cause))
        return self.journal.move(tx, action, State.APPROVED, f"not confirmed yet: {cause}", **columns)

    def _setback(self, tx: Tx, action: Action, error: NotSent) -> Columns:
        """The fault may be this draft's alone, so it waits ever longer and the others go first."""
        held = actions_in(tx, action.account or "", (State.APPROVED,))
        if not any(each.setbacks for each in (action, *held)):
            news = f"{action.account}: {error}. Approved drafts are kept, and will be tried again."
            self.journal.tell(tx, action.character, news, activity.PROBLEM)
        wait = min(error.retry_after * 2 ** min(action.setbacks, 10), _LONGEST_WAIT)
        return {"setbacks": action.setbacks + 1, "retry_at": self.journal.clock.now() + wait}

    def withheld(self, tx: Tx, action: Action, why: str) -> Action:
        self._quota(tx, action).refund(action.deadline or 0)
        # The first parts of a thread are out, and must go on counting as sent.
        state = State.FAILED if action.remote_id else State.BLOCKED
        return self.journal.move(tx, action, state, why, attempts=action.attempts - 1)

    def unknown(self, tx: Tx, action: Action, cause: str) -> Action:
        # The service may hide the write until its challenge is answered, and count the silence against us.
        if (tool := self._tool(action)).challenged:
            add_strike(tx, action.account or "")
        again_at = self.next_look(action) if tool.challenged else None
        advice = f"If it is not there, `greenroom review resend {action.id}` sends it again."
        if tool.toggles:
            advice = "It may well have landed, and a repeated vote can be taken back, so leave it."
        return self.journal.move(tx, action, State.UNKNOWN, f"{cause}. {advice}", deadline=again_at)

    def next_look(self, action: Action) -> float | None:
        """The earliest that an unknown write is looked for again: ever more rarely, and for a day."""
        now = self.journal.clock.now()
        age = now - (action.sent_at or 0)
        return now + max(3 * age, _SOONEST_LOOK) if age < DAY else None

    def challenge_lost(self, tx: Tx, action: Action, error: ServiceError) -> Action:
        if isinstance(error, Suspended):
            self.monitor.note_failure(tx, action.account or "", error)
        return self.receipt(tx, action, Receipt(live=False, note=f"the answer could not be given: {error}"))
