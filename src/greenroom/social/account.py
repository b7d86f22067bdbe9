"""One character's account on a network, and whom it may write to there."""

from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from greenroom.core.action import Action
from greenroom.core.clock import DAY
from greenroom.core.errors import Withheld
from greenroom.core.integration import Context, Standing
from greenroom.core.observation import Cursor, Observation
from greenroom.core.saved import Saved
from greenroom.social.failures import before_sending
from greenroom.social.network import Heard, Likes, MentionPage, Metered, Network, Person, Post, Quotes, Target, Varies
from greenroom.social.policy import Cap, Policy
from greenroom.social.settings import SocialSettings
from greenroom.social.tools import Prepared, Tools

HEARD = Saved("heard up to", Heard, Heard())


def author_of(subject: Observation) -> Person:
    return Person(Target.of(subject).author_id, subject.author)


def writer_of(post_id: str | None) -> Saved[str | None]:
    """The id of the character that wrote one of the account's posts."""
    return Saved(f"writer:{post_id}", str, None)


class Account:
    def __init__(self, context: Context[SocialSettings], network: Network) -> None:
        self.context, self.engine, self.settings = context, context.engine, context.settings
        self.network, self.rules = network, network.rules
        self._terms: Mapping[str, Any] = {}
        self.meter = network if isinstance(network, Metered) else None
        self.may_quote = self.settings.may_quote and isinstance(network, Quotes)
        self.may_like = self.settings.may_like and isinstance(network, Likes)
        self.tools = Tools(self.rules, self.settings.max_thread_length)
        name, settings, answers = self.rules.name, self.settings, self.tools.answers
        why = f"its author is treated as having opted out ({name}.never_answer)"
        self._policy = Policy(context, settings.never_answer, why)
        too_deep = f"this conversation has gone deep enough ({name}.max_replies_per_conversation)"
        too_many = f"its author has had enough answers for one day ({name}.max_replies_per_person)"
        self._caps = (
            Cap(answers, settings.max_replies_per_conversation, too_deep),
            Cap(answers, settings.max_replies_per_person, too_many, DAY),
        )

    def adapt(self, standing: Standing) -> bool:
        """Follows the server's own limits, and says whether they have changed."""
        if not isinstance(self.network, Varies) or standing.terms == self._terms:
            return False
        self.network.adopt(standing.terms)
        self.rules, self._terms = self.network.rules, standing.terms
        self.tools = Tools(self.rules, self.settings.max_thread_length)
        return True

    async def hear(self, mentions: Sequence[Post]) -> set[str]:
        """Records the wishes in them, and returns the ids of the opt-outs."""
        me, said = await self.engine.standing(), [post for post in mentions if not post.is_repost]
        text, hear = self.rules.with_short_handles, self._policy.hear
        return {post.id for post in said if await hear(post.author, text(post.text), post.position, me.handle)}

    async def opt_out(self, subject: Observation) -> None:
        await self._policy.opt_outs.keep(author_of(subject).id, True, Target.of(subject).position)

    async def objection(self, subject: Observation) -> str | None:
        return await self._policy.objection(author_of(subject), subject, self._caps)

    async def confirm(self, action: Action) -> None:
        """Raises unless it may leave: a draft can wait a day, and its addressee may have said stop a second ago."""
        subject, author = action.subject, author_of(action.subject)
        if action.tool != self.tools.post.name:
            await self._policy.confirm(author, subject, self._caps if action.tool in self.tools.answers else ())
            async with before_sending(self.settings.timeout_seconds / 2):
                await self._catch_up(Target.of(action).but(author_id=author.id))
            await self._policy.confirm(author, subject)
        elif handle := Prepared.model_validate(action.arguments).mention:
            if not self.settings.may_mention_castmates and not action.progress:
                setting = f"{self.rules.name}.may_mention_castmates"
                raise Withheld(f"it mentions a castmate, and {setting} has been turned off since")
            mates = (await self.engine.castmates([handle])).values()
            await self._policy.confirm(Person(next((mate.remote_id for mate in mates), ""), handle), subject)

    async def _catch_up(self, post: Target) -> None:
        """Hears what no poll has reached."""
        heard = await HEARD.fetch(self.engine)
        async for page in self.meter.unheard(heard, post) if self.meter else self._pages(heard.cursor):
            if page.posts:
                await self.hear(page.posts)
            if page.cursor and not page.has_more and page.cursor != heard.cursor:
                await HEARD.store(self.engine, heard.but(cursor=page.cursor))

    async def _pages(self, cursor: Cursor) -> AsyncIterator[MentionPage]:
        page = MentionPage((), cursor, has_more=True)
        while page.has_more:
            yield (page := await self.network.mentions(page.cursor))
