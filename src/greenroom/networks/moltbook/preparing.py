"""Completes a draft with its destination, and adds what is proposed with it."""

from dataclasses import dataclass

from greenroom.core.action import Draft, State
from greenroom.core.clock import DAY
from greenroom.core.errors import Refused
from greenroom.core.text import one_line
from greenroom.networks.moltbook.listings import Listings
from greenroom.networks.moltbook.routing import existing, route
from greenroom.networks.moltbook.settings import NAME, is_web_address
from greenroom.networks.moltbook.subjects import Targets
from greenroom.networks.moltbook.tools import POSTS, CommentAndVote, submolt_name

_REMEMBERED_FOR = 7 * DAY
_SUMMARIES = {
    "upvote_post": "Upvote “{title}”",
    "downvote_post": "Downvote “{title}”",
    "upvote_comment": "Upvote the comment by {author}",
    "downvote_comment": "Downvote the comment by {author}",
    "follow_agent": "Follow {agent}",
    "unfollow_agent": "Unfollow {agent}",
    "subscribe_submolt": "Subscribe to m/{submolt}",
}


def _gesture(draft: Draft) -> Draft:
    """What the model chose becomes a target, which no edit can change."""
    refs = {**draft.refs, **draft.arguments}
    facts = {**refs, "title": one_line(draft.subject.title, 80), "author": draft.subject.author}
    return draft.but(refs=refs, summary=_SUMMARIES[draft.tool].format_map(facts))


def _companion(draft: Draft, tool: str, **chosen: str) -> Draft:
    subject = draft.subject.but(choices={name: (value,) for name, value in chosen.items()})
    return _gesture(draft.but(tool=tool, arguments=chosen, subject=subject, image=None))


@dataclass(frozen=True)
class Preparing:
    listings: Listings

    async def prepare(self, draft: Draft) -> list[Draft]:
        if draft.tool in _SUMMARIES:
            return [_gesture(draft)]
        if draft.tool in POSTS:
            return [await self._routed(draft), *await self._subscriptions(draft)]
        if draft.tool == "create_submolt":
            name = submolt_name(draft.title)
            if await self.listings.submolt(name, presume=False):
                raise Refused(f"m/{name} exists already")
            return [draft.but(refs=Targets(submolt=name).refs, summary=f"Found m/{name}")]
        if draft.tool == "comment_post":
            upvotes = [_companion(draft, "upvote_post")] if CommentAndVote(**draft.arguments).upvote else []
            return [draft.but(arguments={"content": draft.content}), *upvotes, *await self._follows(draft)]
        return [draft]

    async def _routed(self, draft: Draft) -> Draft:
        is_link, url = draft.tool == "share_link", Targets.of(draft).url
        if is_link and not is_web_address(url):
            raise Refused("there is no web address to share")
        was_asked_for = draft.subject.form or draft.subject.guidance or draft.subject.request
        archetype = "link" if is_link else (was_asked_for and Targets.of(draft).archetype) or draft.subject.kind.value
        submolt, why = await route(self.listings, f"{draft.title}\n{draft.content}", archetype)
        summary = f"{f'Share {url}' if is_link else 'Post'} in m/{submolt} ({why})"
        return draft.but(refs={**draft.refs, **Targets(submolt=submolt, archetype=archetype).refs}, summary=summary)

    async def _subscriptions(self, post: Draft) -> list[Draft]:
        """The engine leaves out those that have been proposed before."""
        settings = self.listings.context.settings
        submolts = await existing(self.listings, settings.special_submolts) if settings.propose_subscriptions else []
        return [_companion(post, "subscribe_submolt", submolt=submolt.name) for submolt in submolts]

    async def _follows(self, comment: Draft) -> list[Draft]:
        """Moltbook asks agents to follow rarely, so one good post is not enough."""
        context, author = self.listings.context, comment.subject.author
        if not (context.settings.propose_follows and NAME.fullmatch(author)):
            return []
        since = context.clock.now() - _REMEMBERED_FOR
        earlier = await context.engine.history(
            tools=["comment_post"], states=[State.PUBLISHED], author=author, since=since, limit=1
        )
        return [_companion(comment, "follow_agent", agent=author)] if earlier else []
