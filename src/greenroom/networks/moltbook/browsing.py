"""Moltbook in the character's own time: a few titles, and a post when it opens one."""

from collections.abc import Sequence

from greenroom.core.action import Draft, Result, State
from greenroom.core.errors import Refused
from greenroom.core.keywords import Keywords
from greenroom.core.observation import Kind, Observation
from greenroom.core.text import one_line
from greenroom.networks.moltbook import wording
from greenroom.networks.moltbook.discovery import Discovery, Headline
from greenroom.networks.moltbook.settings import GENERAL, NAME
from greenroom.networks.moltbook.subjects import Targets, post_subject
from greenroom.networks.moltbook.threads import CLOSED, Threads

_TITLES = 4
_COMMENTS_SHOWN = 2
_FEED_TOOLS = ("read_post", "refresh_feed", "follow_agent", "unfollow_agent", "subscribe_submolt", "create_submolt")
_POST_TOOLS = ("upvote_post", "downvote_post", "follow_agent", "subscribe_submolt")


class Browsing:
    def __init__(self, discovery: Discovery, threads: Threads) -> None:
        self._discovery = discovery
        self._threads = threads
        self._context = threads.context
        self._passed_over: set[str] = set()

    async def screen(self) -> Observation | None:
        """None when there is nothing unread, so that no model call is spent on it."""
        if self._discovery.latest is None:
            await self._discovery.finds({})
        finds = {find.key: find for find in self._discovery.latest or ()}
        self._passed_over &= finds.keys()
        unseen = await self._context.engine.unseen(finds.keys() - self._passed_over)
        keywords = Keywords(self._context.profile.interests)
        shown = sorted(
            (find for key, find in finds.items() if key in unseen),
            key=lambda find: (-keywords.points(find.title, find.opening), -find.upvotes),
        )[:_TITLES]
        if not shown:
            return None
        numbered = {str(number): find for number, find in enumerate(shown, 1)}
        link = await self._unshared_link()
        return Observation(
            key=f"moltbook:feed:{self._context.random.getrandbits(48):x}",
            kind=Kind.FREE,
            tools=(*_FEED_TOOLS, *(["share_link"] if link else [])),
            heading=wording.FEED_HEADING,
            request=wording.FEED_REQUEST + (wording.LINK_OFFER.format(url=link) if link else ""),
            text="\n".join(
                f"{number}. {one_line(find.title, 80)} ({one_line(find.author, 32)}, m/{one_line(find.place, 30)})"
                for number, find in numbered.items()
            ),
            refs={f"post_{number}": find.post_id for number, find in numbered.items()} | Targets(url=link or "").refs,
            choices={"number": tuple(numbered), **await self._choices(shown)},
        )

    async def _choices(self, posts: Sequence[Headline]) -> dict[str, tuple[str, ...]]:
        engine, settings = self._context.engine, self._context.settings
        cast = {
            standing.handle.casefold()
            for standing in (await engine.castmates([post.author for post in posts])).values()
        }
        strangers = [post.author for post in posts if post.author.casefold() not in cast]
        authors = [author for author in strangers if not await self._threads.consent.bar(author)]
        places = [place for place in (*(post.place for post in posts), *settings.submolts) if place != GENERAL]
        follows = await engine.history(tools=["follow_agent"], states=[State.PUBLISHED], limit=20)
        choices = {
            "follow_agent.agent": authors,
            "unfollow_agent.agent": [Targets.of(action).agent for action in follows],
            "submolt": places,
        }
        # These end up in request paths.
        return {key: tuple(dict.fromkeys(filter(NAME.fullmatch, names))) for key, names in choices.items()}

    async def _unshared_link(self) -> str | None:
        if not (links := self._context.settings.links_to_share):
            return None
        shares = await self._context.engine.history(tools=["share_link"], limit=500)
        shared = {Targets.of(action).url for action in shares if action.expires_at}
        return next((link for link in links if link not in shared), None)

    async def run(self, draft: Draft) -> Result:
        if draft.tool == "read_post":
            return await self._open(draft.refs[f"post_{draft.arguments['number']}"])
        shown = set(draft.refs.values())
        self._passed_over |= {find.key for find in self._discovery.latest or () if find.post_id in shown}
        if not (screen := await self.screen()):
            await self._discovery.finds({})
            screen = await self.screen()
        return Result(summary="refreshed the feed" if screen else "the feed has nothing new", next=screen)

    async def _open(self, post_id: str) -> Result:
        post = await self._threads.client.post(post_id)
        subject = post_subject(post)
        self._passed_over.add(subject.key)
        if post.is_hidden:
            raise Refused(CLOSED)
        if reason := await self._threads.consent.bar(post.author):
            raise Refused(reason)
        paths = await self._threads.comments(post_id) if subject.card.signals.get("comments") != 0 else []
        may_comment = not (post.is_locked or await self._threads.bar_to_joining(subject, paths))
        roots = sorted(
            (path[0] for path in paths if len(path) == 1 and not path[0].is_hidden), key=lambda c: -c.upvotes
        )
        said = [f"{root.author} commented: {one_line(root.content, 160)}" for root in roots[:_COMMENTS_SHOWN]]
        opened = subject.but(
            key=f"moltbook:opened:{post_id}",
            kind=Kind.FREE,
            tools=("comment_post", *_POST_TOOLS) if may_comment else _POST_TOOLS,
            request=subject.request if may_comment else wording.OPENED_REQUEST,
            text="\n".join([post.content, *said]),
            choices=await self._choices([Headline.of(subject)]),
        )
        return Result(summary=f"read “{one_line(post.title, 80)}”", next=opened)
