"""Has a profile say that it is a bot's before the account writes anything, unless the owner chooses otherwise."""

from dataclasses import dataclass

from greenroom.core.action import QUEUED, Action, State
from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.errors import NotSent
from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Cursor, Findings, Kind, Observation
from greenroom.social.account import Account
from greenroom.social.failures import before_sending
from greenroom.social.network import MarksBots
from greenroom.social.policy import GONE_OUT

REREAD_SECONDS = 2 * MINUTE
"""After the profile could not be read."""
_TRIES_BEFORE_A_PROPOSAL = 3
"""An account's first text may be approved before its profile has been read. So many tries outlast a retry of that."""
_PROPOSED_EVERY = 6 * HOUR
_WHILE_IT_WAITS = 15 * MINUTE
"""Texts wait for the label, so a draft of it that expires is soon followed by another."""
_SETTLED = (*GONE_OUT, State.REJECTED)


@dataclass(frozen=True)
class BotLabel:
    account: Account
    network: MarksBots

    async def _latest(self) -> Action | None:
        return next(iter(await self.account.engine.history(tools=[self.account.tools.bot_label.name], limit=1)), None)

    async def propose(self, cursor: Cursor) -> Findings:
        """Until it is sent or rejected, so that the owner's own choice stands."""
        account, latest, now = self.account, await self._latest(), self.account.context.clock.now()
        if latest and latest.state in QUEUED:
            return Findings(again_in=_WHILE_IT_WAITS)
        if latest and latest.state is not State.EXPIRED and (wait := latest.updated_at + _PROPOSED_EVERY - now) > 0:
            return Findings(again_in=wait)
        if (latest and latest.state in _SETTLED) or await self.network.is_marked_as_bot():
            return Findings(again_in=_PROPOSED_EVERY)
        subject = Observation(
            key=f"{account.rules.name}:bot label:{now:.0f}",
            kind=Kind.TASK,
            tools=(account.tools.bot_label.name,),
            heading=f"Mark the {account.rules.title} profile as a bot's. The rest of it stays as it is. "
            "Posts and replies wait until this is approved or rejected.",
            label=FROM_OWNER,
        )
        return Findings(proposals=[subject], again_in=_WHILE_IT_WAITS)

    async def require(self, text: Action) -> None:
        """Raises `NotSent` while the label is neither on the profile nor turned down."""
        if remedy := await self._remedy(text):
            async with before_sending(self.account.settings.timeout_seconds / 2):
                if not await self.network.is_marked_as_bot():
                    raise NotSent(f"the profile is not marked as a bot's yet. {remedy}")

    async def _remedy(self, text: Action) -> str | None:
        """None if the label is settled, or is not proposed: the owner may have set it, or turned its tool off."""
        account = self.account
        if not (latest := await self._latest()):
            has_written = await account.engine.history(states=[State.PUBLISHED], limit=1)
            return None if has_written or text.setbacks >= _TRIES_BEFORE_A_PROPOSAL else "It has not been proposed yet"
        if latest.state in QUEUED:
            return f"Approve or reject action {latest.id}"
        is_recent = latest.updated_at > account.context.clock.now() - 2 * _PROPOSED_EVERY
        return f"Set that on {account.rules.title}" if is_recent and latest.state not in _SETTLED else None
