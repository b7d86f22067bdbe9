"""Sends a text part by part, one post for each claim, and finds out what became of lost ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from greenroom.core.action import Action, Receipt, State
from greenroom.core.clock import MINUTE
from greenroom.core.errors import NeverArrived, NotSent, Refused, ServiceError, Uncertain
from greenroom.core.integration import SaveProgress
from greenroom.core.observation import Record
from greenroom.social.account import Account, author_of, writer_of
from greenroom.social.bot_label import BotLabel
from greenroom.social.failures import Duplicate, before_sending
from greenroom.social.network import Follows, Likes, ListsAnswers, MarksBots, Post, Quotes, Staged, Target, WritesOnce
from greenroom.social.tools import Prepared

_CLOCK_SKEW = 2 * MINUTE


class Progress(Record):
    sent: tuple[str, ...] = ()
    """The ids of the parts that are out."""
    sizes: tuple[int, ...] = ()
    """The characters in each part of an unfinished thread, so that a change of limit repeats and skips none."""
    staged: Staged | None = None
    """The next part, from just before it is sent."""
    staged_in: float | None = None
    """When the claim that sent it was made."""


@dataclass(frozen=True)
class Part:
    """The first post of an action that is not known to be out."""

    text: str
    reply_to: Target | None
    quoted: Target | None
    key: str
    sent: tuple[str, ...]
    sizes: tuple[int, ...]

    @property
    def total(self) -> int:
        return len(self.sizes)


def _cut(text: str, sizes: Iterable[int]) -> Iterator[str]:
    for size in sizes:
        yield (text := text.lstrip())[:size]
        text = text[size:]


@dataclass(frozen=True)
class Sending:
    account: Account

    def _next_part(self, action: Action) -> Part:
        tools, progress = self.account.tools, Progress.model_validate(action.progress)
        parts, sent = [*_cut(action.content, progress.sizes)] or tools.parts(action.arguments), progress.sent
        warning = Prepared.model_validate(action.arguments).content_warning
        target = Target.of(action).but(warning=warning) if action.tool in tools.answers else None
        reply_to, quoted = (None, target) if action.tool == tools.quote.name else (target, None)
        if sent:
            reply_to = Target(post_id=sent[-1], root_id=sent[0])
        key = f"{action.created_at * 10**6:.0f}-{action.id}-{len(sent)}"
        return Part(parts[len(sent)], reply_to, quoted, key, sent, tuple(map(len, parts)))

    def _is_gesture(self, action: Action) -> bool:
        return action.tool in (self.account.tools.like.name, self.account.tools.follow.name)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        if isinstance(network := self.account.network, MarksBots):
            if action.tool == self.account.tools.bot_label.name:
                await network.mark_as_bot()
                return Receipt()
            await BotLabel(self.account, network).require(action)
        if self._is_gesture(action):
            return await self._gesture(action)
        part = self._next_part(action)
        try:
            await self.account.confirm(action)
            post_id = await self._publish(action, part, save)
        except Refused as refusal:
            if isinstance(refusal, Duplicate) and (receipt := await self._earlier_attempt(action)):
                return receipt
            if part.sent:
                return Receipt(note=f"only {len(part.sent)} of its {part.total} posts went out: {refusal}")
            raise
        return await self._landed(action, part, post_id)

    async def _publish(self, action: Action, part: Part, save: SaveProgress) -> str:
        network = self.account.network
        if part.quoted and isinstance(network, Quotes):
            return await network.quote(part.text, part.quoted, part.key)
        pictures = [] if part.sent else [picture.read(self.account.context.data) for picture in action.pictures]
        if not isinstance(network, WritesOnce):
            return await network.publish(part.text, part.reply_to, pictures, part.key)
        progress = Progress.model_validate(action.progress)
        async with before_sending(self.account.settings.timeout_seconds):
            staged = await network.stage(part.text, part.reply_to, pictures, part.key, progress.staged)
        await save(progress.but(staged=staged, staged_in=action.sent_at).model_dump(mode="json"))
        try:
            return await network.commit(staged)
        except (NotSent, Refused):
            await save(action.progress)  # nothing is out, so the owner may still edit it
            raise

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
        is_unfinished = len(sent) < part.total
        sizes = part.sizes if is_unfinished else ()
        return Receipt(
            remote_id=sent[0],
            url=self.account.rules.post_url(sent[0]),
            unfinished=is_unfinished,
            note=f"{len(sent)} of its {part.total} posts are out" if is_unfinished else "",
            progress=Progress(sent=sent, sizes=sizes).model_dump(mode="json", exclude_defaults=True),
        )

    async def _earlier_attempt(self, action: Action) -> Receipt | None:
        try:
            return await self._find(action, action.created_at)
        except ServiceError as error:
            # Not `NotSent`, which would have a duplicate tried again.
            title = self.account.rules.title
            raise Uncertain(f"{title} called it a duplicate, and the first could not be looked up ({error})") from error

    async def look_up(self, action: Action) -> Receipt | None:
        if self._is_gesture(action) or action.tool == self.account.tools.delete.name:
            return None  # a repeat changes nothing
        network = self.account.network
        if action.tool == self.account.tools.bot_label.name and isinstance(network, MarksBots):
            return Receipt() if await network.is_marked_as_bot() else self._send_again(action)
        if isinstance(network, WritesOnce):
            return await self._settle(network, action)
        is_first_try = action.attempts == len(Progress.model_validate(action.progress).sent) + 1
        return await self._find(action, action.sent_at if action.sent_at and is_first_try else action.created_at)

    def _send_again(self, action: Action) -> Receipt | None:
        if action.state is State.SENDING:
            raise NeverArrived(f"it has not reached {self.account.rules.title}", retry_after=5)
        return None

    async def _settle(self, network: WritesOnce, action: Action) -> Receipt | None:
        """A post that is absent never arrived, or was deleted. Only an unchanged account rules out the second."""
        part, progress = self._next_part(action), Progress.model_validate(action.progress)
        is_in_doubt = action.state is State.SENDING and progress.staged_in == action.sent_at
        sent = progress.staged if is_in_doubt else None
        # In this order, so that a post which arrives between the two is not taken for a deleted one.
        version = sent and sent.version and await network.version()
        for post in await network.find_sent(part.key, part.text, action.created_at):
            return await self._landed(action, part, post.id)
        if not sent or version == sent.version:
            return self._send_again(action)
        if not version:
            raise Uncertain("the server does not say whether the account has changed")
        why = "it is not there, but the account was changed meanwhile, so it may have been deleted"
        if part.sent:
            return Receipt(note=f"only {len(part.sent)} of its {part.total} posts are out. As for the next, {why}")
        raise Refused(f"{why}. `greenroom review resend {action.id}` sends it again")

    def _is(self, part: Part, post: Post) -> bool:
        is_placed = post.parent_id == (part.reply_to and part.reply_to.post_id)
        is_placed &= not part.quoted or post.quoted_id == part.quoted.post_id
        return is_placed and self.account.rules.gist(post.text) == self.account.rules.gist(part.text)

    async def _find(self, action: Action, since: float) -> Receipt | None:
        """Follows a thread as far as it is out. An answer in other words counts, since a post gets only one."""
        part, receipt = self._next_part(action), None
        network = self.account.network
        posts = await network.find_sent(part.key, part.text, since - _CLOCK_SKEW)
        if part.reply_to and isinstance(network, ListsAnswers):
            posts = [*posts, *await network.answers_to(part.reply_to)]
        while post := next((post for post in posts if self._is(part, post)), None):
            if not (receipt := await self._landed(action, part, post.id)).unfinished:
                break
            part = self._next_part(action.but(progress=receipt.progress or {}))
        if receipt or action.tool not in self.account.tools.answers:
            return receipt
        answers = (post.id for post in posts if Target.of(action).post_id in (post.parent_id, post.quoted_id))
        note, url = "the account has answered this in other words", self.account.rules.post_url
        return next((Receipt(remote_id=each, url=url(each), note=note) for each in answers), None)
