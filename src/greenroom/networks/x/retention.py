"""X's rule that a post which is deleted there is erased here within a day."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pydantic import TypeAdapter

from greenroom.core.clock import DAY, HOUR, MINUTE
from greenroom.core.integration import Context
from greenroom.core.observation import Cursor, Findings, Record
from greenroom.networks.x.billing import OverCap
from greenroom.networks.x.reads import MOST_AT_ONCE, Reads
from greenroom.networks.x.settings import XSettings

DELETED = "it was deleted on X"
RETRY_SECONDS = 15 * MINUTE
"""After a check that failed. Waiting for the next regular one would overrun X's day."""
_TOO_OLD = "posts from X are kept only for x.recheck_days"
_UNCHECKED = "it could not be checked for deletion on X"


class Copy(Record):
    """One post's text, stored in one observation as its subject or its context."""

    post_id: str
    key: str
    at: float


_COPIES = TypeAdapter(list[Copy])


@dataclass(frozen=True)
class Retention:
    """Each character keeps its own list, so that only one unit of work ever writes it."""

    context: Context[XSettings]
    reads: Reads

    async def copies(self) -> list[Copy]:
        return _COPIES.validate_python(await self.context.engine.load(f"copies:{self.context.profile.id}") or [])

    async def _save(self, copies: list[Copy]) -> None:
        await self.context.engine.save(f"copies:{self.context.profile.id}", _COPIES.dump_python(copies))

    async def track(self, keys: Mapping[str, str]) -> None:
        """Takes observation keys by post id. Called before the text is stored."""
        if keys:
            now = self.context.clock.now()
            new = [Copy(post_id=post_id, key=key, at=now) for post_id, key in keys.items()]
            await self._save([*await self.copies(), *new])

    async def _erase(self, doomed: Iterable[Copy], reason: str) -> None:
        if keys := {copy.key for copy in doomed}:
            await self.context.engine.forget(keys, reason)
            await self._save([copy for copy in await self.copies() if copy.key not in keys])

    async def recheck(self, cursor: Cursor) -> Findings:
        now = self.context.clock.now()
        oldest = now - self.context.settings.recheck_days * DAY
        await self._erase([copy for copy in await self.copies() if copy.at < oldest], _TOO_OLD)
        copies = await self.copies()
        # Newest first, so that a short budget keeps what is most useful.
        ids = sorted({copy.post_id for copy in copies}, key=int, reverse=True)
        for start in range(0, len(ids), MOST_AT_ONCE):
            batch = ids[start : start + MOST_AT_ONCE]
            try:
                gone, reason = (await self.reads.posts(batch)).gone, DELETED
            except OverCap as error:
                # X allows a day, within which the budget is renewed. Only what it cannot pay for even then is erased.
                unchecked_since = max(cursor.get("at", 0), min(copy.at for copy in copies if copy.post_id in batch))
                if now < unchecked_since + DAY:
                    return Findings(again_in=min(RETRY_SECONDS, DAY - now % DAY))
                gone, reason = set(batch), f"{_UNCHECKED}: {error}"
            await self._erase([copy for copy in copies if copy.post_id in gone], reason)
        # A post is billed once a day, so a check at midnight makes the day's later ones free.
        return Findings(cursor={"at": now}, again_in=min(self.context.settings.recheck_hours * HOUR, DAY - now % DAY))
