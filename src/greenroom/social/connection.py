"""One character's connection to any network on the kit."""

import re
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from greenroom.core.action import Action, Draft, Receipt
from greenroom.core.clock import DAY, NEVER
from greenroom.core.integration import Connection, Context, Reception, SaveProgress, Standing
from greenroom.core.observation import Content, Kind, Menu, Observation, Source
from greenroom.core.tool import Limit, Role, Tool
from greenroom.social.account import Account
from greenroom.social.answering import Answering
from greenroom.social.bot_label import REREAD_SECONDS, BotLabel
from greenroom.social.deleting import Doomed, delete_next
from greenroom.social.drafting import Drafting
from greenroom.social.mentions import Mentions, subject_for
from greenroom.social.network import (
    Deletes,
    Feeds,
    Follows,
    Likes,
    LooksUp,
    MarksBots,
    Network,
    Person,
    Post,
    Quotes,
    Target,
    WritesOnce,
)
from greenroom.social.retention import MOST_AT_ONCE, RETRY_SECONDS, Retention
from greenroom.social.sending import Sending

_MEASURED_FOR = 2 * DAY


class SocialConnection(Connection):
    keeps_opt_outs = True

    def __init__(self, context: Context[Any], network: Network, accounts: MutableMapping[str, Account]) -> None:
        """`accounts` is one mapping for all the integration's connections, in which each enters itself."""
        account = self.account = accounts[context.profile.id] = Account(context, network)
        self.tools = self._tools()
        # An answer is preceded by a look for opt-outs, which has half a timeout of its own.
        self.send_seconds = 1.5 * account.settings.timeout_seconds
        self.is_conclusive = isinstance(network, WritesOnce)
        self.venue = account.rules.title
        self.own_server = getattr(account.settings, "base_url", "")
        self.notices = tuple(filter(None, self._notices()))
        self.sources = tuple(self._sources(accounts))

    def _tools(self) -> list[Tool]:
        account, network, tools = self.account, self.account.network, self.account.tools
        optional = [
            (tools.private_reply, account.rules.has_private_posts),
            (tools.quote, account.may_quote),
            (tools.like, account.may_like),
            (tools.comment, isinstance(network, Feeds)),
            (tools.follow, isinstance(network, Follows)),
            (tools.bot_label, isinstance(network, MarksBots)),
            (tools.delete, isinstance(network, Deletes)),
        ]
        return [tools.post, tools.reply, *(tool for tool, is_there in optional if is_there)]

    def _notices(self) -> Iterator[str]:
        rules, settings = self.account.rules, self.account.settings
        yield rules.notice
        for verb, protocol in (("quote", Quotes), ("like", Likes)):
            chance, permission = f"{verb}_probability", f"may_{verb}"
            is_wanted = chance in settings.model_fields_set and getattr(settings, chance)
            if not isinstance(self.account.network, protocol):
                if is_wanted or getattr(settings, permission):
                    yield f"{rules.name}.{permission} has no effect: a character cannot {verb} on {rules.title}."
            elif is_wanted and not getattr(settings, permission):
                yield (
                    f"{rules.name}.{chance} has no effect by itself. "
                    f"If {rules.title} allows your account this, set {rules.name}.{permission}: true."
                )

    def _sources(self, accounts: Mapping[str, Account]) -> Iterator[Source]:
        account, network, tools = self.account, self.account.network, self.account.tools
        # First, so that a new day's budget pays for the check before anything else.
        if account.rules.must_erase and isinstance(network, LooksUp):
            recheck = partial(Retention(account).recheck, network)
            yield Source("deletions", Kind.TASK, recheck, every=RETRY_SECONDS, always=True)
        if isinstance(network, MarksBots):
            label = BotLabel(account, network).propose
            yield Source("profile", Kind.TASK, label, tool=tools.bot_label.name, every=REREAD_SECONDS, shared=True)
        mentions = Mentions(account, accounts)
        every = account.settings.poll_seconds
        slowest = None if "poll_seconds" in account.settings.model_fields_set else 4 * every
        yield Source("mentions", Kind.REPLY, mentions.read, every=every, shared=True, slowest=slowest)
        yield Source("post slot", Kind.POST, Drafting(account).occasion, tool=tools.post.name)
        if isinstance(network, Feeds):
            yield Source("feed", Kind.FIND, lambda cursor: Answering(account).finds(network), tool=tools.comment.name)

    async def check(self) -> Standing:
        return await self.account.network.me()

    def adapt(self, standing: Standing) -> bool:
        if has_changed := self.account.adapt(standing):
            self.tools = self._tools()
        return has_changed

    def limits(self, standing: Standing) -> Mapping[str, Limit]:
        limits, daily = self.account.rules.limits, (DAY, self.account.settings.posts_per_day)
        return {**limits, "post": replace(limits["post"], windows=(*limits["post"].windows, daily))}

    def subject_of(self, post_id: str) -> Observation:
        key, tools = f"{self.account.rules.name}:{post_id}", (self.account.tools.reply.name,)
        skip = None if re.fullmatch(self.account.rules.post_id, post_id) else "it is no id of this network"
        return Observation(key=key, kind=Kind.TASK, tools=tools, refs=Target(post_id=post_id).refs, skip=skip)

    async def imagine(self, role: Role, post: Content) -> Observation:
        if role is Role.POST:
            return (await Drafting(self.account).occasion({})).observations[0]
        text = f"{post.title}\n{post.text}".strip()
        made_up = Post(id="0", author=Person("0", post.author), text=text, root_id="0", position=0)
        return (Answering(self.account).find if role is Role.COMMENT else partial(subject_for, self.account))(made_up)

    async def expand(self, subject: Observation) -> Observation:
        account, meter = self.account, self.account.meter
        if subject.kind is Kind.REPLY or account.tools.comment.name in subject.tools:
            subject = await Answering(account).expand(subject)
            if meter:
                await meter.release(subject)
        elif subject.kind is Kind.TASK and account.tools.reply.name in subject.tools:
            subject = await Answering(account).expand_request(subject)
        elif meter:
            await meter.afford(Role.POST)
        return subject

    async def opt_out(self, subject: Observation) -> None:
        await self.account.opt_out(subject)

    async def prepare(self, draft: Draft) -> Sequence[Draft]:
        return await Drafting(self.account).prepare(draft)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        if action.tool == self.account.tools.delete.name and isinstance(self.account.network, Deletes):
            return await delete_next(self.account.network, action)
        return await Sending(self.account).send(action, save)

    def deletion_of(self, published: Action) -> Menu | None:
        tool = self.account.tools.delete
        return Menu(tools=(tool.name,), refs=Doomed.posts_of(published).refs) if tool in self.tools else None

    def keeps_until(self, draft: Draft) -> float:
        is_erased = self.account.rules.must_erase and draft.tool != self.account.tools.post.name
        return (is_erased and draft.subject.expires_at) or NEVER

    async def look_up(self, action: Action) -> Receipt | None:
        return await Sending(self.account).look_up(action)

    async def measure(self, published: Sequence[Action]) -> Mapping[int, Reception]:
        """A network that bills a post for each day on which it is read is asked about fresh original posts only."""
        network, since = self.account.network, self.account.context.clock.now() - _MEASURED_FOR
        if self.account.meter:
            post = self.account.tools.post.name
            published = [each for each in published if each.tool == post and each.created_at > since]
        fresh = {each.remote_id: each.id for each in published if each.remote_id}
        if not fresh or not isinstance(network, LooksUp):
            return {}
        found = await network.look_up([*fresh][:MOST_AT_ONCE])
        return {fresh[post.id]: post.reception for post in found.posts if post.id in fresh}

    async def status(self) -> Mapping[str, str]:
        stored = len({copy.post_id for copy in await Retention(self.account).copies()})
        label = f"Posts stored from {self.account.rules.title}"
        return {label: f"{stored}, each checked daily for deletion"} if stored else {}
