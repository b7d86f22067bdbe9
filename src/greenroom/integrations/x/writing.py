"""Sends writes to X, one post for each claim, and finds out what became of lost ones."""

import asyncio
from dataclasses import dataclass
from typing import Any

from greenroom.core.action import Action, Receipt
from greenroom.core.clock import MINUTE
from greenroom.core.errors import NotSent, Refused, ServiceError, Uncertain
from greenroom.core.integration import Context
from greenroom.integrations.x.consent import OPTED_OUT, Consent
from greenroom.integrations.x.failures import Duplicate
from greenroom.integrations.x.reads import Reads
from greenroom.integrations.x.routing import Routing
from greenroom.integrations.x.settings import XSettings
from greenroom.integrations.x.shapes import Created, Liked, post_url
from greenroom.integrations.x.text import gist, has_link
from greenroom.integrations.x.tools import LIKE, QUOTE, REPLY, parts_of

_CLOCK_SKEW = 2 * MINUTE
_MOST_PAGES = 5


@dataclass(frozen=True)
class NextPost:
    """The first part of an action that is not known to be on X."""

    text: str
    parent_id: str | None
    quoted_id: str | None
    sent: tuple[str, ...]
    total: int

    @classmethod
    def of(cls, action: Action) -> "NextPost":
        parts, sent = parts_of(action.arguments), tuple(action.progress.get("sent", ()))
        parent_id = action.refs["post_id"] if action.tool == REPLY.name else None
        quoted_id = action.refs["post_id"] if action.tool == QUOTE.name else None
        return cls(parts[len(sent)], sent[-1] if sent else parent_id, quoted_id, sent, len(parts))

    @property
    def body(self) -> dict[str, Any]:
        reply = {"reply": {"in_reply_to_tweet_id": self.parent_id}} if self.parent_id else {}
        return {"text": self.text, **reply, **({"quote_tweet_id": self.quoted_id} if self.quoted_id else {})}


@dataclass(frozen=True)
class Writing:
    context: Context[XSettings]
    reads: Reads
    consent: Consent

    async def send(self, action: Action) -> Receipt:
        if action.tool in (REPLY.name, QUOTE.name, LIKE.name):
            await self._confirm_consent(action)
        elif "mention" in action.arguments and not self.context.settings.may_mention_castmates and not action.progress:
            raise Refused("it mentions a castmate, and x.may_mention_castmates has been turned off since")
        if action.tool == LIKE.name:
            return await self._like(action.refs["post_id"])
        post = NextPost.of(action)
        try:
            async with self.reads.meter.paying(self._price(action, post)):
                created = await self.reads.client.call("POST", "/tweets", Created, body=post.body)
        except Refused as refusal:
            is_resent = action.attempts > len(post.sent) + 1
            if isinstance(refusal, Duplicate) and is_resent and (receipt := await self._earlier_attempt(action)):
                return receipt
            if post.sent:
                return Receipt(note=f"only {len(post.sent)} of its {post.total} posts went out: {refusal}")
            raise
        return await self._landed(action, post, created.data.id)

    def _price(self, action: Action, post: NextPost) -> float:
        prices = self.context.settings.prices
        if has_link(post.text):
            return prices.post_with_link
        return prices.reply if action.tool == REPLY.name else prices.post

    async def _confirm_consent(self, action: Action) -> None:
        """A draft may have waited a day for approval, and its addressee may have said stop a second ago."""
        try:
            async with asyncio.timeout(self.context.settings.timeout_seconds / 2):
                await self.consent.catch_up(action.refs["post_id"])
        except (Uncertain, Refused, TimeoutError) as error:
            raise NotSent(f"the mentions could not be checked for an opt-out ({error or 'timed out'})") from error
        if await self.consent.has_opted_out(action.subject):
            raise Refused(OPTED_OUT)

    async def _like(self, post_id: str) -> Receipt:
        me = (await self.context.desk.standing()).remote_id
        async with self.reads.meter.paying(self.context.settings.prices.like):
            reply = await self.reads.client.call("POST", f"/users/{me}/likes", Liked, body={"tweet_id": post_id})
            if not reply.data.liked:
                raise Refused("X did not record the like")
        return Receipt(url=post_url(post_id))

    async def _landed(self, action: Action, post: NextPost, post_id: str) -> Receipt:
        await Routing(self.context.desk).note_writer(post_id, action.character)
        sent = [*post.sent, post_id]
        unfinished = len(sent) < post.total
        note = f"{len(sent)} of its {post.total} posts are out" if unfinished else ""
        return Receipt(
            remote_id=post_id, url=post_url(post_id), unfinished=unfinished, note=note, progress={"sent": sent}
        )

    async def _earlier_attempt(self, action: Action) -> Receipt | None:
        try:
            return await self._find(action, action.created_at)
        except ServiceError as error:
            # Not `NotSent`, which would have a duplicate tried again.
            raise Uncertain(f"X called it a duplicate, and the first could not be looked up ({error})") from error

    async def look_up(self, action: Action) -> Receipt | None:
        if action.tool == LIKE.name:
            return None
        is_resent = action.attempts > len(action.progress.get("sent", ())) + 1
        try:
            return await self._find(action, action.created_at if is_resent else action.sent_at or action.created_at)
        except Refused:
            return None  # being refused the listing says nothing about the write

    async def _find(self, action: Action, since: float) -> Receipt | None:
        me, wanted, token = (await self.context.desk.standing()).remote_id, NextPost.of(action), None
        for _ in range(_MOST_PAGES):
            page = await self.reads.own_posts(me, since - _CLOCK_SKEW, token)
            for post in page.data:
                if post.parent_id == wanted.parent_id and gist(post.text) == gist(wanted.text):
                    return await self._landed(action, wanted, post.id)
            if not (token := page.meta.next_token):
                break
        return None
