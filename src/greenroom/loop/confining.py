"""Lets a session go on when one of the character's faculties fails."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from greenroom.character.actor import Actor
from greenroom.outbox.accounts import Keeper
from greenroom.outbox.bugs import InternalError, bugs_as_errors


@asynccontextmanager
async def confined(keeper: Keeper, actor: Actor, faculty: str) -> AsyncIterator[None]:
    try:
        with bugs_as_errors():
            yield
    except InternalError as error:
        news = f"{faculty} was left out because of {error}"
        await keeper.database.write(lambda tx: keeper.journal.tell(tx, actor.id, news))
