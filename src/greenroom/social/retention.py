"""Erases a post within a day of its deletion, on a network that requires it."""

from collections.abc import Iterable, Mapping

from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.observation import Cursor, Findings, Record
from greenroom.core.saved import Saved
from greenroom.social.account import Account
from greenroom.social.failures import OverBudget
from greenroom.social.network import LooksUp

MOST_AT_ONCE = 100
"""The most ids in one look-up."""
RETRY_SECONDS = 15 * MINUTE
"""After a check that failed. Waiting for the next regular one would overrun the day."""


class Copy(Record):
    """One post's text, stored in one observation as its subject or its context."""

    post_id: str
    key: str
    at: float


class LastCheck(Record):
    at: float = 0.0


class Retention:
    """The list of stored posts. Each character keeps its own, so that only one unit of work ever writes it."""

    def __init__(self, account: Account) -> None:
        self._account, self._engine = account, account.engine
        self._copies: Saved[list[Copy]] = Saved(f"copies:{account.context.profile.id}", list[Copy], [])
        self.why_deleted = f"it was deleted on {account.rules.title}"

    async def copies(self) -> list[Copy]:
        return await self._copies.fetch(self._engine)

    async def track(self, keys: Mapping[str, str]) -> None:
        """Takes observation keys by post id. Called before the text is stored."""
        if keys and self._account.rules.must_erase:
            now = self._account.context.clock.now()
            new = [Copy(post_id=post_id, key=key, at=now) for post_id, key in keys.items()]
            await self._copies.store(self._engine, [*await self.copies(), *new])

    async def _erase(self, doomed: Iterable[Copy], reason: str) -> None:
        if keys := {copy.key for copy in doomed}:
            await self._engine.forget(keys, reason)
            await self._copies.store(self._engine, [copy for copy in await self.copies() if copy.key not in keys])

    async def recheck(self, network: LooksUp, cursor: Cursor) -> Findings:
        now, settings, rules = self._account.context.clock.now(), self._account.settings, self._account.rules
        too_old = [copy for copy in await self.copies() if copy.at < now - settings.recheck_days * DAY]
        await self._erase(too_old, f"posts from {rules.title} are kept only for {rules.name}.recheck_days")
        copies, checked_at = await self.copies(), LastCheck.model_validate(cursor).at
        # Newest first, so that a short budget keeps what is most useful.
        ids = [*dict.fromkeys(copy.post_id for copy in sorted(copies, key=lambda copy: -copy.at))]
        for start in range(0, len(ids), MOST_AT_ONCE):
            batch = ids[start : start + MOST_AT_ONCE]
            try:
                gone, reason = (await network.look_up(batch)).gone, self.why_deleted
            except OverBudget as error:
                # The budget is renewed within the day. Only what it cannot pay for even then is erased.
                if now < max(checked_at, min(copy.at for copy in copies if copy.post_id in batch)) + DAY:
                    return Findings(again_in=min(RETRY_SECONDS, DAY - now % DAY))
                gone, reason = set(batch), f"it could not be checked for deletion on {rules.title}: {error}"
            await self._erase([copy for copy in copies if copy.post_id in gone], reason)
        # Where a post is billed once a day, a check at midnight makes the day's later ones free.
        again_in = min(settings.recheck_hours * HOUR, DAY - now % DAY)
        return Findings(cursor=LastCheck(at=now).model_dump(), again_in=again_in)
