"""Who is behind a subject, and what an action says of the encounter."""

from typing import TYPE_CHECKING

from greenroom.character.actor import Actor
from greenroom.core.action import Action, State
from greenroom.core.observation import Kind, Observation
from greenroom.gate.hostility.screen import ATTACKS
from greenroom.outbox.accounts import own_account
from greenroom.store.database import Tx

if TYPE_CHECKING:
    from greenroom.loop.runtime import Runtime


def person_named(runtime: "Runtime", tx: Tx, service: str, handle: str) -> str:
    """A handle means one person on one service. Only the owner's characters are known across services."""
    handle = handle.casefold().removeprefix("@")
    if account := own_account(tx, service, handle):
        users = [
            a.id for a in runtime.cast.values() if (channel := a.channels.get(service)) and channel.account == account
        ]
        if len(users) == 1:
            return users[0].casefold()
    return f"{service}:{handle}"


def author_of(runtime: "Runtime", tx: Tx, actor: Actor, subject: Observation) -> str | None:
    """The service is the one in the subject's key or, on a screen, the one that its first tool belongs to."""
    channels = (
        actor.channels.get(subject.key.partition(":")[0]),
        *(actor.channel_for.get(name) for name in subject.tools),
    )
    service = next((channel.name for channel in channels if channel and channel.external), None)
    return person_named(runtime, tx, service, subject.author) if service and subject.author else None


def is_fresh_draft(action: Action) -> bool:
    """Just written, rather than edited or put back by the owner."""
    is_untouched = action.revision == 1 and action.updated_at == action.created_at
    return action.state is State.WAITING and is_untouched and action.parent_id is None


def was_attacked(action: Action) -> bool:
    return action.state is State.SKIPPED and action.reason in ATTACKS


def was_addressed(action: Action) -> bool:
    """True once for each reply that the character reads, whether or not it answers."""
    passed = action.state is State.SKIPPED and action.trace_id is not None and action.parent_id is None
    return action.subject.kind is Kind.REPLY and (passed or is_fresh_draft(action))
