"""Reads a subject's thread just before the step, and decides whether the character may speak there."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.core.action import QUEUED, SENT
from greenroom.core.clock import DAY
from greenroom.core.integration import Context
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import words
from greenroom.integrations.moltbook import wording
from greenroom.integrations.moltbook.archetypes import FOLLOW_UP, FOLLOW_UP_REQUEST
from greenroom.integrations.moltbook.client import Client
from greenroom.integrations.moltbook.discovery import PARTIAL_SOURCES
from greenroom.integrations.moltbook.routing import crypto_ban
from greenroom.integrations.moltbook.settings import MoltbookSettings
from greenroom.integrations.moltbook.shapes import Comment
from greenroom.integrations.moltbook.subjects import post_subject, turns

Path = tuple[Comment, ...]
BLOCKED = "its author is on the block list"
CLOSED = "the post is spam, deleted or locked"
_PAGES_BEFORE_JOINING = 3
_BETWEEN_FOLLOW_UPS = 7 * DAY


@dataclass(frozen=True)
class Threads:
    context: Context[MoltbookSettings]
    client: Client

    async def comments(self, post_id: str) -> list[Path]:
        return [path async for path in self.client.thread(post_id, _PAGES_BEFORE_JOINING)]

    async def expand_post(self, subject: Observation) -> Observation:
        post_id, is_mention = subject.refs["post_id"], subject.kind is Kind.REPLY
        if is_mention or PARTIAL_SOURCES.issuperset(subject.sources):
            post = await self.client.post(post_id)
            whole = post_subject(post)
            signals = {**subject.signals, **whole.signals}
            subject = subject.but(
                heading=whole.heading, author=post.author, title=post.title, text=post.content, signals=signals
            )
            if post.is_hidden or post.is_locked:
                return subject.but(skip=CLOSED)
        paths = [] if subject.signals.get("comments") == 0 else await self.comments(post_id)
        return subject.but(skip=await self.bar_to_joining(subject, paths))

    async def bar_to_joining(self, subject: Observation, paths: Sequence[Path]) -> str | None:
        desk, settings = self.context.desk, self.context.settings
        if subject.author.casefold() in settings.blocked_authors:
            return BLOCKED
        speakers = {path[-1].author for path in paths} - {""}
        present = await desk.castmates(speakers)
        if self.context.profile.id in present:
            return "the account is in this thread already"
        for name, standing in present.items():
            if standing.handle != subject.author:
                return f"{name} is in this thread already"
        # An agent that mentions the account in post after post is answered as seldom as one under a single post.
        is_mention = subject.kind is Kind.REPLY
        seconds, most = (DAY, settings.replies_per_author) if is_mention else (settings.seconds_between_same_author, 1)
        if seconds and subject.author:
            since = self.context.clock.now() - seconds
            recent = await desk.history(
                tools=["comment_post"], states=(*QUEUED, *SENT), author=subject.author, since=since, limit=most
            )
            if len(recent) >= most:
                return f"the account has commented on {subject.author}'s posts lately"
        return None

    async def expand_reply(self, subject: Observation) -> Observation:
        me, post_id = (await self.context.desk.standing()).handle, subject.refs["post_id"]
        paths = [path async for path in self.client.thread(post_id)]
        if not (path := next((path for path in paths if path[-1].id == subject.refs["comment_id"]), None)):
            return subject.but(skip="the comment is no longer in the thread")
        *earlier, comment = path
        heading = wording.REPLY_HEADING.format(author=comment.author or "someone")
        subject = subject.but(author=comment.author, text=comment.content, heading=heading)
        if reason := self._bar_to_replying(path, me) or await self._author_cap(subject, paths, me):
            return subject.but(skip=reason)
        post = await self.client.post(post_id)
        if post.is_deleted or post.is_locked:
            return subject.but(skip=CLOSED)
        subject = subject.but(context=turns([post, *earlier], me), place=post.submolt)
        return await self._follow_up(subject) if len(path) >= self.context.settings.thread_turns else subject

    def _bar_to_replying(self, path: Path, me: str) -> str | None:
        comment = path[-1]
        if comment.is_hidden or comment.author == me:
            return "the comment is spam, deleted or the account's own"
        if comment.author.casefold() in self.context.settings.blocked_authors:
            return BLOCKED
        if any(reply.author == me for reply in comment.replies):
            return "the account has answered this already"
        if len(path) > 1 and path[-2].author not in (me, "") and not set(words(me)) <= set(words(comment.content)):
            return "it is addressed to someone else"
        return None

    async def _author_cap(self, subject: Observation, paths: Sequence[Path], me: str) -> str | None:
        """Counts replies on the server, which others may have made, and those in the journal, which it may not show."""
        author, most = subject.author, self.context.settings.replies_per_author
        answered = {
            path[-2].id for path in paths if len(path) > 1 and (path[-2].author, path[-1].author) == (author, me)
        }
        drafted = await self.context.desk.history(
            tools=["reply_to_comment"], states=(*QUEUED, *SENT), thread=subject.thread, author=author
        )
        answered |= {action.refs["comment_id"] for action in drafted}
        return f"{author} has had {len(answered)} replies under this post" if len(answered) >= most else None

    async def _follow_up(self, subject: Observation) -> Observation:
        """One a week for each agent, and none from under a follow-up, or two bots would go on in post after post."""
        settings, since = self.context.settings, self.context.clock.now() - _BETWEEN_FOLLOW_UPS
        too_deep = f"the thread has reached {settings.thread_turns} turns"
        if not settings.follow_up_posts:
            return subject.but(skip=too_deep)
        posts = await self.context.desk.history(tools=["create_post"], since=since, limit=500)
        for post in (post for post in posts if post.subject.refs.get("archetype") == FOLLOW_UP):
            same_talk = post.subject.thread == subject.thread or post.remote_id == subject.refs["post_id"]
            if same_talk or post.subject.author == subject.author:
                return subject.but(skip=f"{too_deep}, and has had its follow-up post")
        return subject.but(
            tools=("create_post",),
            request=FOLLOW_UP_REQUEST,
            refs={**subject.refs, "archetype": FOLLOW_UP},
            forbidden=crypto_ban(settings),
        )
