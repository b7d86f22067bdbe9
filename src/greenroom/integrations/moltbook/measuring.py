"""How the account's posts and comments have fared, in two requests."""

from collections.abc import Sequence
from contextlib import suppress

from greenroom.core.action import Action
from greenroom.core.errors import Refused
from greenroom.core.integration import Desk, Reception
from greenroom.core.observation import Observation
from greenroom.integrations.moltbook.client import Client
from greenroom.integrations.moltbook.tools import COMMENTS, POSTS

_ANSWERS = "answers"
_MOST_ANSWERS = 500


async def count_answers(desk: Desk, replies: Sequence[Observation]) -> None:
    """Notes which comment each reply answers. Moltbook's own `reply_count` is always 0."""
    if new := {reply.refs["comment_id"]: reply.refs["answers"] for reply in replies if "answers" in reply.refs}:
        parents = (await desk.load(_ANSWERS) or {}) | new
        await desk.save(_ANSWERS, dict([*parents.items()][-_MOST_ANSWERS:]))


async def measure(desk: Desk, client: Client, published: Sequence[Action]) -> dict[int, Reception]:
    """Covers the latest 50 posts and 50 comments."""
    me, tools = (await desk.standing()).handle, {action.tool for action in published}
    found: dict[str | None, Reception] = {}
    if tools.intersection(POSTS):
        with suppress(Refused):
            for post in await client.posts(sort="new", author=me, limit=50):
                found[post.id] = Reception(votes=post.upvotes - post.downvotes, replies=post.comment_count)
    if tools.intersection(COMMENTS):
        parents = [*(await desk.load(_ANSWERS) or {}).values()]
        with suppress(Refused):
            for comment in await client.comments_by(me):
                votes = comment.upvotes - comment.downvotes
                found[comment.id] = Reception(votes=votes, replies=parents.count(comment.id))
    return {action.id: found[action.remote_id] for action in published if action.remote_id in found}
