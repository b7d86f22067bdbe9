"""Finds posts to answer, decides just before the model is asked whether one is answered, and fetches its thread."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.core.observation import Findings, Kind, Observation, Turn
from greenroom.core.tool import Role
from greenroom.social.account import Account
from greenroom.social.mentions import not_for_us, subject_for
from greenroom.social.network import Feeds, LooksUp, Post, Target
from greenroom.social.retention import Retention


def _showable(earlier: Sequence[Post], target: Target, me: str) -> list[Post]:
    """Of the private posts above one, only those between the account and its author, and only if it is private too."""
    theirs = {post.id for post in earlier if post.author.id == target.author_id}
    between = theirs | {post.id for post in earlier if post.author.id == me and post.parent_id in theirs}
    allowed = between if target.is_private else set()
    return [post for post in earlier if not post.off_limits and (post.id in allowed or not post.is_private)]


@dataclass(frozen=True)
class Answering:
    account: Account

    def find(self, post: Post) -> Observation:
        tools = self.account.tools
        offered = (tools.comment.name, tools.like.name, tools.follow.name)
        return subject_for(self.account, post, "{author} wrote").but(kind=Kind.FIND, tools=offered)

    async def finds(self, feeds: Feeds) -> Findings:
        account = self.account
        me, cast = await account.engine.standing(), await account.engine.castmates()
        posts = [post for post in await feeds.feed() if not (post.is_private or not_for_us(post, me, cast))]
        found = [*map(self.find, posts)]
        await Retention(account).track({post.id: each.key for post, each in zip(posts, found, strict=True)})
        return Findings(found)

    async def expand(self, subject: Observation) -> Observation:
        account, settings, target = self.account, self.account.settings, Target.of(subject)
        if settings.never_answer and not subject.author and isinstance(account.network, LooksUp):
            found = await account.network.look_up([target.post_id], with_authors=True)  # a page can lack a user
            subject = subject.but(author=next((post.author.handle for post in found.posts), ""))
        if objection := await account.objection(subject):
            return subject.but(skip=objection)
        if account.meter:
            await account.meter.afford(Role.REPLY)
        cast = {mate.remote_id: mate.handle for mate in (await account.engine.castmates()).values()}
        is_castmate, random = target.author_id in cast, account.context.random
        if is_castmate and random.random() >= settings.reply_probability:
            return subject.but(skip=f"the castmate goes unanswered this time ({account.rules.name}.reply_probability)")
        listed_in = subject.thread
        subject = await self._in_thread(subject, cast | {target.author_id: subject.author})
        if subject.thread != listed_in and (objection := await account.objection(subject)):
            return subject.but(skip=objection)
        may_quote = (
            account.may_quote and subject.kind is Kind.REPLY and not (is_castmate or subject.skip or target.is_private)
        )
        quotes = may_quote and random.random() < settings.quote_probability
        return subject.but(tools=(account.tools.quote.name, *subject.tools)) if quotes else subject

    async def _in_thread(self, subject: Observation, handles: dict[str, str]) -> Observation:
        account, retention, target = self.account, Retention(self.account), Target.of(subject)
        if (earlier := await account.network.ancestors(target)) is None:
            return subject.but(text="", skip=retention.why_deleted)
        me, earlier = (await account.engine.standing()).remote_id, sorted(earlier, key=lambda post: post.position)
        if earlier and target.root_id == target.parent_id:
            root_id = earlier[0].root_id
            subject = subject.but(thread=f"{account.rules.name}:{root_id}", refs=target.but(root_id=root_id).refs)
        earlier = _showable(earlier, target, me)
        await retention.track({post.id: subject.key for post in earlier if post.author.id != me})
        handles = handles | {me: "you"}
        turns = [Turn(author=handles.get(post.author.id) or "someone", text=self._said(post)) for post in earlier]
        return subject.but(context=tuple(turns))

    def _said(self, post: Post) -> str:
        text = self.account.rules.without_addressees(post.text)
        return f"[Content warning: {post.warning}] {text}" if post.warning else text

    async def expand_request(self, request: Observation) -> Observation:
        """For a reply whose text the owner gives. The post's own text is not kept, so there is none to erase."""
        network, rules, post_id = self.account.network, self.account.rules, Target.of(request).post_id
        if not re.fullmatch(rules.post_id, post_id):
            return request.but(skip=f"it is not the id of a post on {rules.title}")
        posts = (await network.look_up([post_id], with_authors=True)).posts if isinstance(network, LooksUp) else ()
        if not posts:
            return request.but(skip=f"{rules.title} does not show it")
        known = subject_for(self.account, posts[0])
        request = request.but(author=known.author, url=known.url, thread=known.thread, refs=known.refs)
        request = request.but(tools=known.tools, label=request.label | known.label, reserved=known.reserved)
        request = request.but(title=known.title or request.title, has_warning=known.has_warning)
        return request.but(skip=posts[0].off_limits or await self.account.objection(request))
