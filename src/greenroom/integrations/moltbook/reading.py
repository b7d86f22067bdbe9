"""Turns feeds and notifications into observations."""

from dataclasses import dataclass

from greenroom.core.clock import DAY, HOUR
from greenroom.core.integration import Context
from greenroom.core.labels import FROM_OWNER
from greenroom.core.observation import Cursor, Findings, Kind, Observation, Turn
from greenroom.integrations.moltbook import wording
from greenroom.integrations.moltbook.client import Client
from greenroom.integrations.moltbook.settings import SITE, MoltbookSettings
from greenroom.integrations.moltbook.shapes import NotificationPage, Post

REPLY_LIFETIME = 2 * DAY


def post_url(post_id: str) -> str:
    return f"{SITE}/post/{post_id}"


def _find(post: Post) -> Observation:
    return Observation(
        key=f"moltbook:post:{post.id}",
        kind=Kind.FIND,
        tools=("comment_post", "upvote_post"),
        heading=wording.COMMENT_HEADING.format(author=post.author or "someone"),
        request=wording.COMMENT_REQUEST,
        author=post.author,
        title=post.title,
        text=post.content,
        url=post_url(post.id),
        place=post.submolt,
        thread=f"moltbook:{post.id}",
        refs={"post_id": post.id},
        created_at=post.created_at,
        signals={"upvotes": post.upvotes, "comments": post.comment_count},
    )


@dataclass(frozen=True)
class Reading:
    context: Context[MoltbookSettings]
    client: Client

    async def finds(self, cursor: Cursor) -> Findings:
        me = (await self.context.desk.standing()).handle
        posts = [post for sort in ("hot", "new") for post in await self.client.posts(sort=sort, limit=30)]
        return Findings([_find(post) for post in posts if not (post.is_hidden or post.is_locked or post.author == me)])

    async def post_occasion(self, cursor: Cursor) -> Findings:
        now, profile = self.context.clock.now(), self.context.profile
        topic = self.context.random.choice(profile.interests or (wording.ANY_TOPIC,))
        submolt = self.context.settings.submolts[0]
        occasion = Observation(
            key=f"moltbook:slot:{now:.0f}",
            kind=Kind.POST,
            tools=("create_post",),
            request=wording.POST_REQUEST.format(
                topic=topic, form="one idea of your own, in a paragraph, ending with a question"
            ),
            place=submolt,
            label=FROM_OWNER,
            refs={"submolt": submolt},
            expires_at=now + HOUR,
        )
        return Findings([occasion])

    async def replies(self, cursor: Cursor) -> Findings:
        """Nothing is marked as read, since that would be a write that the owner has not approved."""
        now = self.context.clock.now()
        since = newest = max(cursor.get("newest", 0), now - REPLY_LIFETIME)
        found = []
        async for page in self.client.pages("/notifications", NotificationPage, limit=25):
            recent = [note for note in page.notifications if (note.created_at or now) >= since]
            for note in recent:
                newest = max(newest, note.created_at or 0)
                if note.related_post_id and note.related_comment_id and note.type != "new_follower":
                    found.append(
                        Observation(
                            key=f"moltbook:comment:{note.related_comment_id}",
                            kind=Kind.REPLY,
                            tools=("reply_to_comment",),
                            request=wording.REPLY_REQUEST,
                            text=note.comment.content if note.comment else "",
                            url=post_url(note.related_post_id),
                            thread=f"moltbook:{note.related_post_id}",
                            refs={"post_id": note.related_post_id, "comment_id": note.related_comment_id},
                            created_at=note.created_at,
                        )
                    )
            if len(recent) < len(page.notifications):
                break
        return Findings(found, {"newest": newest})

    async def expand(self, subject: Observation) -> Observation:
        if "post_id" not in subject.refs:
            return subject
        me, post_id = (await self.context.desk.standing()).handle, subject.refs["post_id"]
        if subject.kind is Kind.FIND:
            joined = [path async for path in self.client.thread(post_id) if path[-1].author == me]
            return subject.but(skip="the account is in this thread already") if joined else subject
        async for *earlier, comment in self.client.thread(post_id):
            if comment.id != subject.refs["comment_id"]:
                continue
            subject = subject.but(
                author=comment.author, text=comment.content, heading=wording.REPLY_HEADING.format(author=comment.author)
            )
            if comment.is_hidden or comment.author == me:
                return subject.but(skip="the comment is spam, deleted or the account's own")
            if any(reply.author == me for reply in comment.replies):
                return subject.but(skip="the account has answered this already")
            post = await self.client.post(post_id)
            turns = [(post.author, f"{post.title}. {post.content}"), *((c.author, c.content) for c in earlier)]
            context = tuple(Turn(author="you" if author == me else author, text=text) for author, text in turns)
            return subject.but(context=context, place=post.submolt)
        return subject.but(skip="the comment is no longer in the thread")
