"""Sends writes to X, one post for each claim, and finds out what became of lost ones."""

from dataclasses import dataclass
from typing import Any

from greenroom.core.action import Action, Receipt
from greenroom.core.clock import MINUTE
from greenroom.core.errors import Refused, ServiceError, Uncertain, Withheld
from greenroom.core.integration import Context
from greenroom.networks.x.consent import Consent
from greenroom.networks.x.failures import Duplicate
from greenroom.networks.x.reads import Reads
from greenroom.networks.x.routing import Routing
from greenroom.networks.x.settings import XSettings
from greenroom.networks.x.shapes import Created, Liked, Post, post_url
from greenroom.networks.x.text import gist, has_link
from greenroom.networks.x.tools import ANSWERS, LIKE, QUOTE, REPLY, parts_of

_CLOCK_SKEW = 2 * MINUTE
_MOST_PAGES = 25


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

    def matches(self, post: Post) -> bool:
        """Whether a post of the account is this one."""
        target = (post.parent_id, post.refers_to("quoted") if self.quoted_id else None)
        return target == (self.parent_id, self.quoted_id) and gist(post.text) == gist(self.text)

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
        if "mention" in action.arguments and not self.context.settings.may_mention_castmates and not action.progress:
            raise Withheld("it mentions a castmate, and x.may_mention_castmates has been turned off since")
        if action.tool == LIKE.name:
            await self.consent.confirm(action)
            return await self._like(action.refs["post_id"])
        post = NextPost.of(action)
        try:
            await self.consent.confirm(action)
            async with self.reads.meter.paying(self._price(action, post)):
                created = await self.reads.client.call("POST", "/tweets", Created, body=post.body)
        except Refused as refusal:
            if isinstance(refusal, Duplicate) and (receipt := await self._earlier_attempt(action)):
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

    async def _like(self, post_id: str) -> Receipt:
        me = (await self.context.engine.standing()).remote_id
        async with self.reads.meter.paying(self.context.settings.prices.like):
            reply = await self.reads.client.call("POST", f"/users/{me}/likes", Liked, body={"tweet_id": post_id})
            if not reply.data.liked:
                raise Refused("X did not record the like")
        return Receipt(url=post_url(post_id))

    async def _landed(self, action: Action, post: NextPost, post_id: str) -> Receipt:
        await Routing(self.context.engine).note_writer(post_id, action.character)
        sent = [*post.sent, post_id]
        unfinished = len(sent) < post.total
        note = f"{len(sent)} of its {post.total} posts are out" if unfinished else ""
        return Receipt(
            remote_id=sent[0], url=post_url(sent[0]), unfinished=unfinished, note=note, progress={"sent": sent}
        )

    async def _earlier_attempt(self, action: Action) -> Receipt | None:
        try:
            return await self._find(action, action.created_at)
        except ServiceError as error:
            # Not `NotSent`, which would have a duplicate tried again.
            raise Uncertain(f"X called it a duplicate, and the first could not be looked up ({error})") from error

    async def look_up(self, action: Action) -> Receipt | None:
        if action.tool == LIKE.name:
            return None  # X does not say, and a repeated like changes nothing
        is_first_try = action.attempts == len(action.progress.get("sent", ())) + 1
        return await self._find(action, action.sent_at if action.sent_at and is_first_try else action.created_at)

    async def _find(self, action: Action, since: float) -> Receipt | None:
        """Follows a thread as far as it is on X. An answer in other words counts, since a post gets only one."""
        posts, receipt = await self._own_posts(since - _CLOCK_SKEW), None
        while not receipt or receipt.unfinished:
            wanted = NextPost.of(action)
            if not (post := next(filter(wanted.matches, posts), None)):
                break
            receipt = await self._landed(action, wanted, post.id)
            action = action.but(progress=receipt.progress or {})
        if receipt or action.tool not in ANSWERS:
            return receipt
        answers = (post for post in posts if action.refs["post_id"] in (post.parent_id, post.refers_to("quoted")))
        note = "the account has answered this in other words"
        return next((Receipt(remote_id=post.id, url=post_url(post.id), note=note) for post in answers), None)

    async def _own_posts(self, since: float) -> list[Post]:
        me, token = (await self.context.engine.standing()).remote_id, None
        posts: list[Post] = []
        for _ in range(_MOST_PAGES):
            page = await self.reads.own_posts(me, since, token)
            posts += page.data
            if not (token := page.meta.next_token):
                break
        return posts
