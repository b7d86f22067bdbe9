"""Lets a session go on when one of the character's features fails."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from greenroom.character.actor import Actor
from greenroom.outbox.accounts import AccountMonitor
from greenroom.outbox.bugs import InternalError, bugs_as_errors


@asynccontextmanager
async def confined(monitor: AccountMonitor, actor: Actor, feature: str) -> AsyncIterator[None]:
    try:
        with bugs_as_errors():
            yield
    except InternalError as error:
        news = f"{feature} was left out because of {error}"
        await monitor.database.write(lambda tx: monitor.journal.tell(tx, actor.id, news))
