"""The engine's services, as handed to one character's connection."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from greenroom.character.model import Character
from greenroom.core.action import Action, Note, State
from greenroom.core.integration import AnswerT, Standing
from greenroom.core.labels import PUBLIC, Label, Trust
from greenroom.core.links import is_allowed
from greenroom.loop.erasure.posts import Erasure
from greenroom.loop.feature import Engine
from greenroom.loop.inbox import unseen
from greenroom.loop.sources import written_in
from greenroom.loop.templates import render_beside
from greenroom.models.asking import plain_question
from greenroom.models.backend import ModelDown
from greenroom.models.budget import Cost, OverBudget, spend
from greenroom.models.queue import Priority
from greenroom.outbox.accounts import get_account, standings
from greenroom.store.actions import get_action
from greenroom.store.history import Sought, account_history
from greenroom.store.values import load_value, save_value


@dataclass(frozen=True)
class AccountServices:
    engine: Engine
    character: Character
    service: str
    account: str

    async def standing(self) -> Standing:
        return (await self.engine.database.glance(lambda tx: get_account(tx, self.account))).standing

    async def castmates(self, among: Collection[str] | None = None) -> Mapping[str, Standing]:
        if among is not None and not among:
            return {}
        stored = await self.engine.database.read(lambda tx: standings(tx, self.service, among))
        channels = (
            ((actor.id, actor.channels.get(self.service)) for actor in self.engine.cast.values()) if stored else ()
        )
        return {name: stored[channel.account] for name, channel in channels if channel and channel.account in stored}

    async def load(self, key: str) -> Any:
        return await self.engine.database.glance(lambda tx: load_value(tx, self.account, key))

    async def save(self, key: str, value: Any) -> None:
        await self.engine.database.write(lambda tx: save_value(tx, self.account, key, value), scope=[self.account])

    async def history(
        self,
        *,
        tools: Collection[str] = (),
        states: Collection[State] = (),
        thread: str | None = None,
        author: str | None = None,
        since: float = 0.0,
        limit: int = 100,
    ) -> Sequence[Action]:
        wanted = Sought(self.account, tuple(tools), tuple(states), thread, author, since)
        return await self.engine.database.read(lambda tx: account_history(tx, wanted, limit))

    async def action(self, action_id: int) -> Action:
        return await self.engine.database.read(lambda tx: get_action(tx, action_id))

    async def notes(self, tool: str, *, since: float = 0.0, limit: int = 10) -> Sequence[Note]:
        if not (channel := self.engine.cast[self.character.id].channel_for.get(tool)):
            return []
        made = await replace(self, account=channel.account).history(
            tools=[tool], states=[State.DONE], since=since, limit=limit
        )
        notes = [
            note.but(label=note.label | written_in(each)) for each in made if each.result for note in each.result.notes
        ]
        return [note for note in notes if note.label.audience == PUBLIC]

    async def unseen(self, keys: Collection[str]) -> set[str]:
        return await self.engine.database.glance(lambda tx: unseen(tx, self.character.id, keys))

    async def forget(self, keys: Collection[str], reason: str = "it was deleted at the source") -> None:
        erasers = [feature.eraser for feature in self.engine.features]
        erasure = Erasure(erasers, self.engine.journal, self.engine.cast, self.account, keys, reason)
        await erasure.carry_out(self.engine.database)

    def may_link(self, url: str) -> bool:
        return is_allowed(url, self.engine.cast[self.character.id].allowed_links)

    async def ask(
        self,
        prompt: str,
        answer: type[AnswerT],
        *,
        label: Label,
        instruction: str = "",
        urgent_seconds: float | None = None,
    ) -> AnswerT | None:
        if label.trust is Trust.STRANGER:
            prompt = render_beside(__file__, "question", instruction=instruction, text=prompt)
        elif instruction:
            prompt = f"{instruction}\n{prompt}"
        priority = Priority.ROUTINE if urgent_seconds is None else Priority.URGENT
        question = replace(plain_question(self.service, prompt, answer, label), priority=priority)
        try:
            async with asyncio.timeout(urgent_seconds):
                return (await self.engine.models.ask(self.character, question)).value
        except (ModelDown, TimeoutError):
            return None

    async def charge(self, dollars: float, *, force: bool = False) -> bool:
        now, cost = self.engine.clock.now(), Cost(dollars=dollars)
        try:
            await self.engine.database.write(
                lambda tx: spend(tx, self.character, now, cost, force=force), [self.character.id]
            )
        except OverBudget:
            return False
        return True
