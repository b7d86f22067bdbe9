"""How the account's posts and comments have fared, in two requests as a rule."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from greenroom.core.action import Action
from greenroom.core.errors import Refused
from greenroom.core.integration import EngineServices, Reception
from greenroom.core.observation import Observation
from greenroom.core.saved import Saved
from greenroom.networks.moltbook.client import Client
from greenroom.networks.moltbook.failures import NoRoute
from greenroom.networks.moltbook.shapes import Comment, Post
from greenroom.networks.moltbook.subjects import Targets
from greenroom.networks.moltbook.tools import COMMENTS, POSTS

_PARENTS: Saved[dict[str, str]] = Saved("answers", dict[str, str], {})
_MOST_ANSWERS = 500


async def count_answers(engine: EngineServices, replies: Sequence[Observation]) -> None:
    """Notes which comment each reply answers. Moltbook's own `reply_count` is always 0."""
    if new := {reply.comment_id: reply.answers for reply in map(Targets.of, replies) if reply.answers}:
        parents = await _PARENTS.fetch(engine) | new
        await _PARENTS.store(engine, dict([*parents.items()][-_MOST_ANSWERS:]))


async def measure(engine: EngineServices, client: Client, published: Sequence[Action]) -> dict[int, Reception]:
    """Covers the latest 50 posts and 50 comments."""
    me, tools = (await engine.standing()).handle, {action.tool for action in published}
    has_posts, has_comments = bool(tools.intersection(POSTS)), bool(tools.intersection(COMMENTS))
    posts: list[Post] = []
    comments: list[Comment] = []
    with suppress(NoRoute, Refused):
        listed = await client.posts(sort="new", author=me, limit=50) if has_posts else []
        posts = [post for post in listed if post.author == me]
    with suppress(NoRoute, Refused):
        comments = await client.comments_by(me) if has_comments else []
    if (has_posts and not posts) or (has_comments and not comments):
        # Those two listings are undocumented. The profile is documented, but shorter.
        with suppress(NoRoute, Refused):
            profile = await client.profile(me)
            posts, comments = posts or profile.recent_posts, comments or profile.recent_comments
    replies = Counter((await _PARENTS.fetch(engine)).values()) + Counter({p.id: p.comment_count for p in posts})
    found = {
        item.id: Reception(votes=item.upvotes - item.downvotes, replies=replies[item.id])
        for item in (*posts, *comments)
    }
    return {action.id: found[action.remote_id] for action in published if action.remote_id in found}
