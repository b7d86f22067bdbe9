"""The owner's decisions. Each covers one revision of one draft."""

from collections.abc import Mapping
from dataclasses import dataclass

from greenroom.core.action import QUEUED, Action, State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.errors import GreenroomError
from greenroom.core.text import printable
from greenroom.gate import duplicates
from greenroom.gate.checks import Gate
from greenroom.outbox.journal import Journal
from greenroom.store.actions import find_actions, get_action
from greenroom.store.database import Tx, unindexed
from greenroom.store.leases import deliver_unit, wake
from greenroom.store.tables.outbox import actions


class NotPossibleNow(GreenroomError):
    """The action has moved on, or the change would not pass the gate."""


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

    def _release(self, tx: Tx, action: Action, reason: str) -> Action:
        now, actor = self.journal.clock.now(), self.journal.cast.get(action.character)
        lifetime = actor.character.settings.queue.expire_hours * HOUR if actor else DAY
        wake(tx, deliver_unit(action.account or ""), now)
        return self.journal.move(tx, action, State.APPROVED, reason, auto_at=None, expires_at=now + lifetime)

    def approve(self, tx: Tx, action_id: int, revision: int | None = None, by: str = "the owner") -> Action:
        action = self._get(tx, action_id, revision, State.WAITING)
        if action.expires_at and action.expires_at <= self.journal.clock.now():
            raise NotPossibleNow(f"action {action_id} has expired.")
        return self._release(tx, action, f"approved by {by}")

    def hold(self, tx: Tx, action_id: int) -> Action:
        """Stops the countdown of an `auto` draft and of what came with it, so that they wait for a decision."""
        action = self._get(tx, action_id, None, State.WAITING)
        for each in (action, *_companions(tx, action_id)):
            self.journal.amend(tx, each, auto_at=None)
        return action.but(auto_at=None)

    def resend(self, tx: Tx, action_id: int) -> Action:
        """Only the owner can tell that a write with an unknown outcome never landed."""
        return self._release(tx, self._get(tx, action_id, None, State.UNKNOWN), "resent by the owner")

    def reject(self, tx: Tx, action_id: int, reason: str = "") -> Action:
        action = self._get(tx, action_id, None, *QUEUED)
        for companion in _companions(tx, action_id):
            self.journal.move(tx, companion, State.REJECTED, f"it came with action {action_id}")
        return self.journal.move(tx, action, State.REJECTED, reason)

    def edit(self, tx: Tx, action_id: int, changes: Mapping[str, str], revision: int | None = None) -> Action:
        """Makes a new revision, which waits for approval whatever the old one had."""
        action = self._get(tx, action_id, revision, *QUEUED)
        if action.progress:
            raise NotPossibleNow(f"part of action {action_id} has been sent already.")
        for name in changes:
            if name not in ("title", "content") or name not in action.arguments:
                raise NotPossibleNow(f"action {action_id} has no {name} to edit.")
        if not (actor := self.journal.cast.get(action.character)):
            raise NotPossibleNow(f"the character {action.character} is not loaded, so the edit cannot be checked.")
        edited = {name: printable(text).strip() for name, text in changes.items()}
        arguments = {**action.arguments, **edited}
        if objection := self.gate.objection(tx, actor, action.but(arguments=arguments)):
            raise NotPossibleNow(f"the edit was not saved: {objection}.")
        rules = actor.tools[action.tool].text
        duplicates.unindex(tx, action.id, action.arguments)
        duplicates.index(tx, action.id, arguments)
        return self.journal.move(
            tx,
            action,
            State.WAITING,
            "edited by the owner",
            arguments=arguments,
            summary=rules.summarise(arguments) if rules and rules.summarise else action.summary,
            original=action.original or action.arguments,
            revision=action.revision + 1,
            auto_at=None,
        )
