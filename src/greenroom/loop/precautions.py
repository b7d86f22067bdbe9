"""Makes a database from the past safe to run. It knows nothing of what went out after it was copied."""

from collections.abc import Iterable, Iterator

from sqlalchemy import select, update

from greenroom.core.action import IN_FLIGHT, QUEUED, Action, State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.observation import Kind
from greenroom.core.tool import Effect, Tool
from greenroom.gate.limits import Quota
from greenroom.loop.catalogue import Catalogue
from greenroom.loop.inbox import Status
from greenroom.outbox.journal import RESTORED_AT
from greenroom.outbox.moves import move_action
from greenroom.store import activity
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx
from greenroom.store.tables.loop import characters, observations
from greenroom.store.tables.outbox import accounts, actions
from greenroom.store.values import HOME, save

_RESTORED = "restored from a backup, and paused"


def unsettled(tx: Tx, catalogue: Catalogue) -> list[Action]:
    """What another copy may have sent since. A payment in flight is left to its look-up, which is final."""
    payments = [name for name, tool in catalogue.tools.items() if tool.effect is Effect.SPEND]
    in_flight = actions.c.state.in_(IN_FLIGHT) & actions.c.tool.not_in(payments)
    return find_actions(tx, actions.c.state.in_(QUEUED) | in_flight, oldest_first=True)


def doubt(tx: Tx, catalogue: Catalogue, doubted: Iterable[Action], now: float) -> None:
    """Leaves these to the owner, and answers nothing that was written before now."""
    for action in doubted:
        advice = f"If it is not there, `greenroom review resend {action.id}` sends it."
        if (tool := catalogue.tools.get(action.tool)) and tool.toggles:
            advice = "A repeat would take it back, so leave it."
        reason = f"it may have gone out after this database was backed up or copied. {advice}"
        # A later look-up could take "never handed over" for leave to send it.
        deadline = action.deadline if tool and tool.challenged else None
        move_action(tx, action, State.UNKNOWN, reason, now, auto_at=None, challenge=None, deadline=deadline)
    # Replies stay open, so that the journal will say why each goes unanswered.
    stale = (observations.c.status != Status.SETTLED, observations.c.kind != Kind.REPLY)
    tx.execute(update(observations).where(*stale), {"status": Status.SETTLED, "body": None})
    save(tx, HOME, RESTORED_AT, now)


def _quotas(tx: Tx, catalogue: Catalogue) -> Iterator[tuple[Quota, Tool]]:
    """Each rate-limit class of each account, with one of its tools."""
    tools = {integration.name: integration.tools for integration in catalogue.integrations}
    for account in tx.execute(select(accounts.c.id, accounts.c.service)).all():
        by_class = {tool.limit: tool for tool in tools.get(account.service, ()) if tool.uses_outbox}
        yield from ((Quota(tx, account.id, name), tool) for name, tool in by_class.items())


def start_cooldowns(tx: Tx, catalogue: Catalogue, now: float) -> None:
    """Counts one write of each class, since another copy may have made it a moment ago."""
    for quota, _ in _quotas(tx, catalogue):
        quota.reserve(now)


def _keep_quiet(tx: Tx, catalogue: Catalogue, now: float) -> None:
    """Waits out the cooldowns that may have been forgotten, and with money the daily limits too."""
    for quota, tool in _quotas(tx, catalogue):
        if quota.next_slot(now)[0] < (until := now + (DAY if tool.effect is Effect.SPEND else HOUR)):
            quota.hold(until, "the quiet time after a restore")


def take_precautions(tx: Tx, catalogue: Catalogue, now: float, alarm: str | None = None) -> list[Action]:
    """Returns the drafts that were put in doubt. `alarm` is for an owner who does not know that it is from the past."""
    doubted = unsettled(tx, catalogue)
    doubt(tx, catalogue, doubted, now)
    _keep_quiet(tx, catalogue, now)
    # An account may have been suspended since, and one more write would renew that.
    tx.execute(update(characters), {"paused": True})
    for character_id in tx.scalars(select(characters.c.id)).all():
        activity.log(tx, now, character_id, activity.PROBLEM if alarm else activity.NOTICE, alarm or _RESTORED)
    return doubted
