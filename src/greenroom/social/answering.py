"""Finds posts to answer, decides just before the model is asked whether one is answered, and fetches its thread."""

import re
from dataclasses import dataclass

from greenroom.core.observation import Findings, Kind, Observation, Turn
from greenroom.core.tool import Role
from greenroom.social.account import Account
from greenroom.social.mentions import not_for_us, subject_for
from greenroom.social.network import Feeds, LooksUp, Target
from greenroom.social.retention import Retention


@dataclass(frozen=True)
class Answering:
    account: Account

    async def finds(self, feeds: Feeds) -> Findings:
        account, tools = self.account, self.account.tools
        me, cast = await account.engine.standing(), await account.engine.castmates()
        posts = [post for post in await feeds.feed() if not not_for_us(post, me, cast)]
        offered = (tools.comment.name, tools.like.name, tools.follow.name)
        found = [subject_for(account, post, "{author} wrote:").but(kind=Kind.FIND, tools=offered) for post in posts]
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
        subject = await self._in_thread(subject, cast | {target.author_id: subject.author})
        may_quote = account.may_quote and subject.kind is Kind.REPLY and not (is_castmate or subject.skip)
        quotes = may_quote and random.random() < settings.quote_probability
        return subject.but(tools=(account.tools.quote.name, *subject.tools)) if quotes else subject

    async def _in_thread(self, subject: Observation, handles: dict[str, str]) -> Observation:
        account, retention = self.account, Retention(self.account)
        if (earlier := await account.network.ancestors(Target.of(subject))) is None:
            return subject.but(text="", skip=retention.why_deleted)
        me = (await account.engine.standing()).remote_id
        await retention.track({post.id: subject.key for post in earlier if post.author.id != me})
        handles, text = handles | {me: "you"}, account.rules.without_addressees
        earlier = sorted(earlier, key=lambda post: post.position)
        turns = [Turn(author=handles.get(post.author.id) or "someone", text=text(post.text)) for post in earlier]
        return subject.but(context=tuple(turns))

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
        return request.but(skip=await self.account.objection(request))
