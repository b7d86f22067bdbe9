"""Turns the account's mentions into observations, a page at a time."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from greenroom.core.clock import DAY, HOUR
from greenroom.core.integration import Context, Profile, Standing
from greenroom.core.observation import Cursor, Findings, Kind, Observation, Record
from greenroom.networks.x.allowance import Allowance
from greenroom.networks.x.billing import OverCap
from greenroom.networks.x.consent import Consent
from greenroom.networks.x.reads import Reads
from greenroom.networks.x.retention import Retention
from greenroom.networks.x.routing import Routing
from greenroom.networks.x.settings import XSettings
from greenroom.networks.x.shapes import Page, Post, post_url
from greenroom.networks.x.text import without_addressees
from greenroom.networks.x.tools import REPLY
from greenroom.social.failures import Declined
from greenroom.social.policy import OPTED_OUT
from greenroom.social.reading import UNREADABLE

REACH = 800
"""How many mentions X lists before it stops."""


class Place(Record):
    """How far the mentions have been read. `since_id` stays fixed until the last page is stored."""

    user_id: str
    start: float
    since_id: str | None = None
    token: str | None = None
    newest_id: str | None = None
    count: int = 0


@dataclass(frozen=True)
class Member:
    """A character on X."""

    profile: Profile
    reads: Reads
    allowance: Allowance

    async def mentions(self, place: Place) -> Page:
        size = await self.allowance.page_size(is_first=not place.token)
        page = await self.reads.mentions(place.user_id, place.since_id or place.start, place.token, size)
        if page.size:
            await self.allowance.note_reading()
        return page


def _not_for_us(post: Post, me: Standing, cast: Mapping[str, Standing]) -> str | None:
    if post.author_id == me.remote_id:
        return "it is the account's own post"
    if post.refers_to("retweeted"):
        return "it is a repost"
    is_castmate = any(post.author_id == mate.remote_id for mate in cast.values())
    if is_castmate and post.in_reply_to_user_id not in ("", me.remote_id):
        return "a castmate wrote it to somebody else, and the cast does not pile onto a thread"
    return None if post.text and post.author_id else UNREADABLE


def _overflow(newest_id: str) -> Observation:
    reason = f"X lists only the latest {REACH} mentions, so any earlier ones since the last look cannot be read"
    return Observation(key=f"x:overflow:{newest_id}", kind=Kind.REPLY, tools=(REPLY.name,), skip=reason)


@dataclass(frozen=True)
class Mentions:
    context: Context[XSettings]
    member: Member
    consent: Consent
    retention: Retention
    members: Mapping[str, Member]
    """Every character on X, by id."""

    async def read(self, cursor: Cursor) -> Findings:
        me = await self.context.engine.standing()
        place = Place.model_validate(cursor) if cursor.get("user_id") == me.remote_id else self._first_place(me)
        restart = place.but(token=None, newest_id=None, count=0)
        try:
            page = await self._page(place)
        except OverCap:
            await self.consent.note_backlog(exists=True)
            raise
        except Declined as error:
            if not (place.token and error.status == 400):
                raise
            return Findings(cursor=restart.model_dump())  # the token is stale; what was filed is not filed twice
        found = await self._observe(page, me) if page.data else []
        newest_id = max(filter(None, (place.newest_id, page.newest_id)), key=int, default=None)
        count = place.count + page.size
        await self.consent.note_backlog(exists=bool(page.meta.next_token))
        if token := page.meta.next_token:
            return Findings(found, place.but(token=token, newest_id=newest_id, count=count).model_dump(), again_in=0)
        if newest_id:
            await self.consent.heard_up_to(newest_id)
            found += [_overflow(newest_id)] if count >= REACH else []
        return Findings(found, restart.but(since_id=newest_id or place.since_id).model_dump())

    async def _page(self, place: Place) -> Page:
        """On a shared account, one character's spent budget must not deafen the others."""
        with suppress(OverCap):
            return await self.member.mentions(place)
        for sharer in self._sharers(await self.context.engine.castmates(), place.user_id):
            with suppress(OverCap):
                return await sharer.mentions(place)
        raise OverCap

    def _sharers(self, cast: Mapping[str, Standing], user_id: str) -> list[Member]:
        return [self.members[name] for name, mate in cast.items() if mate.remote_id == user_id]

    def _first_place(self, me: Standing) -> Place:
        return Place(
            user_id=me.remote_id, start=self.context.clock.now() - self.context.settings.first_look_hours * HOUR
        )

    async def _observe(self, page: Page, me: Standing) -> list[Observation]:
        opt_outs = await self.consent.hear(page.data, me.handle)
        cast = await self.context.engine.castmates()
        sharers = [member.profile for member in self._sharers(cast, me.remote_id)]
        handles = {user.id: user.username for user in page.includes.users}
        handles |= {mate.remote_id: mate.handle for mate in cast.values()}
        found = []
        for post in page.data:
            recipient = await Routing(self.context.engine).recipient(post, sharers or [self.context.profile])
            observation = self._mention(post, handles.get(post.author_id, ""))
            skip = _not_for_us(post, me, cast) or (OPTED_OUT if post.id in opt_outs else None)
            found.append(observation.but(recipient=recipient, skip=skip))
        await self.member.allowance.set_aside(found)
        await self.retention.track({post.id: each.key for post, each in zip(page.data, found, strict=True)})
        return found

    def _mention(self, post: Post, author: str) -> Observation:
        conversation = post.conversation_id or post.id
        earlier = {"parent_id": post.parent_id or post.refers_to("quoted"), "root_id": conversation}
        return Observation(
            key=f"x:post:{post.id}",
            kind=Kind.REPLY,
            tools=(REPLY.name,),
            heading=f"{author or 'Someone'} wrote to you on X:",
            request="Reply in one or two short sentences: answer what they said.",
            author=author,
            text=without_addressees(post.text) or post.text,
            url=post_url(post.id),
            thread=f"x:{conversation}",
            refs={"post_id": post.id, "author_id": post.author_id} | {k: v for k, v in earlier.items() if v},
            forbidden={
                rf"^\s*@(?!{re.escape(author)}\b)" if author else r"^\s*@": "it opens with an uninvited @mention"
            },
            created_at=post.created_at.timestamp() if post.created_at else None,
            expires_at=self.context.clock.now() + self.context.settings.recheck_days * DAY,
        )
