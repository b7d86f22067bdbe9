"""Turns mentions into subjects, a page at a time, each for the character that it concerns."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from greenroom.core.clock import DAY
from greenroom.core.integration import Profile, Standing
from greenroom.core.labels import PUBLIC, Label, Trust
from greenroom.core.observation import Cursor, Findings, Kind, Observation
from greenroom.core.opt_outs import OPTED_OUT
from greenroom.core.scripts import has_phrase
from greenroom.core.text import words
from greenroom.social.account import HEARD, Account, writer_of
from greenroom.social.failures import OverBudget
from greenroom.social.network import Heard, MentionPage, Person, Post, Target
from greenroom.social.reading import UNREADABLE
from greenroom.social.retention import Retention
from greenroom.social.rules import Rules


def subject_for(account: Account, post: Post, heading: str = "{author} wrote to you") -> Observation:
    rules, tools, author = account.rules, account.tools, post.author.handle
    heading += " privately" * post.is_private + ", behind this content warning" * bool(post.warning) + ":"
    added = f"@{author} " * rules.names_addressee + rules.warning_to_repeat(post.warning)
    parent_id = post.parent_id or post.quoted_id
    target = Target(post_id=post.id, author_id=post.author.id, parent_id=parent_id, root_id=post.root_id)
    target = target.but(position=post.position, is_private=post.is_private or None)
    described = [f"[Picture: {each.alt}]" if each.alt.strip() else "[Picture]" for each in post.pictures]
    return Observation(
        key=f"{rules.name}:post:{post.id}",
        kind=Kind.REPLY,
        tools=((tools.private_reply if post.is_private else tools.reply).name,),
        label=Label(Trust.STRANGER, f"{rules.name}:{post.author.id}" if post.is_private else PUBLIC),
        heading=heading.format(author=author or "Someone"),
        title=post.warning,
        has_warning=bool(post.warning),
        reserved=rules.measure(added),
        author=author,
        text="\n".join([rules.without_addressees(post.text) or post.text, *described]),
        pictures=tuple(picture.url for picture in post.pictures),
        url=rules.post_url(post.id),
        thread=f"{rules.name}:{post.root_id}",
        refs=target.refs,
        forbidden={rf"^\s*@(?!{re.escape(author)}\b)" if author else r"^\s*@": "it opens with an uninvited @mention"},
        created_at=post.created_at,
        expires_at=account.context.clock.now() + account.settings.recheck_days * DAY,
    )


def is_overheard(rules: Rules, post: Post, earlier: Sequence[Post], me: str) -> bool:
    """Whether a reply to somebody else names the account only because apps carry handles along.

    Its first handle and its own words count as meant. `earlier` are the posts above it, the nearest first.
    """
    answered = next((each for each in earlier if each.author.id != post.author.id), None)
    names = {me, me.partition("@")[0]}
    if not answered or answered.author.id == me or names.isdisjoint(rules.handles_in(answered.text)):
        return False
    first = rules.handles_in(post.text)[: post.text.startswith("@")]
    return names.isdisjoint([*first, *rules.handles_in(rules.without_addressees(post.text))])


def not_for_us(post: Post, me: Standing, cast: Mapping[str, Standing]) -> str | None:
    if post.author.id == me.remote_id:
        return "it is the account's own post"
    if post.off_limits:
        return post.off_limits
    if post.is_repost:
        return "it is a repost"
    is_castmate = any(post.author.id == mate.remote_id for mate in cast.values())
    if is_castmate and post.addressee_id not in ("", me.remote_id):
        return "a castmate wrote it to somebody else, and the cast does not pile onto a thread"
    return None if (post.text or post.pictures) and post.author.id else UNREADABLE


def _has(text: str, phrase: str) -> bool:
    return has_phrase(words(text), words(phrase))


@dataclass(frozen=True)
class Mentions:
    account: Account
    accounts: Mapping[str, Account]
    """Those of every character on the network, by id."""

    async def read(self, cursor: Cursor) -> Findings:
        rules = self.account.rules
        try:
            page = await self._page(cursor)
        except OverBudget:
            await self._note_heard(None)
            raise
        found = await self._observe(page.posts) if page.posts else []
        await self._note_heard(None if page.has_more else page.cursor)
        if page.overflow_id:
            lost = f"{rules.title} lists only the latest {rules.mentions_listed} mentions"
            lost += ", so any earlier ones since the last look cannot be read"
            key, tools = f"{rules.name}:overflow:{page.overflow_id}", (self.account.tools.reply.name,)
            found.append(Observation(key=key, kind=Kind.REPLY, tools=tools, skip=lost))
        return Findings(found, page.cursor, again_in=0 if page.has_more else None)

    async def _note_heard(self, cursor: Cursor | None) -> None:
        """None says that some mentions wait unread."""
        before = await HEARD.fetch(self.account.engine)
        if (heard := Heard(cursor=cursor or before.cursor, has_backlog=cursor is None)) != before:
            await HEARD.store(self.account.engine, heard)

    async def _page(self, cursor: Cursor) -> MentionPage:
        """On a shared account, one character's spent budget must not deafen the others."""
        try:
            return await self.account.network.mentions(cursor)
        except OverBudget:
            for sharer in self._sharers(await self.account.engine.standing(), await self.account.engine.castmates()):
                with suppress(OverBudget):
                    return await sharer.network.mentions(cursor)
            raise

    def _sharers(self, me: Standing, cast: Mapping[str, Standing]) -> list[Account]:
        return [self.accounts[name] for name, mate in cast.items() if mate.remote_id == me.remote_id]

    async def _observe(self, posts: Sequence[Post]) -> list[Observation]:
        account = self.account
        opt_outs, me, cast = (
            await account.hear(posts),
            await account.engine.standing(),
            await account.engine.castmates(),
        )
        sharers = [each.context.profile for each in self._sharers(me, cast) or [account]]
        handles = {mate.remote_id: mate.handle for mate in cast.values()}
        found = []
        for post in posts:
            named = replace(post, author=Person(post.author.id, handles.get(post.author.id, post.author.handle)))
            skip = not_for_us(post, me, cast) or (OPTED_OUT if post.id in opt_outs else None)
            found.append(subject_for(account, named).but(recipient=await self._recipient(post, sharers), skip=skip))
        if account.meter:
            await account.meter.set_aside(found)
        await Retention(account).track({post.id: each.key for post, each in zip(posts, found, strict=True)})
        return found

    async def _recipient(self, post: Post, sharers: Sequence[Profile]) -> str:
        """Whoever wrote the post that it answers, else is named in it, began the thread, or cares for its topic."""
        if len(sharers) == 1:
            return sharers[0].id
        parent = await writer_of(post.parent_id or post.quoted_id).fetch(self.account.engine)
        root = await writer_of(post.root_id).fetch(self.account.engine)
        text = self.account.rules.without_addressees(post.text)

        def claim(profile: Profile) -> tuple[bool, bool, bool, int]:
            is_named = _has(text, profile.name) or _has(text, profile.id)
            return profile.id == parent, is_named, profile.id == root, sum(_has(text, i) for i in profile.interests)

        best = max(map(claim, sharers))
        tied = sorted(profile.id for profile in sharers if claim(profile) == best)
        # By author, so that one person keeps hearing the same voice.
        return tied[sum(post.author.id.encode()) % len(tied)]
