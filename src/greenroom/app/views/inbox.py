"""What the inbox shows beside its drafts: what is on its way, and why it has not left."""

from dataclasses import dataclass

from greenroom.character.actor import Actor
from greenroom.core.action import IN_FLIGHT, Action, State
from greenroom.core.clock import NEVER
from greenroom.loop.posting import too_soon
from greenroom.loop.runtime import Runtime
from greenroom.loop.sessions import get_schedule
from greenroom.outbox.accounts import get_account
from greenroom.outbox.claiming import Claims
from greenroom.store.actions import by_character, find_actions
from greenroom.store.database import Tx
from greenroom.store.leases import Wake
from greenroom.store.tables.outbox import actions

_SHOWN = 40


@dataclass(frozen=True)
class _StoredHolds:
    """Leaves out what only a process that is about to send would wait for, such as a check of its key."""

    runtime: Runtime

    def hold(self, tx: Tx, actor: Actor, action: Action) -> Wake | None:
        return too_soon(self.runtime, tx, actor, action)


def wait_of(tx: Tx, runtime: Runtime, action: Action) -> Wake | None:
    """What would keep a queued action from leaving now."""
    actor = runtime.cast.get(action.character)
    if not actor or action.tool not in actor.channel_for:
        return Wake(NEVER, f"{action.character} is not in the cast, or no longer has {action.tool}")
    if get_schedule(tx, actor.id).paused and not action.deletes:
        return Wake(NEVER, f"{actor.character.name} is paused")
    claims = Claims(runtime.approvals, _StoredHolds(runtime))
    return claims.wait_of(tx, actor, get_account(tx, action.account or ""), action)


def on_their_way(tx: Tx, character_id: str | None) -> list[Action]:
    """The actions that are approved, and not yet live."""
    groups = (
        find_actions(tx, actions.c.state == state, by_character(character_id), limit=_SHOWN, oldest_first=True)
        for state in (State.APPROVED, *IN_FLIGHT)
    )
    return sorted((action for group in groups for action in group), key=lambda action: action.id)


def where_to_look(tx: Tx, action: Action) -> str | None:
    """The address at which the owner would find a write, if it landed."""
    return action.url or action.subject.url or (action.account and get_account(tx, action.account).standing.url)
