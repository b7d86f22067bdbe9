"""Sends writes to Moltbook, answers their challenges, and finds out what became of lost ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.core.action import Action, Challenge, Receipt
from greenroom.core.clock import MINUTE
from greenroom.core.errors import NotSent, Refused, Uncertain
from greenroom.core.integration import Context, SaveProgress
from greenroom.core.text import words
from greenroom.integrations.moltbook.client import Client
from greenroom.integrations.moltbook.failures import Rejected
from greenroom.integrations.moltbook.routing import check_destination
from greenroom.integrations.moltbook.settings import SITE, MoltbookSettings
from greenroom.integrations.moltbook.shapes import Content, Created, Post, Verification
from greenroom.integrations.moltbook.subjects import comment_url, post_url
from greenroom.integrations.moltbook.tools import COMMENTS

_UNVERIFIED = ("pending", "failed")
_CHALLENGE_LOST = "it arrived, but its challenge or the answer was lost on the way"
_SPAM = "Moltbook flagged it as spam"
_SUBMOLT_CHALLENGE_SECONDS = 30.0
_OPENING_WORDS = 12
# Writes that carry no text: their method and path.
_GESTURES = {
    "upvote_post": ("POST", "/posts/{post_id}/upvote"),
    "downvote_post": ("POST", "/posts/{post_id}/downvote"),
    "upvote_comment": ("POST", "/comments/{comment_id}/upvote"),
    "downvote_comment": ("POST", "/comments/{comment_id}/downvote"),
    "follow_agent": ("POST", "/agents/{agent}/follow"),
    "unfollow_agent": ("DELETE", "/agents/{agent}/follow"),
    "subscribe_submolt": ("POST", "/submolts/{submolt}/subscribe"),
}


def _url(action: Action, remote_id: str | None = None) -> str | None:
    refs = action.refs
    if action.tool in COMMENTS:
        return comment_url(refs["post_id"], remote_id) if remote_id else post_url(refs["post_id"])
    if action.tool.endswith("_agent"):
        return f"{SITE}/u/{refs['agent']}"
    if action.tool.endswith("_submolt"):
        return f"{SITE}/m/{refs['submolt']}"
    if action.tool.endswith("vote_comment"):
        return comment_url(refs["post_id"], refs["comment_id"])
    post_id = refs["post_id"] if action.tool in _GESTURES else remote_id
    return post_url(post_id) if post_id else None


def _is_same_post(post: Post, action: Action) -> bool:
    """A title alone may be that of an earlier post. A listing may give only the opening of the text."""
    opening = words(post.content)[:-1][:_OPENING_WORDS]
    return words(post.title) == words(action.title) and words(action.content)[: len(opening)] == opening


def _lifetime(puzzle: Verification, action: Action, issued_at: float) -> float:
    """In seconds. One that cannot be right means that the two clocks differ."""
    longest = _SUBMOLT_CHALLENGE_SECONDS if action.tool == "create_submolt" else 5 * MINUTE
    seconds = (puzzle.expires_at or 0) - issued_at
    return min(seconds, longest) if seconds > 0 else longest


@dataclass(frozen=True)
class Writing:
    context: Context[MoltbookSettings]
    client: Client

    async def _gesture(self, action: Action) -> Receipt:
        method, path = _GESTURES[action.tool]
        done = await self.client.act(path.format_map(action.refs), method)
        if "vote" in action.tool and done.action == "removed":
            raise Refused("the account had voted on this before, so Moltbook took that vote back")
        return Receipt(url=_url(action))

    async def _create(self, action: Action) -> Created:
        refs = action.refs
        if action.tool in COMMENTS:
            parent = refs["comment_id"] if action.tool == "reply_to_comment" else None
            comment = {"content": action.content, "parent_id": parent}
            return await self.client.create(f"/posts/{refs['post_id']}/comments", comment)
        if action.tool == "create_submolt":
            submolt = {"name": refs["submolt"], "display_name": action.title, "description": action.content}
            return await self.client.create("/submolts", submolt)
        check_destination(self.context.settings, action)
        link = {"url": refs["url"], "type": "link"} if action.tool == "share_link" else {}
        post = {"submolt_name": refs["submolt"], "title": action.title, "content": action.content, **link}
        return await self.client.create("/posts", post)

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        if action.tool in _GESTURES:
            return await self._gesture(action)
        if action.attempts > 1 and (landed := await self._landed_since(action)):
            return landed.but(existed=True)
        created = await self._create(action)
        receipt = Receipt(remote_id=created.id, url=_url(action, created.id), existed=bool(created.already_existed))
        if created.is_spam:
            await save({"spam": True})
        if puzzle := created.verification:
            now = self.context.clock.now()
            expires_at = now + _lifetime(puzzle, action, created.created_at or now)
            return receipt.but(challenge=Challenge(code=puzzle.code, text=puzzle.text, expires_at=expires_at))
        if created.status == "failed" or (created.already_existed and created.status in _UNVERIFIED):
            return receipt.but(live=False, note="it exists, but was never verified")
        return receipt.but(removed=True, note=_SPAM) if created.is_spam else receipt

    async def _landed_since(self, action: Action) -> Receipt | None:
        """The first try may have come through after the owner looked."""
        try:
            return await self.look_up(action)
        except Uncertain as error:
            raise NotSent(f"the first try could not be looked for: {error}") from error

    async def verify(self, action: Action, challenge: Challenge) -> Receipt:
        try:
            await self.client.verify(challenge.code, challenge.answer or "")
        except Rejected as refusal:
            # An earlier try may have arrived though its reply did not. Only the content's status can tell.
            maybe_answered = refusal.status in (404, 409) or "already" in str(refusal).lower()
            if maybe_answered and (found := await self.look_up(action)) and found.live:
                return found
            return Receipt(live=False, note=f"the challenge was failed with {challenge.answer}. {refusal}")
        return Receipt(removed=True, note=_SPAM) if action.progress.get("spam") else Receipt()

    async def look_up(self, action: Action) -> Receipt | None:
        if action.tool in _GESTURES:
            return None  # Moltbook does not say who has voted, followed or subscribed
        me = (await self.context.desk.standing()).handle
        if action.tool == "create_submolt":
            return await self._own_submolt(action, me)
        found = await (self._own_comment(action, me) if action.tool in COMMENTS else self._own_post(action, me))
        if not found:
            return None
        receipt = Receipt(remote_id=found.id, url=_url(action, found.id))
        if found.verification_status in _UNVERIFIED:
            return receipt.but(live=False, note=_CHALLENGE_LOST)
        return receipt.but(removed=True, note=_SPAM) if found.is_hidden else receipt

    async def _own_submolt(self, action: Action, me: str) -> Receipt | None:
        try:
            submolt = await self.client.submolt(action.refs["submolt"])
        except Rejected:
            return None
        if submolt.created_by != me:
            return None
        receipt = Receipt(remote_id=submolt.id, url=_url(action))
        return receipt.but(live=False, note=_CHALLENGE_LOST) if submolt.verification_status in _UNVERIFIED else receipt

    async def _own_comment(self, action: Action, me: str) -> Content | None:
        post_id = action.refs["post_id"]

        def match(comments: Sequence[Content]) -> Content | None:
            text = words(action.content)
            return next((c for c in comments if c.id == action.remote_id or words(c.content) == text), None)

        try:
            if found := match([c for c in await self.client.comments_by(me) if c.post_id in (post_id, None)]):
                return found
        except (Rejected, Uncertain):
            pass  # the route is undocumented, and the thread can tell as well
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
        except Rejected:
            return None
