"""What every route works with."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal, TypeVar

from fastapi import Depends, Path, Request

from greenroom.app.opening import OpenHome
from greenroom.app.review import Review
from greenroom.app.sign_ins import SignIns
from greenroom.app.views.status import CharacterStatus, statuses
from greenroom.app.workshop.offline import OfflineRuntime
from greenroom.character.actor import Actor
from greenroom.character.validation import suggestion
from greenroom.core.errors import GreenroomError
from greenroom.loop.runtime import Runtime
from greenroom.outbox.approval import NotPossibleNow
from greenroom.store.database import Tx
from greenroom.web.undoing import UndoTimers

T = TypeVar("T")
Mode = Literal["running", "rehearsal", "viewing"]
LARGEST_ID = 2**53


class NotFound(GreenroomError):
    pass


@dataclass(frozen=True)
class Room:
    open_home: OpenHome
    mode: Mode
    # The database has four readers, and the characters must always find one free.
    _readers: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))

    @property
    def runtime(self) -> Runtime:
        return self.open_home.runtime

    @property
    def review(self) -> Review:
        return Review(self.runtime)

    @property
    def sign_ins(self) -> SignIns:
        return SignIns(self.runtime.surroundings.data)

    @cached_property
    def offline(self) -> OfflineRuntime:
        return OfflineRuntime(self.open_home)

    @cached_property
    def undo_timers(self) -> UndoTimers:
        return UndoTimers(self.runtime)

    @property
    def now(self) -> float:
        return self.runtime.clock.now()

    async def read(self, work: Callable[[Tx], T]) -> T:
        async with self._readers:
            return await self.runtime.database.read(work)

    async def write(self, work: Callable[[Tx], T]) -> T:
        return await self.runtime.database.write(work)

    async def statuses(self, ids: Sequence[str] = (), *, with_details: bool = True) -> list[CharacterStatus]:
        async with self._readers:
            return await statuses(self.open_home, ids, with_details=with_details)

    def refuse_in_rehearsal(self) -> None:
        """Called before a change to the home's files."""
        if self.mode == "rehearsal":
            raise NotPossibleNow("a rehearsal leaves the home as it is.")

    def actor(self, character_id: str) -> Actor:
        if actor := self.runtime.cast.get(character_id):
            return actor
        unknown = f"there is no character {character_id} here.{suggestion(character_id, self.runtime.cast)}"
        raise NotFound(self.open_home.cast_files.problems.get(character_id, unknown))


async def _room(request: Request) -> Room:
    room: Room = request.app.state.room
    return room


InRoom = Annotated[Room, Depends(_room)]


async def _actor(room: InRoom, character_id: Annotated[str, Path(max_length=200)]) -> Actor:
    return room.actor(character_id)


Named = Annotated[Actor, Depends(_actor)]
Number = Annotated[int, Path(ge=1, le=LARGEST_ID)]
