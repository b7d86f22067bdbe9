"""Sends a text part by part, one post for each claim, and finds out what became of lost ones."""

from dataclasses import dataclass

from greenroom.core.action import Action, Receipt
from greenroom.core.clock import MINUTE
from greenroom.core.errors import Refused, ServiceError, Uncertain
from greenroom.core.observation import Record
from greenroom.social.account import Account, author_of, writer_of
from greenroom.social.failures import Duplicate
from greenroom.social.network import Follows, Likes, Post, Quotes, Target

_CLOCK_SKEW = 2 * MINUTE


class Progress(Record):
    sent: tuple[str, ...] = ()
    """The ids of the parts that are out."""


@dataclass(frozen=True)
class Part:
    """The first post of an action that is not known to be out."""

    text: str
    reply_to: Target | None
    quoted: Target | None
    key: str
    sent: tuple[str, ...]
    total: int


@dataclass(frozen=True)
class Sending:
    account: Account

    def _next_part(self, action: Action) -> Part:
        tools = self.account.tools
        parts, sent = tools.parts(action.arguments), Progress.model_validate(action.progress).sent
        target = Target.of(action) if action.tool in tools.answers else None
        reply_to, quoted = (None, target) if action.tool == tools.quote.name else (target, None)
        if sent:
            reply_to = Target(post_id=sent[-1], root_id=sent[0])
        key = f"{action.created_at * 10**6:.0f}-{action.id}-{len(sent)}"
        return Part(parts[len(sent)], reply_to, quoted, key, sent, len(parts))

    def _is_gesture(self, action: Action) -> bool:
        return action.tool in (self.account.tools.like.name, self.account.tools.follow.name)

    async def send(self, action: Action) -> Receipt:
        if self._is_gesture(action):
            return await self._gesture(action)
        part = self._next_part(action)
        try:
            await self.account.confirm(action)
            post_id = await self._publish(action, part)
        except Refused as refusal:
            if isinstance(refusal, Duplicate) and (receipt := await self._earlier_attempt(action)):
                return receipt
            if part.sent:
                return Receipt(note=f"only {len(part.sent)} of its {part.total} posts went out: {refusal}")
            raise
        return await self._landed(action, part, post_id)

    async def _publish(self, action: Action, part: Part) -> str:
        network = self.account.network
        if part.quoted and isinstance(network, Quotes):
            return await network.quote(part.text, part.quoted, part.key)
        pictures = [] if part.sent else [picture.read(self.account.context.data) for picture in action.pictures]
        return await network.publish(part.text, part.reply_to, pictures, part.key)

    async def _gesture(self, action: Action) -> Receipt:
        network, target = self.account.network, Target.of(action)
        await self.account.confirm(action)
        if action.tool == self.account.tools.like.name and isinstance(network, Likes):
            await network.like(target)
        elif action.tool == self.account.tools.follow.name and isinstance(network, Follows):
            await network.follow(author_of(action.subject))
        else:
            raise Refused(f"{action.tool} cannot be sent here")
        return Receipt(url=self.account.rules.post_url(target.post_id))

    async def _landed(self, action: Action, part: Part, post_id: str) -> Receipt:
        await writer_of(post_id).store(self.account.engine, action.character)
        sent = (*part.sent, post_id)
        return Receipt(
            remote_id=sent[0],
            url=self.account.rules.post_url(sent[0]),
            unfinished=len(sent) < part.total,
            note=f"{len(sent)} of its {part.total} posts are out" if len(sent) < part.total else "",
            progress=Progress(sent=sent).model_dump(mode="json"),
        )

    async def _earlier_attempt(self, action: Action) -> Receipt | None:
        try:
            return await self._find(action, action.created_at)
        except ServiceError as error:
            # Not `NotSent`, which would have a duplicate tried again.
            title = self.account.rules.title
            raise Uncertain(f"{title} called it a duplicate, and the first could not be looked up ({error})") from error

    async def look_up(self, action: Action) -> Receipt | None:
        if self._is_gesture(action):
            return None  # a repeat changes nothing
        is_first_try = action.attempts == len(Progress.model_validate(action.progress).sent) + 1
        return await self._find(action, action.sent_at if action.sent_at and is_first_try else action.created_at)

    def _is(self, part: Part, post: Post) -> bool:
        is_placed = post.parent_id == (part.reply_to and part.reply_to.post_id)
        is_placed &= not part.quoted or post.quoted_id == part.quoted.post_id
        return is_placed and self.account.rules.gist(post.text) == self.account.rules.gist(part.text)

    async def _find(self, action: Action, since: float) -> Receipt | None:
        """Follows a thread as far as it is out. An answer in other words counts, since a post gets only one."""
        part, receipt = self._next_part(action), None
        posts = await self.account.network.find_sent(part.key, part.text, since - _CLOCK_SKEW)
        while post := next((post for post in posts if self._is(part, post)), None):
            if not (receipt := await self._landed(action, part, post.id)).unfinished:
                break
            part = self._next_part(action.but(progress=receipt.progress or {}))
        if receipt or action.tool not in self.account.tools.answers:
            return receipt
        answers = (post.id for post in posts if Target.of(action).post_id in (post.parent_id, post.quoted_id))
        note, url = "the account has answered this in other words", self.account.rules.post_url
        return next((Receipt(remote_id=each, url=url(each), note=note) for each in answers), None)
