"""Finds out whether a write is on Moltbook."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from greenroom.core.action import Action, Receipt
from greenroom.core.errors import Uncertain
from greenroom.core.integration import Context
from greenroom.core.text import words
from greenroom.networks.moltbook.client import Client
from greenroom.networks.moltbook.failures import NoRoute, Rejected
from greenroom.networks.moltbook.settings import SITE, MoltbookSettings
from greenroom.networks.moltbook.shapes import Content, Post, PostPage
from greenroom.networks.moltbook.subjects import Targets, comment_url, post_url
from greenroom.networks.moltbook.tools import COMMENTS

UNVERIFIED = ("pending", "failed")
_CHALLENGE_LOST = "it arrived, but its challenge or the answer was lost on the way"
SPAM = "Moltbook flagged it as spam"
_OPENING_WORDS = 12
# Writes that carry no text: their method and path.
GESTURES = {
    "upvote_post": ("POST", "/posts/{post_id}/upvote"),
    "downvote_post": ("POST", "/posts/{post_id}/downvote"),
    "upvote_comment": ("POST", "/comments/{comment_id}/upvote"),
    "downvote_comment": ("POST", "/comments/{comment_id}/downvote"),
    "follow_agent": ("POST", "/agents/{agent}/follow"),
    "unfollow_agent": ("DELETE", "/agents/{agent}/follow"),
    "subscribe_submolt": ("POST", "/submolts/{submolt}/subscribe"),
}


def url_of(action: Action, remote_id: str | None = None) -> str | None:
    refs = Targets.of(action)
    if action.tool in COMMENTS:
        return comment_url(refs.post_id, remote_id) if remote_id else post_url(refs.post_id)
    if action.tool.endswith("_agent"):
        return f"{SITE}/u/{refs.agent}"
    if action.tool.endswith("_submolt"):
        return f"{SITE}/m/{refs.submolt}"
    if action.tool.endswith("vote_comment"):
        return comment_url(refs.post_id, refs.comment_id)
    post_id = refs.post_id if action.tool in GESTURES else remote_id
    return post_url(post_id) if post_id else None


def receipt_for(action: Action, found: Content) -> Receipt:
    receipt = Receipt(remote_id=found.id, url=url_of(action, found.id))
    if found.verification_status in UNVERIFIED:
        return receipt.but(live=False, note=_CHALLENGE_LOST)
    return receipt.but(removed=True, note=SPAM) if found.is_hidden else receipt


def _is_same_post(post: Post, action: Action) -> bool:
    """A title alone may be that of an earlier post. A listing may give only the opening of the text."""
    opening = words(post.content)[:-1][:_OPENING_WORDS]
    return words(post.title) == words(action.title) and words(action.content)[: len(opening)] == opening


@dataclass(frozen=True)
class Finding:
    context: Context[MoltbookSettings]
    client: Client

    async def look_up(self, action: Action) -> Receipt | None:
        if action.tool in GESTURES:  # Moltbook does not say who has voted or subscribed
            return await self._following(action) if action.tool == "follow_agent" else None
        me = (await self.context.engine.standing()).handle
        if action.tool == "create_submolt":
            return await self._own_submolt(action, me)
        found = await (self._own_comment(action, me) if action.tool in COMMENTS else self._own_post(action, me))
        return receipt_for(action, found) if found else None

    async def _following(self, action: Action) -> Receipt | None:
        """Only the personal feed tells of a follow, and only if that agent has posted lately."""
        with suppress(NoRoute, Rejected):
            feed = await self.client.get("/feed", PostPage, filter="following", sort="new", limit=50)
            if any(post.you_follow_author and post.author == Targets.of(action).agent for post in feed.posts):
                return Receipt(url=url_of(action))
        return None

    async def _own_submolt(self, action: Action, me: str) -> Receipt | None:
        try:
            submolt = await self.client.submolt(Targets.of(action).submolt)
        except (NoRoute, Rejected):
            return None
        if submolt.created_by != me:
            return None
        receipt = Receipt(remote_id=submolt.id, url=url_of(action))
        return receipt.but(live=False, note=_CHALLENGE_LOST) if submolt.verification_status in UNVERIFIED else receipt

    async def _own_comment(self, action: Action, me: str) -> Content | None:
        post_id = Targets.of(action).post_id

        def match(comments: Sequence[Content]) -> Content | None:
            text = words(action.content)
            return next((c for c in comments if c.id == action.remote_id or words(c.content) == text), None)

        with suppress(Rejected, Uncertain):  # the route is undocumented, and the thread can tell as well
            if found := match([c for c in await self.client.comments_by(me) if c.post_id in (post_id, None)]):
                return found
        try:
            return match([path[-1] async for path in self.client.thread(post_id) if path[-1].author == me])
        except Rejected:
            return None

    async def _own_post(self, action: Action, me: str) -> Content | None:
        try:
            if action.remote_id:
                return await self.client.post(action.remote_id)
            listed = [post for post in await self.client.posts(sort="new", author=me, limit=50) if post.author == me]
            if found := next((post for post in listed if _is_same_post(post, action)), None):
                return found
            recent = (await self.client.profile(me)).recent_posts
            # A profile lists posts without their verification status.
            preview = next((post for post in recent if _is_same_post(post, action)), None)
            whole = await self.client.post(preview.id) if preview else None
            return whole if whole and _is_same_post(whole, action) else None
        except (NoRoute, Rejected):
            return None
