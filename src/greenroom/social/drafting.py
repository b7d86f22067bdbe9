"""Occasions for posts, and the completing of drafts before the owner sees them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.core.action import Draft
from greenroom.core.clock import HOUR
from greenroom.core.errors import Refused
from greenroom.core.labels import FROM_OWNER
from greenroom.core.links import find_links
from greenroom.core.observation import Cursor, Findings, Kind, Observation
from greenroom.core.saved import PostRefs
from greenroom.social.account import Account
from greenroom.social.network import Target

_LETTERS_PER_WORD = 6


@dataclass(frozen=True)
class Drafting:
    account: Account

    async def occasion(self, cursor: Cursor) -> Findings:
        context, rules = self.account.context, self.account.rules
        settings, random, now = context.settings, context.random, context.clock.now()
        topic = random.choice(context.profile.interests) if context.profile.interests else None
        # Models count words far better than they count characters.
        length = settings.typical_post_length
        words = length and min(length, rules.max_length) // _LETTERS_PER_WORD
        is_thread = settings.max_thread_length > 1 and random.random() < settings.thread_probability
        parts = random.randint(2, settings.max_thread_length) if is_thread else None
        occasion = Observation(
            key=f"{rules.name}:slot:{now:.0f}",
            kind=Kind.POST,
            tools=(self.account.tools.post.name,),
            label=FROM_OWNER,
            refs=PostRefs(topic=topic, thread_length=parts, words=words).refs,
            expires_at=now + HOUR,
        )
        return Findings([occasion])

    async def prepare(self, draft: Draft) -> Sequence[Draft]:
        rules, tools, settings = self.account.rules, self.account.tools, self.account.settings
        if draft.tool == tools.post.name:
            return [await self._post(draft)]
        if not re.fullmatch(rules.post_id, Target.of(draft).post_id):
            raise Refused(f"{draft.tool} needs the id of a post on {rules.title}")
        if draft.tool not in tools.answers:
            return [draft]
        if not (content := rules.without_addressees(draft.content)):
            raise Refused("it holds nothing but a handle")
        target, arguments = Target.of(draft), {"content": content}
        if draft.subject.has_warning:
            arguments["content_warning"] = rules.warning_to_repeat(draft.subject.title)
        answer = draft.but(arguments=arguments)
        if target.is_private:
            return [answer.but(summary=f"A private reply, to {draft.subject.author} alone.")]
        likes = self.account.may_like and self.account.context.random.random() < settings.like_probability
        return [answer, draft.but(tool=tools.like.name, arguments={})] if likes else [answer]

    async def _post(self, draft: Draft) -> Draft:
        """Whatever code adds goes into the text, where the owner can read it and change it."""
        account, tools, asked, url = self.account, self.account.tools, PostRefs.of(draft), draft.subject.url
        if (wanted := min(asked.thread_length or 1, account.settings.max_thread_length)) > 1:
            parts = len(account.rules.split(draft.content, wanted))
            draft = self._if_sound(draft, parts=parts) if parts > 1 else draft
        if handle := await self._castmate_handle(asked.mention):
            named = "@" * account.rules.domains_are_handles + handle  # or the gate would take it for a link
            draft = self._if_sound(draft, content=f"@{handle} {draft.content}", mention=named)
        may_link = url and not any(find_links(draft.content, any_ending=True)) and account.engine.may_link(url)
        if may_link and account.context.random.random() < account.settings.link_probability:
            linked = self._if_sound(draft, content=f"{draft.content} {url}")
            draft = linked if len(tools.parts(linked.arguments)) == len(tools.parts(draft.arguments)) else draft
        return draft.but(summary=tools.summary(draft.arguments))

    def _if_sound(self, draft: Draft, **changes: str | int) -> Draft:
        changed = {**draft.arguments, **changes}
        return draft if self.account.tools.fault_in_post(changed) else draft.but(arguments=changed)

    async def _castmate_handle(self, castmate_id: str | None) -> str | None:
        if not (castmate_id and self.account.settings.may_mention_castmates):
            return None
        engine = self.account.engine
        mate = (await engine.castmates()).get(castmate_id)
        return mate.handle.casefold() if mate and mate.remote_id != (await engine.standing()).remote_id else None
