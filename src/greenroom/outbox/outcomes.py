"""Records what came of a write."""

from dataclasses import dataclass
from typing import Any

from greenroom.core.action import Action, Receipt, State
from greenroom.core.errors import AccountProblem, NotSent, ServiceError, Suspended
from greenroom.gate.limits import Quota
from greenroom.outbox.accounts import Keeper, add_strike, change_account
from greenroom.outbox.journal import Journal
from greenroom.store.database import Tx


@dataclass(frozen=True)
class Outcomes:
    journal: Journal
    keeper: Keeper

    def _quota(self, tx: Tx, action: Action) -> Quota:
        return Quota(tx, action.account or "", self.journal.cast[action.character].tools[action.tool].limit)

    def arrived(self, tx: Tx, action: Action) -> None:
        self._quota(tx, action).settle(action.deadline or 0, self.journal.clock.now())

    def receipt(self, tx: Tx, action: Action, receipt: Receipt) -> Action:
        account = action.account or ""
        # The first part of a thread is what the action stands for.
        found: dict[str, Any] = {"remote_id": action.remote_id or receipt.remote_id, "url": action.url or receipt.url}
        if receipt.progress is not None:
            found["progress"] = dict(receipt.progress)
        move = self.journal.move
        if receipt.challenge:
            return move(tx, action, State.VERIFYING, challenge=receipt.challenge.model_dump(), **found)
        if receipt.existed and action.attempts == 1:
            return move(tx, action, State.FAILED, "the service held this already, so nothing was added", **found)
        if not receipt.live:
            if not receipt.existed:
                add_strike(tx, account)
            return move(tx, action, State.UNVERIFIED, receipt.note, challenge=None, **found)
        if action.state is State.VERIFYING:
            change_account(tx, account, strikes=0)
        if receipt.removed:
            return move(tx, action, State.FAILED, receipt.note, challenge=None, **found)
        state = State.APPROVED if receipt.unfinished else State.PUBLISHED
        return move(tx, action, state, receipt.note, challenge=None, **found)

    def not_sent(self, tx: Tx, action: Action, error: NotSent) -> Action:
        quota = self._quota(tx, action)
        quota.refund(action.deadline or 0)
        if isinstance(error, AccountProblem):
            self.keeper.note_failure(tx, action.account or "", error)
        else:
            quota.hold(self.journal.clock.now() + error.retry_after, self.journal.clean(str(error)))
        return self.journal.move(tx, action, State.APPROVED, f"not sent yet: {error}", attempts=action.attempts - 1)

    def unknown(self, tx: Tx, action: Action, cause: str) -> Action:
        # The service may hide the write until its challenge is answered, and count the silence against us.
        if self.journal.cast[action.character].tools[action.tool].challenged:
            add_strike(tx, action.account or "")
        advice = f"If it is not there, `greenroom review resend {action.id}` sends it again."
        return self.journal.move(tx, action, State.UNKNOWN, f"{cause}. {advice}")

    def challenge_lost(self, tx: Tx, action: Action, error: ServiceError) -> Action:
        if isinstance(error, Suspended):
            self.keeper.note_failure(tx, action.account or "", error)
        return self.receipt(tx, action, Receipt(live=False, note=f"the answer could not be given: {error}"))
