"""Posts and comments as subjects of a step, and their addresses on the site."""

from collections.abc import Iterable

from greenroom.core.observation import Kind, Observation, ScoreCard, Turn
from greenroom.core.saved import Refs
from greenroom.networks.moltbook import wording
from greenroom.networks.moltbook.settings import SITE
from greenroom.networks.moltbook.shapes import Content, Post


class Targets(Refs):
    """A subject's or a draft's `refs`. Each is empty where it does not apply."""

    post_id: str = ""
    comment_id: str = ""
    answers: str = ""
    """The id of the comment that this one answers."""
    agent: str = ""
    submolt: str = ""
    url: str = ""
    topic: str = ""
    archetype: str = ""

    @property
    def refs(self) -> dict[str, str]:
        return self.model_dump(exclude_defaults=True)


def post_url(post_id: str) -> str:
    return f"{SITE}/post/{post_id}"


def comment_url(post_id: str, comment_id: str) -> str:
    return f"{post_url(post_id)}#comment-{comment_id}"


def comment_key(comment_id: str) -> str:
    return f"moltbook:comment:{comment_id}"


def thread_key(post_id: str) -> str:
    return f"moltbook:{post_id}"


def post_subject(post: Post) -> Observation:
    counted = {"comments": post.comment_count} if "comment_count" in post.model_fields_set else {}
    return Observation(
        key=f"moltbook:post:{post.id}",
        kind=Kind.FIND,
        tools=("comment_post", "upvote_post"),
        heading=wording.COMMENT_HEADING.format(author=post.author or "someone"),
        author=post.author,
        title=post.title,
        text=post.content,
        pictures=(post.url,) if post.type == "image" and post.url else (),
        url=post_url(post.id),
        place=post.submolt,
        thread=thread_key(post.id),
        refs=Targets(post_id=post.id).refs,
        created_at=post.created_at,
        card=ScoreCard(signals={"upvotes": post.upvotes, **counted}),
    )


def comment_subject(post_id: str, comment_id: str) -> Observation:
    """Its author and text are read with the thread, just before the step."""
    return Observation(
        key=comment_key(comment_id),
        kind=Kind.REPLY,
        tools=("reply_to_comment", "upvote_comment", "downvote_comment"),
        url=comment_url(post_id, comment_id),
        thread=thread_key(post_id),
        refs=Targets(post_id=post_id, comment_id=comment_id).refs,
    )


def turns(items: Iterable[Content], me: str) -> tuple[Turn, ...]:
    return tuple(
        Turn(
            author="you" if item.author == me else "@you" if item.author == "you" else item.author,
            text=f"{item.title}. {item.content}" if isinstance(item, Post) else item.content,
        )
        for item in items
        if not item.is_hidden
    )
