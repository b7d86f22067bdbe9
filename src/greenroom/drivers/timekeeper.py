"""Watches the clock for jumps, and gives back what a wrong one took."""

from sqlalchemy import update

from greenroom.core.action import QUEUED, State
from greenroom.core.clock import DAY, HOUR, span
from greenroom.loop.inbox import TOO_LATE, Status
from greenroom.loop.runtime import Runtime
from greenroom.outbox.journal import RESTORED_AT
from greenroom.store import activity
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx
from greenroom.store.leases import deliver_unit, wake
from greenroom.store.scopes import need_whole_home
from greenroom.store.tables.loop import observations, units
from greenroom.store.tables.outbox import actions
from greenroom.store.timekeeping import NOTE_EVERY, TOLERANCE, Shift, note_time
from greenroom.store.values import HOME, load, save


class Timekeeper:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._noted = self._seen = 0.0
        self._went_back = False

    def _is_due(self) -> bool:
        if is_recent := -TOLERANCE < (now := self._runtime.clock.now()) - self._noted < NOTE_EVERY:
            self._seen = now
        return not is_recent

    async def look(self) -> None:
        if self._is_due():
            await self._runtime.database.write(self.note)
        if self._went_back:
            self._went_back = False
            self._runtime.reconnect()

    def note(self, tx: Tx) -> None:
        if not self._is_due():
            return
        need_whole_home(tx)
        now = self._runtime.clock.now()
        self._went_back |= now < self._noted
        if shift := note_time(tx, now, self._seen):
            self._mend(tx, shift, now)
        self._noted = self._seen = now

    def after_work(self, tx: Tx, began: float) -> bool:
        """Whether the clock went back during some work, which may since have stored times that it read before."""
        self.note(tx)
        step = self._runtime.clock.now() - began
        if step < -2 * DAY:  # no right time lies that far ahead
            need_whole_home(tx)
            Shift(began - TOLERANCE, began, step).apply(tx)
        return step < -TOLERANCE

    def _mend(self, tx: Tx, shift: Shift, now: float) -> None:
        if shift.seconds < 0:
            self._revive(tx, shift, now)
            if load(tx, HOME, RESTORED_AT) > now:
                save(tx, HOME, RESTORED_AT, now)
        # A command may have dated an approval by the right clock before this process saw the jump.
        lapsed = (actions.c.state.in_(QUEUED), actions.c.expires_at < now)
        tx.execute(update(actions).where(*lapsed).values(expires_at=now + DAY))
        tx.execute(update(units).where(units.c.leased_until.is_(None)).values(due_at=now))
        way = "back" if shift.seconds < 0 else "forward again"
        news = f"the clock went {way} by {span(abs(shift.seconds))}, and the stored times were moved with it"
        for name in self._runtime.cast:
            self._runtime.journal.tell(tx, name, news, activity.PROBLEM if -shift.seconds > HOUR else activity.NOTICE)

    def _revive(self, tx: Tx, shift: Shift, now: float) -> None:
        """What ran out only by the wrong clock. The owner has seen it expire, so a draft waits for approval."""
        ended = actions.c.updated_at >= shift.since + shift.seconds
        for action in find_actions(tx, actions.c.state == State.EXPIRED, ended, actions.c.expires_at > now):
            reason = "it had expired only by a wrong clock"
            self._runtime.journal.move(tx, action, State.WAITING, reason, auto_at=None)
            wake(tx, deliver_unit(action.account or ""), now)
        for action in find_actions(tx, actions.c.state == State.SKIPPED, ended, actions.c.reason == TOO_LATE):
            owed = update(observations).filter_by(character=action.character, key=action.subject.key)
            reopened = {"status": Status.OPEN, "body": action.subject.model_dump(mode="json")}
            tx.execute(owed.where(observations.c.expires_at > now).values(reopened))
