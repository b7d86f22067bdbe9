"""Feeds the shared policy with what agents say on Moltbook, and with Moltbook's caps."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from greenroom.core.action import Action
from greenroom.core.clock import DAY, MINUTE
from greenroom.core.errors import RateLimited, Refused, Uncertain
from greenroom.core.integration import Context
from greenroom.core.observation import Observation, Record
from greenroom.core.saved import Saved
from greenroom.core.wishes import wish_in
from greenroom.networks.moltbook.client import MAX_PAGES, Client
from greenroom.networks.moltbook.failures import NoRoute
from greenroom.networks.moltbook.notifications import notifications_since
from greenroom.networks.moltbook.settings import MoltbookSettings
from greenroom.networks.moltbook.shapes import Comment, Content, Notification
from greenroom.networks.moltbook.subjects import Targets
from greenroom.networks.moltbook.tools import COMMENTS, REPLY_TO_COMMENT
from greenroom.networks.moltbook.wording import FOLLOW_UP
from greenroom.social.network import Person
from greenroom.social.policy import Cap, Policy

Path = tuple[Comment, ...]
_REMEMBERED = 500
_THREADS_AT_ONCE = 5
_PATIENCE = 15 * MINUTE


class _Unheard(Record):
    noted: list[str] = []
    """The notifications that may hold a wish."""
    threads: dict[str, float] = {}
    """Since when each post's thread has waited to be read for one."""


_UNHEARD = Saved("unheard", _Unheard, _Unheard())
_HEARD: Saved[float | None] = Saved("heard", float, None)


def agent(name: str) -> Person:
    return Person(name.casefold(), name)


def addressee(action: Action) -> Person | None:
    """Whom a write is aimed at."""
    if action.tool == "follow_agent":
        return agent(Targets.of(action).agent)
    is_follow_up = action.tool == "create_post" and Targets.of(action.subject).archetype == FOLLOW_UP
    return agent(action.subject.author) if action.tool in COMMENTS or "vote" in action.tool or is_follow_up else None


def _names(item: Content, handle: str) -> bool:
    return f"@{handle}".casefold() in item.content.casefold()


@dataclass
class Consent:
    context: Context[MoltbookSettings]
    client: Client
    _caught_up_at: float = 0.0

    @property
    def policy(self) -> Policy:
        return Policy(self.context, self.context.settings.blocked_authors, "its author is on the block list")

    @property
    def reply_cap(self) -> Cap:
        most = self.context.settings.replies_per_author
        return Cap((REPLY_TO_COMMENT.name,), most, f"its author has had {most} replies under this post")

    async def bar(self, name: str) -> str | None:
        return await self.policy.bar(agent(name))

    async def hear(self, item: Content, me: str) -> None:
        """Records any wish in a text that is addressed to the account."""
        await self.policy.hear(agent(item.author), item.content, self._position(item.created_at), me)

    async def opt_out(self, subject: Observation) -> None:
        await self.policy.opt_outs.keep(agent(subject.author).id, True, self._position(subject.created_at))

    def _position(self, created_at: float | None) -> int:
        return int((created_at or self.context.clock.now()) * 1000)

    async def thread(self, post_id: str, pages: int = MAX_PAGES) -> list[Path]:
        """Reads a thread, and hears every comment in it that is addressed to the account."""
        me, owner = (await self.context.engine.standing()).handle, None
        paths = [path async for path in self.client.thread(post_id, pages)]
        for *above, comment in paths:
            if not above and not _names(comment, me) and wish_in(comment.content, me) is not None:
                owner = (await self.client.post(post_id)).author if owner is None else owner
            if _names(comment, me) or (above[-1].author if above else owner) == me:
                await self.hear(comment, me)
        return paths

    async def hear_of(self, notes: Sequence[Notification], *, strict: bool = False) -> None:
        """A notification names no author, so the thread is read for each that may hold a wish.

        With `strict`, a thread that cannot be read raises for a while, as anybody may have opted out there.
        """
        engine, now = self.context.engine, self.context.clock.now()
        saved = await _UNHEARD.fetch(engine)
        if not (notes or saved.threads):
            return
        me = (await engine.standing()).handle
        noted, threads = [*saved.noted], {post: at for post, at in saved.threads.items() if at > now - DAY}
        for note in notes:
            post_id, text = note.post_id, note.comment and note.comment.content
            name = note.id or f"{post_id} {note.related_comment_id} {note.created_at}"
            # The poll reads any thread whose notification has no text.
            if post_id and name not in noted and (wish_in(text, me) is not None if text else strict):
                noted.append(name)
                threads[post_id] = now
        failure = None
        for post_id in sorted(threads, key=lambda each: -threads[each])[: None if strict else _THREADS_AT_ONCE]:
            try:
                with suppress(Refused):
                    if _names(post := await self.client.post(post_id), me):
                        await self.hear(post, me)
                    await self.thread(post_id)
                del threads[post_id]
            except (Uncertain, RateLimited) as error:
                failure = error if now < threads[post_id] + _PATIENCE else failure
        if (state := _Unheard(noted=noted[-_REMEMBERED:], threads=threads)) != saved:
            await _UNHEARD.store(engine, state)
        if failure and strict:
            raise failure

    async def catch_up(self, unless_within: float) -> None:
        """Hears what no poll has reached yet."""
        engine, now = self.context.engine, self.context.clock.now()
        if 0 <= now - self._caught_up_at < unless_within:
            return
        heard = await _HEARD.fetch(engine)
        with suppress(NoRoute):
            notes, newest = await notifications_since(self.client, heard, now)
            await self.hear_of(notes, strict=True)
            if newest != heard:
                await _HEARD.store(engine, newest)
        self._caught_up_at = now

    async def confirm(self, action: Action) -> None:
        """Raises `Withheld` unless the policy lets it leave, by what has been heard so far."""
        if person := addressee(action):
            caps = [self.reply_cap] if action.tool == REPLY_TO_COMMENT.name else []
            await self.policy.confirm(person, action.subject, caps)
