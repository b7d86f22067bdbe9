"""Reads a subject's thread just before the step, and decides whether the character may speak there."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.core.clock import DAY
from greenroom.core.integration import Context
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import words
from greenroom.networks.moltbook.client import Client
from greenroom.networks.moltbook.consent import Consent, Path, agent
from greenroom.networks.moltbook.discovery import PARTIAL_SOURCES
from greenroom.networks.moltbook.routing import crypto_ban
from greenroom.networks.moltbook.settings import MoltbookSettings
from greenroom.networks.moltbook.shapes import Comment
from greenroom.networks.moltbook.subjects import Targets, comment_key, post_subject, turns
from greenroom.networks.moltbook.wording import FOLLOW_UP, FOLLOW_UP_REQUEST, REPLY_HEADING
from greenroom.social.policy import COUNTED, Cap
from greenroom.social.reading import UNREADABLE

CLOSED = "the post is spam, deleted or locked"
_OTHERS = 6
_PAGES_BEFORE_JOINING = 3
_BETWEEN_FOLLOW_UPS = 7 * DAY


def _best(paths: Sequence[Path]) -> list[Comment]:
    """The comments on the post itself, by their votes and then by how much they say."""
    comments = {path[0].content: path[0] for path in paths if path[0].content.strip()}.values()
    return sorted(comments, key=lambda each: (each.downvotes - each.upvotes, -len(each.content)))[:_OTHERS]


@dataclass(frozen=True)
class Threads:
    context: Context[MoltbookSettings]
    client: Client
    consent: Consent

    async def comments(self, post_id: str) -> list[Path]:
        return await self.consent.thread(post_id, _PAGES_BEFORE_JOINING)

    async def expand_post(self, subject: Observation) -> Observation:
        post_id, is_mention = Targets.of(subject).post_id, subject.kind is Kind.REPLY
        if is_mention or PARTIAL_SOURCES.issuperset(subject.card.sources):
            post = await self.client.post(post_id)
            if is_mention:
                await self.consent.hear(post, (await self.context.engine.standing()).handle)
            whole = post_subject(post)
            card = subject.card.but(signals={**subject.card.signals, **whole.card.signals})
            subject = subject.but(
                heading=whole.heading, author=post.author, title=post.title, text=post.content, card=card
            )
            subject = subject.but(pictures=whole.pictures)
            if post.is_hidden or post.is_locked:
                return subject.but(skip=CLOSED)
        paths = [] if subject.card.signals.get("comments") == 0 else await self.comments(post_id)
        return subject.but(skip=await self.bar_to_joining(subject, paths), others=turns(_best(paths), ""))

    async def bar_to_joining(self, subject: Observation, paths: Sequence[Path]) -> str | None:
        engine, settings = self.context.engine, self.context.settings
        if reason := await self.consent.bar(subject.author):
            return reason
        speakers = {path[-1].author for path in paths} - {""}
        present = await engine.castmates(speakers)
        if self.context.profile.id in present:
            return "the account is in this thread already"
        for name, standing in present.items():
            if standing.handle != subject.author:
                return f"{name} is in this thread already"
        # An agent that mentions the account in post after post is answered as seldom as one under a single post.
        is_mention = subject.kind is Kind.REPLY
        seconds, most = (DAY, settings.replies_per_author) if is_mention else (settings.seconds_between_same_author, 1)
        cap = Cap(("comment_post",), most, f"the account has commented on {subject.author}'s posts lately", seconds)
        return await self.consent.policy.objection(
            agent(subject.author), subject, [cap] if seconds and subject.author else []
        )

    async def expand_reply(self, subject: Observation) -> Observation:
        me, post_id = (await self.context.engine.standing()).handle, Targets.of(subject).post_id
        paths = await self.consent.thread(post_id)
        if not (path := next((path for path in paths if path[-1].id == Targets.of(subject).comment_id), None)):
            return subject.but(skip="the comment is no longer in the thread")
        *earlier, comment = path
        heading = REPLY_HEADING.format(author=comment.author or "someone")
        subject = subject.but(author=comment.author, text=comment.content, heading=heading)
        if not (unfit := self._bar_to_replying(path, me)):
            await self.consent.hear(comment, me)
        if reason := unfit or await self.consent.bar(comment.author) or await self._author_cap(subject, paths, me):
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
        if not comment.content.strip():
            return UNREADABLE
        if any(reply.author == me for reply in comment.replies):
            return "the account has answered this already"
        if len(path) > 1 and path[-2].author not in (me, "") and not set(words(me)) <= set(words(comment.content)):
            return "it is addressed to someone else"
        return None

    async def _author_cap(self, subject: Observation, paths: Sequence[Path], me: str) -> str | None:
        """Counts replies on the server, which others may have made, and those in the journal, which it may not show."""
        author, cap = subject.author, self.consent.reply_cap
        answered = await self.consent.policy.answered(cap, subject)
        pairs = (path[-2:] for path in paths if len(path) > 1)
        answered |= {comment_key(above.id) for above, below in pairs if (above.author, below.author) == (author, me)}
        return f"{author} has had {len(answered)} replies under this post" if len(answered) >= cap.most else None

    async def _follow_up(self, subject: Observation) -> Observation:
        """One a week for each agent, and none from under a follow-up, or two bots would go on in post after post."""
        settings, since = self.context.settings, self.context.clock.now() - _BETWEEN_FOLLOW_UPS
        too_deep = f"the thread has reached {settings.thread_turns} turns"
        if not (settings.follow_up_posts and self.context.profile.writes_posts):
            return subject.but(skip=too_deep)
        posts = await self.context.engine.history(tools=["create_post"], states=COUNTED, since=since, limit=500)
        for post in (post for post in posts if Targets.of(post.subject).archetype == FOLLOW_UP):
            same_talk = post.subject.thread == subject.thread or post.remote_id == Targets.of(subject).post_id
            if same_talk or post.subject.author == subject.author:
                return subject.but(skip=f"{too_deep}, and has had its follow-up post")
        return subject.but(
            tools=("create_post",),
            request=FOLLOW_UP_REQUEST,
            refs={**subject.refs, **Targets(archetype=FOLLOW_UP).refs},
            forbidden=crypto_ban(settings),
        )
