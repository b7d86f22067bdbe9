"""The owner's decisions. Each covers one revision of one draft."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Required, TypedDict, Unpack

from greenroom.character.actor import Actor
from greenroom.core.action import QUEUED, Action, Change, Clearance, Decision, State
from greenroom.core.clock import DAY, HOUR, MINUTE, iso
from greenroom.core.deciding import decider, deciding_as
from greenroom.core.errors import GreenroomError
from greenroom.core.text import printable
from greenroom.core.tool import Effect
from greenroom.gate import duplicates
from greenroom.gate.checks import Gate
from greenroom.outbox.journal import Journal
from greenroom.outbox.moves import Columns, change_action
from greenroom.store.actions import actions_in, find_actions, get_action
from greenroom.store.database import Tx, unindexed
from greenroom.store.leases import deliver_unit, wake
from greenroom.store.tables.outbox import actions

UNDO_SECONDS = 5.5
"""The owner's five, and time for the page to be told."""
EDITOR_SECONDS = 2 * MINUTE
"""How long an editor counts as open without saying so again. A background tab's timers run once a minute."""
HELD_ALREADY = "the service held this already, so nothing was added"
RESENDABLE = (State.UNKNOWN, State.FAILED)
_WINDOW_AFTER_START = 5.0
_FURTHEST_AHEAD = 366 * DAY


class NotPossibleNow(GreenroomError):
    """The action has moved on, or the change would not pass the gate."""


class _Verdict(TypedDict, total=False):
    approves: Required[bool]
    reason: str
    send_at: float | None
    advises: bool
    withdraws: bool


def _companions(tx: Tx, action_id: int) -> list[Action]:
    return find_actions(tx, unindexed(actions.c.state) == State.WAITING, actions.c.parent_id == action_id)


