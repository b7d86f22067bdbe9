"""Counts X's charges against the character's daily cap: reserved before a request, and settled after it."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from greenroom.core.clock import DAY, MINUTE
from greenroom.core.errors import NotSent, Refused
from greenroom.core.integration import Context
from greenroom.integrations.x.client import App
from greenroom.integrations.x.settings import XSettings


class OverCap(NotSent):
    def __init__(self) -> None:
        # Asked again well before midnight, since the owner may raise the cap.
        message = "today's budget has no room for X's charges. Raise budget.dollars, or wait for midnight UTC."
        super().__init__(message, retry_after=15 * MINUTE)


class Meter:
    def __init__(self, context: Context[XSettings], app: App) -> None:
        self._context = context
        self._app = app
        self._overdraft_key = f"overdrawn:{context.profile.id}"

    @property
    def _today(self) -> int:
        return int(self._context.clock.now() // DAY)

    async def is_overdrawn(self) -> bool:
        """Saved, or each restart and each further worker would overdraw once more."""
        return bool(await self._context.desk.load(self._overdraft_key) == self._today)

    async def require(self, dollars: float) -> None:
        """Raises unless so much could be spent now."""
        async with self.paying(dollars):
            await self.settle(-dollars)

    @asynccontextmanager
    async def paying(self, dollars: float) -> AsyncIterator[None]:
        """X bills no failed request, so only a success or a doubt keeps the charge."""
        if dollars and not await self._context.desk.charge(dollars):
            raise OverCap
        try:
            yield
        except (NotSent, Refused):
            await self.settle(-dollars)
            raise

    async def settle(self, dollars: float) -> None:
        """Counts what has been billed already, whether or not it fits. A negative sum is a refund."""
        if dollars and not await self._context.desk.charge(dollars):
            await self._context.desk.charge(dollars, force=True)
            await self._context.desk.save(self._overdraft_key, self._today)

    def _unbilled(self, kind: str, ids: Iterable[str]) -> set[str]:
        if self._app.billing_day != self._today:
            self._app.billing_day, self._app.billed = self._today, set()
        return {f"{kind}:{each}" for each in ids} - self._app.billed

    def quote(self, post_ids: Iterable[str]) -> float:
        return len(self._unbilled("post", post_ids)) * self._context.settings.prices.read_post

    def bill(self, post_ids: Iterable[str], user_ids: Iterable[str]) -> float:
        """The price of what a read returned."""
        posts, users = self._unbilled("post", post_ids), self._unbilled("user", user_ids)
        self._app.billed |= posts | users
        prices = self._context.settings.prices
        return len(posts) * prices.read_post + len(users) * prices.read_user
