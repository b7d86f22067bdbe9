"""Counts X's charges against the character's daily cap: reserved before a request, and settled after it."""

from asyncio import CancelledError
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from greenroom.core.clock import DAY, MINUTE
from greenroom.core.errors import NotSent, Refused, Uncertain
from greenroom.core.integration import Context
from greenroom.networks.x.client import App
from greenroom.networks.x.settings import XSettings
from greenroom.social.failures import Declined


class OverCap(NotSent):
    def __init__(self) -> None:
        # Asked again well before midnight, since the owner may raise the cap.
        message = "today's budget has no room for X's charges. Raise budget.dollars, or wait for midnight UTC."
        super().__init__(message, retry_after=15 * MINUTE)


class Meter:
    def __init__(self, context: Context[XSettings], app: App) -> None:
        self._context = context
        self._app = app

    @property
    def _today(self) -> int:
        return int(self._context.clock.now() // DAY)

    async def require(self, dollars: float) -> None:
        """Raises unless so much could be spent now."""
        async with self.paying(dollars):
            await self.settle(-dollars)

    @asynccontextmanager
    async def paying(self, dollars: float) -> AsyncIterator[None]:
        """X bills no failed request, so only a success or a doubt keeps the charge."""
        if dollars and not await self._context.engine.charge(dollars):
            raise OverCap
        try:
            yield
        except (NotSent, Refused, Declined):
            await self.settle(-dollars)
            raise

    @asynccontextmanager
    async def reading(self, request: str, most: float, *, reserved: bool) -> AsyncIterator[None]:
        """Counts `most` for a read whose reply is lost: once a day, as X would bill its items."""
        self._turn_the_day()
        held = most if reserved and request not in self._app.doubted else 0.0
        async with self.paying(held):
            try:
                yield
            except Declined:
                raise
            except (Uncertain, CancelledError):
                if request not in self._app.doubted:
                    self._app.doubted[request] = most
                    await self.settle(most - held)
                raise
        await self.settle(-held)

    async def settle(self, dollars: float) -> None:
        """Counts what has been billed already, whether or not it fits. A negative sum is a refund."""
        if dollars:
            await self._context.engine.charge(dollars, force=True)

    def _turn_the_day(self) -> None:
        if self._app.billing_day != self._today:
            self._app.billing_day, self._app.billed, self._app.doubted = self._today, set(), {}

    def _unbilled(self, kind: str, ids: Iterable[str]) -> set[str]:
        self._turn_the_day()
        return {f"{kind}:{each}" for each in ids} - self._app.billed

    def unpaid(self, post_ids: Iterable[str]) -> int:
        return len(self._unbilled("post", post_ids))

    def bill(self, post_ids: Iterable[str], user_ids: Iterable[str]) -> float:
        """The price of what a read returned."""
        posts, users = self._unbilled("post", post_ids), self._unbilled("user", user_ids)
        self._app.billed |= posts | users
        prices = self._context.settings.prices
        return len(posts) * prices.read_post + len(users) * prices.read_user
