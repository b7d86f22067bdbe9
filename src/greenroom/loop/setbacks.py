"""What becomes of a subject whose step fails. It waits or it ends, and the other subjects go on at once."""

from dataclasses import dataclass

from greenroom.character.actor import Actor
from greenroom.core.action import State
from greenroom.core.clock import MINUTE
from greenroom.core.errors import AccountProblem, RateLimited, ServiceError, Unreadable
from greenroom.core.observation import Kind
from greenroom.loop.inbox import Inbox, Item
from greenroom.loop.sessions import Session, count_step
from greenroom.outbox.accounts import AccountMonitor
from greenroom.outbox.journal import Provenance
from greenroom.store.database import Tx

MOST_TRIES = 3
"""A try is a model call, or a failure that is the subject's own."""
_LONGEST_WAIT = 15 * MINUTE


@dataclass(frozen=True)
class Setbacks:
    monitor: AccountMonitor
    actor: Actor
    session: Session

    @property
    def _inbox(self) -> Inbox:
        return Inbox(self.monitor.journal, self.actor)

    def failed(self, tx: Tx, item: Item, problem: str, tries: int) -> None:
        """Ends the subject if its tries are used up. A screen is never kept, since it soon goes stale."""
        is_free = item.subject.kind is Kind.FREE
        if tries < MOST_TRIES and not is_free:
            self._put_off(tx, item, problem, tries, MINUTE * 8 ** (tries - 1))
            return
        reason = problem if is_free else f"given up after {MOST_TRIES} tries: {problem}"
        self._inbox.skip(tx, item.subject, reason, Provenance(self.session.id), State.DROPPED)
        count_step(tx, self.session, free=is_free)

    def unavailable(self, tx: Tx, item: Item, channel_name: str, error: ServiceError, tries: int) -> None:
        """A service gave no verdict. The work is kept until it expires, unless the item itself is unreadable."""
        channel, now = self.actor.channels[channel_name], self.monitor.journal.clock.now()
        problem, wait = f"{channel.name} could not be read: {error}", max(error.retry_after, 1)
        if isinstance(error, AccountProblem):
            self.monitor.note_failure(tx, channel.account, error)
        if item.subject.kind is Kind.FREE or isinstance(error, Unreadable):
            self.failed(tx, item, problem, max(tries, item.tries + 1))
        elif isinstance(error, AccountProblem | RateLimited):
            self._inbox.postpone(tx, channel.name, now + wait)
            self._put_off(tx, item, problem, tries, wait, tell=False)
        else:
            self._put_off(tx, item, problem, tries, min(wait * 2**item.setbacks, _LONGEST_WAIT))

    def _put_off(self, tx: Tx, item: Item, problem: str, tries: int, wait: float, *, tell: bool = True) -> None:
        journal = self.monitor.journal
        self._inbox.put_off(tx, item, journal.clock.now() + wait, problem, tries)
        if tell and not item.setbacks:
            journal.tell(tx, self.actor.id, f"{item.subject.url or item.subject.key} will be tried again: {problem}")
