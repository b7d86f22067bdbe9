"""Feeds the shared policy with what people say on X, and with X's caps."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from greenroom.core.action import Action
from greenroom.core.clock import DAY
from greenroom.core.integration import Context
from greenroom.core.observation import Observation
from greenroom.networks.x.reads import FEWEST, Reads
from greenroom.networks.x.settings import XSettings
from greenroom.networks.x.shapes import Post
from greenroom.networks.x.tools import ANSWERS, POST
from greenroom.social.failures import Declined, before_sending
from greenroom.social.policy import Cap, Person, Policy
from greenroom.social.wishes import wish_in


def _author(subject: Observation) -> Person:
    return Person(subject.refs.get("author_id", ""), subject.author)


@dataclass(frozen=True)
class Consent:
    context: Context[XSettings]
    reads: Reads

    @property
    def _policy(self) -> Policy:
        why = "its author is treated as having opted out (x.never_answer)"
        return Policy(self.context, self.context.settings.never_answer, why)

    @property
    def _caps(self) -> tuple[Cap, ...]:
        settings = self.context.settings
        too_deep = "this conversation has gone deep enough (x.max_replies_per_conversation)"
        too_many = "its author has had enough answers for one day (x.max_replies_per_person)"
        return (
            Cap(ANSWERS, settings.max_replies_per_conversation, too_deep),
            Cap(ANSWERS, settings.max_replies_per_person, too_many, DAY),
        )

    async def hear(self, mentions: Iterable[Post], handle: str) -> set[str]:
        """Records the wishes in them, and returns the ids of the opt-outs."""
        wishes = [(post, wish_in(post.text, handle)) for post in mentions if not post.refers_to("retweeted")]
        for post, wish in wishes:
            if wish is not None:
                await self._policy.record_wish(Person(post.author_id), int(post.id), is_out=wish)
        return {post.id for post, wish in wishes if wish}

    async def heard_up_to(self, post_id: str) -> None:
        await self.context.engine.save("heard", post_id)

    async def note_backlog(self, *, exists: bool) -> None:
        """Whether some mentions wait unread."""
        if bool(await self.context.engine.load("backlog")) != exists:
            await self.context.engine.save("backlog", exists or None)

    async def objection(self, subject: Observation) -> str | None:
        return await self._policy.objection(_author(subject), subject, self._caps)

    async def confirm(self, action: Action) -> None:
        """Raises unless it may leave: a draft can wait a day, and its addressee may have said stop a second ago."""
        subject = action.subject
        if action.tool == POST.name:
            if handle := action.arguments.get("mention"):
                mates = (await self.context.engine.castmates([handle])).values()
                await self._policy.confirm(Person(next((mate.remote_id for mate in mates), ""), handle), subject)
            return
        await self._policy.confirm(_author(subject), subject, self._caps if action.tool in ANSWERS else ())
        async with before_sending(self.context.settings.timeout_seconds / 2):
            await self._catch_up(_author(subject), action.refs["post_id"])
        await self._policy.confirm(_author(subject), subject)

    async def _catch_up(self, author: Person, post_id: str) -> None:
        """Hears what no poll has reached. Of a flood, only this author's posts are paid for if X can search."""
        engine = self.context.engine
        me, heard = await engine.standing(), await engine.load("heard")
        is_flood, may_search, token, newest = await engine.load("backlog"), bool(author.id), None, None
        while True:
            if is_flood and may_search:
                may_search = False
                with suppress(Declined):
                    await self.hear((await self.reads.mentions_by(author.id, me.handle)).data, me.handle)
                    return
            page = await self.reads.mentions(me.remote_id, heard or post_id, token, FEWEST, with_authors=False)
            await self.hear(page.data, me.handle)
            newest, token, is_flood = newest or page.newest_id, page.meta.next_token, True
            if not token:
                break
        if heard and newest:
            await self.heard_up_to(newest)
