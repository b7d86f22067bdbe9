"""Keeps back enough of the day's budget to answer the mentions that have been read."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from greenroom.core.action import QUEUED
from greenroom.core.clock import DAY
from greenroom.core.integration import Context
from greenroom.core.observation import Observation
from greenroom.core.saved import Saved
from greenroom.core.tool import Role
from greenroom.networks.x.billing import Meter
from greenroom.networks.x.rules import TOOLS
from greenroom.networks.x.settings import XSettings
from greenroom.social.failures import OverBudget
from greenroom.social.network import Target

FEWEST = 5
ANCESTORS = 3
"""With the thread's first post, as many turns as a prompt shows."""
Awaiting = dict[str, tuple[float, str | None, float]]
"""For each mention that has had no step: until when it is counted, whose it is, and what its answer costs."""
_AWAITING: Saved[Awaiting] = Saved("awaiting", Awaiting, {})


@dataclass(frozen=True)
class Allowance:
    context: Context[XSettings]
    meter: Meter

    def _answer(self, *, in_thread: bool) -> float:
        """A reply and the reading of its context. One read more stands for the model's call."""
        prices = self.context.settings.prices
        return prices.reply + prices.read_post * (ANCESTORS + 2 if in_thread else 1)

    async def afford(self, role: Role) -> None:
        prices = self.context.settings.prices
        await self.meter.require(prices.reply if role is Role.REPLY else prices.post)

    @property
    def _day_of_last_read(self) -> Saved[float | None]:
        return Saved(f"read on:{self.context.profile.id}", float, None)

    async def _awaiting(self) -> Awaiting:
        saved = await _AWAITING.fetch(self.context.engine)
        return {key: entry for key, entry in saved.items() if entry[0] > self.context.clock.now()}

    async def set_aside(self, mentions: Sequence[Observation]) -> None:
        """Notes what they will cost to answer. For a day, since a mention that is screened out is never released."""
        engine, owed = self.context.engine, {each.key: each for each in mentions if not each.skip}
        until = self.context.clock.now() + DAY
        new = {
            key: (until, owed[key].recipient, self._answer(in_thread=bool(Target.of(owed[key]).parent_id)))
            for key in await engine.unseen(owed)
        }
        await _AWAITING.store(engine, await self._awaiting() | new)

    async def release(self, mention: Observation) -> None:
        awaiting = await self._awaiting()
        if awaiting.pop(mention.key, None):
            await _AWAITING.store(self.context.engine, awaiting)

    async def note_reading(self) -> None:
        await self._day_of_last_read.store(self.context.engine, self.context.clock.now() // DAY)

    async def page_size(self, *, is_first: bool) -> int:
        """How many mentions may be read and answered. Raises `OverBudget` if not even the smallest page may."""
        context, prices, me = self.context, self.context.settings.prices, self.context.profile.id
        # So that a very small budget still hears somebody, the day's first few are read on trust.
        is_trusted = await self._day_of_last_read.fetch(context.engine) != context.clock.now() // DAY
        if is_trusted and is_first:
            return FEWEST
        drafts = await context.engine.history(tools=TOOLS.answers, states=QUEUED, since=context.clock.now() - 2 * DAY)
        owed = sum(cost for _, whose, cost in (await self._awaiting()).values() if whose == me)
        owed += prices.reply * sum(draft.character == me for draft in drafts)
        # A first page is nearly always empty, so its size would only raise the sum that must be at hand.
        for size in (FEWEST,) if is_first else (100, 20, FEWEST):
            with suppress(OverBudget):
                each = prices.read_post + prices.read_user + self._answer(in_thread=size > FEWEST)
                await self.meter.require(owed + size * each)
                return size
        if is_trusted:
            return FEWEST
        raise OverBudget("X")
