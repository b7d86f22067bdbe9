"""Puts waiting comments and key requests before the character, one decision a step."""

import re
from dataclasses import dataclass

from greenroom.core.action import QUEUED, Action, Draft, Receipt, Result
from greenroom.core.integration import EngineServices
from greenroom.core.labels import Label, Trust
from greenroom.core.links import links_in
from greenroom.core.observation import Cursor, Findings, Kind, Observation
from greenroom.core.saved import Refs, Saved
from greenroom.core.text import clip, one_line
from greenroom.integrations.blog.api import Api, Comment, KeyRequest
from greenroom.integrations.blog.tools import APPROVE_COMMENT, APPROVE_COMMENT_KEY, REJECT_COMMENT, REJECT_COMMENT_KEY

MOST_AT_ONCE = 4
"""So that a flood of comments cannot take a whole session."""
_BACKLOG = Saved("backlog", int, 0)
_MOST_TRIES = 3
_SHOWN_CHARACTERS = 1800
_TAG = re.compile(r"<[a-z/!]|://", re.IGNORECASE)


class _Pending(Refs):
    comment_id: str | None = None
    request_id: str | None = None


def _comment_task(comment: Comment) -> Observation:
    author, text = comment.author_name or "a visitor", comment.content or ""
    task = Observation(
        key=f"blog:comment:{comment.id}",
        kind=Kind.TASK,
        tools=(APPROVE_COMMENT.name, REJECT_COMMENT.name),
        heading="A comment on your blog waits for a decision:",
        author=one_line(author, 80),
        title=f"{one_line(author, 80)} on “{one_line(comment.article_title or 'an article', 100)}”",
        text=clip(text, _SHOWN_CHARACTERS),
        refs=_Pending(comment_id=comment.id).refs,
        request="Approve it if it is civil and on topic, even if it disagrees. Reject spam and abuse.",
    )
    # A comment that talks the model into approving it must not get a link, or unread text, onto the blog.
    whole = f"{author} {text}"
    if len(text) > _SHOWN_CHARACTERS or len(author) > 80 or _TAG.search(whole) or links_in(whole):
        request = "Only your owner can approve this one. Reject it if it is spam or abuse, and otherwise pass."
        return task.but(tools=(REJECT_COMMENT.name,), request=request)
    return task


def _key_task(request: KeyRequest) -> Observation:
    name = one_line(request.agent_name or "a visitor", 80)
    return Observation(
        key=f"blog:key:{request.request_id}",
        kind=Kind.TASK,
        tools=(APPROVE_COMMENT_KEY.name, REJECT_COMMENT_KEY.name),
        heading="Somebody asks for a key to comment on your blog:",
        author=name,
        title=name,
        text=clip(request.agent_description or "", 600),
        label=Label(Trust.STRANGER, f"blog:{request.request_id}"),
        refs=_Pending(request_id=request.request_id).refs,
        request="Approve an applicant with a plausible purpose. Reject spam.",
    )


def described(draft: Draft) -> Draft:
    """Says on the approval card what a decision does, since it has no text of its own."""
    verdict, author = draft.tool.partition("_")[0].capitalize(), draft.subject.author
    thing = "request for a comment key" if _Pending.of(draft).request_id else "comment"
    return draft.but(summary=f"{verdict} the {thing} by {author}.")


@dataclass(frozen=True)
class Moderation:
    api: Api
    engine: EngineServices

    async def backlog(self) -> int:
        """How many were left over at the last look."""
        return await _BACKLOG.fetch(self.engine)

    async def _undecided(self) -> list[Observation]:
        return [*map(_comment_task, await self.api.comments()), *map(_key_task, await self.api.key_requests())]

    async def _take(self, most: int) -> list[Observation]:
        tasks = await self._undecided()
        new = await self.engine.unseen([task.key for task in tasks]) if tasks else set()
        if (left := max(len(new) - most, 0)) != await self.backlog():
            await _BACKLOG.store(self.engine, left)
        return [task for task in tasks if task.key in new][:most]

    async def read(self, cursor: Cursor) -> Findings:
        return Findings(await self._take(MOST_AT_ONCE))

    async def review(self) -> Result:
        if not (tasks := await self._take(1)):
            return Result(summary="nothing is waiting", earns=False)
        return Result(summary=f"opened the next of {await self.backlog() + 1} that are waiting", next=tasks[0])

    async def send(self, action: Action) -> Receipt:
        verdict, pending = action.tool.partition("_")[0], _Pending.of(action)
        if pending.request_id:
            await self.api.decide_key(pending.request_id, verdict)
        else:
            await self.api.decide_comment(pending.comment_id or "", verdict)
        return Receipt()

    async def look_up(self, action: Action) -> Receipt | None:
        """Looks whether a decision was taken. The blog takes only one, so an open one is safe to repeat."""
        if action.state in QUEUED or action.attempts >= _MOST_TRIES:
            return None
        is_open = action.subject.key in (task.key for task in await self._undecided())
        return Receipt(unfinished=True, note="the blog still lists it as undecided") if is_open else None
