"""Who is behind a subject, and what an action says of the encounter."""

from greenroom.character.actor import Actor
from greenroom.core.action import Action, Change, State
from greenroom.core.observation import Kind, Observation
from greenroom.gate.hostility.screening import ATTACKS
from greenroom.loop.feature import Engine
from greenroom.outbox.accounts import own_account
from greenroom.store.database import Tx


def person_named(engine: Engine, tx: Tx, service: str, handle: str) -> str:
    """A handle means one person on one service. Only the owner's characters are known across services."""
    handle = handle.casefold().removeprefix("@")
    if account := own_account(tx, service, handle):
        users = [
            a.id for a in engine.cast.values() if (channel := a.channels.get(service)) and channel.account == account
        ]
        if len(users) == 1:
            return users[0].casefold()
    return f"{service}:{handle}"


def author_of(engine: Engine, tx: Tx, actor: Actor, subject: Observation) -> str | None:
    """The service is the one in the subject's key or, on a screen, the one that its first tool belongs to."""
    channels = (
        actor.channels.get(subject.key.partition(":")[0]),
        *(actor.channel_for.get(name) for name in subject.tools),
    )
    service = next((channel.name for channel in channels if channel and channel.external), None)
    if not service and subject.kind is Kind.TASK and subject.author in engine.cast:
        return subject.author.casefold()  # a castmate, speaking through the engine itself
    return person_named(engine, tx, service, subject.author) if service and subject.author else None


def was_attacked(action: Action) -> bool:
    return action.state is State.SKIPPED and action.reason in ATTACKS


def was_addressed(action: Action, change: Change | State) -> bool:
    """True once for each reply that the character reads, whether or not it answers."""
    return action.subject.kind is Kind.REPLY and change in (Change.PASSED, Change.DRAFTED) and action.parent_id is None
