"""Past actions on Moltbook, under the keys by which its integration knows that they need no doing."""

from dataclasses import replace

from greenroom.compat.history.records import PastAction
from greenroom.core.observation import Kind, Observation

SERVICE = "moltbook"
VOTES = "vote"


def post_key(post_id: str) -> str:
    return f"{SERVICE}:post:{post_id}"


def comment_key(comment_id: str) -> str:
    return f"{SERVICE}:comment:{comment_id}"


def _on(tool: str, family: str, post_id: str, comment_id: str = "") -> PastAction:
    subject = Observation(
        key=comment_key(comment_id) if comment_id else post_key(post_id),
        kind=Kind.REPLY if comment_id else Kind.FIND,
        tools=(tool,),
        thread=f"{SERVICE}:{post_id}" if post_id else None,
        refs={name: value for name, value in (("post_id", post_id), ("comment_id", comment_id)) if value},
    )
    return PastAction(tool, subject, f"{family}:{comment_id or post_id}")


def comment(post_id: str, parent_id: str = "") -> PastAction:
    tool = "reply_to_comment" if parent_id else "comment_post"
    return _on(tool, tool, post_id, parent_id)


def vote(post_id: str = "", comment_id: str = "", *, down: bool = False) -> PastAction:
    return _on(f"{'down' if down else 'up'}vote_{'comment' if comment_id else 'post'}", VOTES, post_id, comment_id)


def _task(tool: str, name: str, **refs: str) -> PastAction:
    return PastAction(tool, Observation(key=f"{SERVICE}:moved:{name}", kind=Kind.TASK, tools=(tool,), refs=refs))


def follow(agent: str) -> PastAction:
    return replace(_task("follow_agent", agent, agent=agent), once_key=f"follow_agent:{agent}")


def subscription(submolt: str) -> PastAction:
    return replace(_task("subscribe_submolt", submolt, submolt=submolt), once_key=f"subscribe_submolt:{submolt}")


def post(title: str, content: str, submolt: str, at: float | None, post_id: str = "", url: str = "") -> PastAction:
    action = _task("create_post", post_id or "post", submolt=submolt)
    text = {"title": title, "content": content}
    return replace(action, at=at, arguments=text, remote_id=post_id or None, url=url or None)