@dataclass(frozen=True)
class Approvals:
    journal: Journal
    gate: Gate

    def _get(self, tx: Tx, action_id: int, revision: int | None, *states: State) -> Action:
        action = get_action(tx, action_id)
        if action.state not in states:
            raise NotPossibleNow(f"action {action_id} is {action.state}, not {' or '.join(states)}.")
        if revision not in (None, action.revision):
            raise NotPossibleNow(f"action {action_id} was edited after you saw it. Read it again.")
        return action

    def _approvable(self, tx: Tx, action_id: int, revision: int | None, at: float | None = None) -> Action:
        """With a time, an approved draft will do too, since it can be moved."""
        action = self.unsent(tx, action_id, revision) if at else self._get(tx, action_id, revision, State.WAITING)
        if action.expiry <= self.journal.clock.now():
            raise NotPossibleNow(f"action {action_id} has expired.")
        if at and (bar := self._bar_to_scheduling(action, at)):
            raise NotPossibleNow(f"action {action_id} cannot be scheduled for then: {bar}.")
        return action

    def _bar_to_scheduling(self, action: Action, at: float) -> str | None:
        now = self.journal.clock.now()
        if at < now - MINUTE:
            return "that time has passed"
        if at > now + _FURTHEST_AHEAD:
            return "that is more than a year ahead"
        actor = self.actor_of(action)
        if actor.tools[action.tool].effect is Effect.SPEND:
            return "it spends money at today's price"
        if at > (latest := actor.channel_for[action.tool].connection.keeps_until(action)):
            return f"what it answers may be kept only until {iso(latest)[:16]}Z"
        return None

    def _lifetime(self, action: Action) -> float:
        actor = self.journal.cast.get(action.character)
        return actor.character.settings.queue.expire_hours * HOUR if actor else DAY

    def _wake(self, tx: Tx, action: Action, delay: float = 0.0) -> None:
        wake(tx, deliver_unit(action.account or ""), self.journal.clock.now() + delay)

    def _release(
        self, tx: Tx, action: Action, reason: str, clearance: Clearance | None = None, at: float | None = None
    ) -> Action:
        """A time that is still to come survives a new revision, or mending a typo would send the draft at once."""
        now = self.journal.clock.now()
        at = at or (action.send_at if (action.send_at or 0) > now else None)
        self._wake(tx, action)
        expires_at = max(now, at or now) + self._lifetime(action)
        columns = Columns(auto_at=None, clearance=clearance, send_at=at, expires_at=expires_at)
        if not clearance:
            columns["decided_by"] = decider()
        return self.journal.move(tx, action, State.APPROVED, reason, **columns)

    def approve(self, tx: Tx, action_id: int, revision: int | None = None, by: str = "") -> Action:
        with deciding_as(by or decider()):
            return self._release(tx, self._approvable(tx, action_id, revision), f"approved by {decider()}")

    def schedule(self, tx: Tx, action_id: int, at: float, revision: int | None = None) -> Action:
        """Approves a draft for a time, or moves one that is approved already."""
        return self._release(tx, self._approvable(tx, action_id, revision, at), f"scheduled by {decider()}", at=at)

    def withdraw(self, tx: Tx, action_id: int) -> Action:
        """Takes back a draft's time as well as its approval."""
        action = self.hold(tx, action_id)
        self.journal.amend(tx, action, send_at=None, expires_at=self.journal.clock.now() + self._lifetime(action))
        self._wake(tx, action)
        return get_action(tx, action_id)

    def end_countdown(self, tx: Tx, action: Action) -> Action:
        mode = "reviewed" if action.clearance is Clearance.PASSED else "auto"
        return self._release(tx, action, f"approved by `approval: {mode}`", action.clearance or Clearance.AUTO)

    def _stop_countdowns(self, tx: Tx, action: Action) -> None:
        for each in (action, *_companions(tx, action.id)):
            self.journal.amend(tx, each, auto_at=None, clearance=None)

    def hold(self, tx: Tx, action_id: int) -> Action:
        """Makes a draft wait for a decision: stops its countdown and its companions', or takes its approval back."""
        action = self.unsent(tx, action_id, None)
        self._stop_countdowns(tx, action)
        if action.state is State.APPROVED:
            return self.journal.move(tx, action, State.WAITING, f"held by {decider()}")
        self.journal.amend(tx, action, decision=None)
        return get_action(tx, action_id)

    def unsent(self, tx: Tx, action_id: int, revision: int | None) -> Action:
        action = self._get(tx, action_id, revision, *QUEUED)
        if action.progress:
            raise NotPossibleNow(f"part of action {action_id} has been sent already.")
        return action

    def mark_editor(self, tx: Tx, action_id: int, *, is_open: bool) -> None:
        """While its editor is open a draft stays, even if it is approved from elsewhere."""
        action = get_action(tx, action_id)
        if action.state in QUEUED:
            until = self.journal.clock.now() + EDITOR_SECONDS if is_open else None
            change_action(tx, action, action.updated_at, {"editing_until": until})
            self._wake(tx, action)

    def reopen_windows(self, tx: Tx, account: str, approval_seconds: float) -> None:
        """Nobody could stop an `auto` draft while the page was down, so a start leaves a moment for that."""
        earliest = self.journal.clock.now() + min(approval_seconds, _WINDOW_AFTER_START)
        for action in actions_in(tx, account, (State.WAITING,)):
            if action.auto_at is not None and action.auto_at < earliest:
                self.journal.amend(tx, action, auto_at=earliest)

    def approve_soon(self, tx: Tx, action_id: int, revision: int | None, at: float | None = None) -> Action:
        return self._defer(tx, self._approvable(tx, action_id, revision, at), approves=True, send_at=at)

    def withdraw_soon(self, tx: Tx, action_id: int) -> Action:
        return self._defer(tx, self.unsent(tx, action_id, None), approves=False, withdraws=True)

    def reject_soon(self, tx: Tx, action_id: int, reason: str, *, advises: bool = False) -> Action:
        action = self._get(tx, action_id, None, *QUEUED)
        self._stop_countdowns(tx, action)
        return self._defer(tx, action, approves=False, reason=self.journal.clean(reason), advises=advises)

    def _defer(self, tx: Tx, action: Action, **what: Unpack[_Verdict]) -> Action:
        """Only notes the decision. No listener hears of it before `settle`, so undoing it leaves no trace."""
        due_at = self.journal.clock.now() + UNDO_SECONDS
        decision = Decision(due_at=due_at, by=decider(), **what)
        expires_at = max(action.expires_at or 0, decision.due_at + MINUTE)
        self.journal.amend(
            tx, action, decision=decision.model_dump(), auto_at=None, clearance=None, expires_at=expires_at
        )
        self._wake(tx, action, UNDO_SECONDS)
        return get_action(tx, action.id)

    def undo(self, tx: Tx, action_id: int) -> Action:
        action = get_action(tx, action_id)
        if not action.decision:
            raise NotPossibleNow(f"it is too late to undo: action {action_id} is {action.state}.")
        if action.decision.approves and action.deletes:  # it was made for this decision alone
            return self.reject(tx, action_id, "it was called off")
        self.journal.amend(tx, action, decision=None)
        self._wake(tx, action)
        return action.but(decision=None)

    def settle(self, tx: Tx, action_id: int, decision: Decision) -> None:
        """Carries out a deferred decision, unless it has been undone or overtaken."""
        if (action := get_action(tx, action_id)).decision != decision:
            return
        self.journal.amend(tx, action, decision=None)
        # It may have expired, or a restore may have put it in doubt, while nothing was running.
        with suppress(NotPossibleNow), deciding_as(decision.by):
            if decision.withdraws:
                self.withdraw(tx, action_id)
            elif not decision.approves:
                self.reject(tx, action_id, decision.reason, advises=decision.advises)
            elif decision.send_at:
                self.schedule(tx, action_id, max(decision.send_at, self.journal.clock.now()))
            else:
                self.approve(tx, action_id)

    def bar_to_resending(self, action: Action) -> str | None:
        """Why a `failed` or `unknown` action cannot be sent again."""
        try:
            tool = self.actor_of(action).tools[action.tool]
        except NotPossibleNow as error:
            return str(error).removesuffix(".")
        if tool.toggles:
            return "a repeat would take the first one back"
        if action.state is State.FAILED and (action.remote_id or action.reason == HELD_ALREADY):
            return "the service holds it already"
        if action.state is State.FAILED and not action.sent_at:
            return "it never reached the outbox"
        return None

    def resend(self, tx: Tx, action_id: int) -> Action:
        """Only the owner can tell that an unknown write never landed, or that the cause of a failure has passed."""
        action = self._get(tx, action_id, None, *RESENDABLE)
        if bar := self.bar_to_resending(action):
            raise NotPossibleNow(f"action {action_id} cannot be sent again: {bar}.")
        self.journal.amend(tx, action, setbacks=0, retry_at=None)
        return self._release(tx, action, "resent by the owner")

    def reject(self, tx: Tx, action_id: int, reason: str = "", *, advises: bool = False) -> Action:
        """The character learns nothing of the reason, unless it `advises`."""
        action = self._get(tx, action_id, None, *QUEUED)
        for companion in _companions(tx, action_id):
            self.journal.move(tx, companion, State.REJECTED, f"it came with action {action_id}", decided_by=decider())
        return self.journal.move(tx, action, State.REJECTED, reason, decided_by=decider(), advises=advises)

    def edit(self, tx: Tx, action_id: int, changes: Mapping[str, str], revision: int | None = None) -> Action:
        action = self.unsent(tx, action_id, revision)
        for name in changes:
            if name not in ("title", "content") or name not in action.arguments:
                raise NotPossibleNow(f"action {action_id} has no {name} to edit.")
        arguments = {**action.arguments, **{name: printable(text).strip() for name, text in changes.items()}}
        rules = self.actor_of(action).tools[action.tool].text
        summary = rules.summarise(arguments) if rules and rules.summarise else action.summary
        original = action.original or action.arguments
        return self.revise(tx, action, "edited", arguments=arguments, summary=summary, original=original)

    def actor_of(self, action: Action) -> Actor:
        if not (actor := self.journal.cast.get(action.character)) or action.tool not in actor.tools:
            raise NotPossibleNow(f"no character {action.character} with {action.tool} is loaded.")
        return actor

    def revise(self, tx: Tx, action: Action, verb: str, **changes: Unpack[Columns]) -> Action:
        """Makes a new revision, which waits for approval whatever the old one had."""
        if (arguments := changes.get("arguments")) is not None:
            revised = action.but(arguments=arguments, refs=changes.get("refs", action.refs), state=State.WAITING)
            if objection := self.gate.objection(tx, self.actor_of(action), revised):
                raise NotPossibleNow(f"the edit was not saved: {objection}.")
            duplicates.unindex(tx, action.id, action.arguments)
            duplicates.index(tx, action.id, arguments)
        changes |= Columns(revision=action.revision + 1, decided_by=decider(), auto_at=None, clearance=None)
        return self.journal.move(tx, action, State.WAITING, f"{verb} by {decider()}", Change.EDITED, **changes)
