"""Decides, just before the model is asked, whether a mention is answered, and fetches what came before it."""

from dataclasses import dataclass

from greenroom.core.integration import Context
from greenroom.core.observation import Observation, Turn
from greenroom.networks.x.allowance import ANCESTORS, Allowance
from greenroom.networks.x.consent import Consent
from greenroom.networks.x.reads import Reads
from greenroom.networks.x.retention import DELETED, Retention
from greenroom.networks.x.settings import XSettings
from greenroom.networks.x.shapes import Post, post_url
from greenroom.networks.x.text import without_addressees
from greenroom.networks.x.tools import QUOTE


@dataclass(frozen=True)
class Answering:
    context: Context[XSettings]
    reads: Reads
    consent: Consent
    retention: Retention
    allowance: Allowance

    async def expand(self, mention: Observation) -> Observation:
        expanded = await self._expand(mention)
        await self.allowance.release(mention)
        return expanded

    async def _expand(self, mention: Observation) -> Observation:
        engine, settings, random = self.context.engine, self.context.settings, self.context.random
        if settings.never_answer and not mention.author:  # X can leave a user out of a page
            users = (await self.reads.posts([mention.refs["post_id"]], with_authors=True)).includes.users
            mention = mention.but(author=next((u.username for u in users if u.id == mention.refs["author_id"]), ""))
        if objection := await self.consent.objection(mention):
            return mention.but(skip=objection)
        await self.reads.meter.require(settings.prices.reply)
        names = {mate.remote_id: mate.handle for mate in (await engine.castmates()).values()}
        is_castmate = mention.refs["author_id"] in names
        if is_castmate and random.random() >= settings.reply_probability:
            return mention.but(skip="the castmate goes unanswered this time (x.reply_probability)")
        if (earlier := await self._earlier(mention)) is None:
            return mention.but(text="", skip=DELETED)
        names |= {mention.refs["author_id"]: mention.author, (await engine.standing()).remote_id: "you"}
        await self.retention.track({post.id: mention.key for post in earlier if names.get(post.author_id) != "you"})
        turns = [Turn(author=names.get(p.author_id) or "someone", text=without_addressees(p.text)) for p in earlier]
        quotes = settings.may_quote and not is_castmate and random.random() < settings.quote_probability
        return mention.but(context=tuple(turns), tools=(QUOTE.name, *mention.tools) if quotes else mention.tools)

    async def expand_request(self, request: Observation) -> Observation:
        """For a reply whose text the owner gives. The post's own text is not kept, so there is none to erase."""
        if not (post_id := request.refs["post_id"]).isdecimal():
            return request.but(skip="it is not the id of a post on X")
        if not (page := await self.reads.posts([post_id], with_authors=True)).data:
            return request.but(skip="X does not show it")
        post = page.data[0]
        request = request.but(
            author=next((user.username for user in page.includes.users if user.id == post.author_id), ""),
            url=post_url(post.id),
            thread=f"x:{post.conversation_id or post.id}",
            refs={**request.refs, "author_id": post.author_id},
        )
        return request.but(skip=await self.consent.objection(request))

    async def _earlier(self, mention: Observation) -> list[Post] | None:
        """The thread's first post and the latest before the mention, oldest first. None if it was deleted."""
        post_id, parent_id = mention.refs["post_id"], mention.refs.get("parent_id")
        page = await self.reads.posts(sorted({post_id, mention.refs["root_id"], parent_id or post_id}))
        if post_id in page.gone:
            return None
        posts = {post.id: post for post in page.data if post.id != post_id}
        for _ in range(ANCESTORS - 1):
            parent_id = posts[parent_id].parent_id if parent_id in posts else None
            if parent_id and parent_id not in posts:
                posts |= {post.id: post for post in (await self.reads.posts([parent_id])).data}
        return sorted(posts.values(), key=lambda post: int(post.id))
