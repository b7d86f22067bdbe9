"""What to post about when the slot is open."""

from collections.abc import Sequence
from dataclasses import dataclass

from greenroom.core.action import QUEUED, SENT
from greenroom.core.clock import DAY, HOUR
from greenroom.core.keywords import Keywords
from greenroom.core.labels import FROM_OWNER, FROM_STRANGER
from greenroom.core.observation import Cursor, Findings, Kind, Observation, Record
from greenroom.core.text import one_line
from greenroom.networks.moltbook.listings import Listings
from greenroom.networks.moltbook.routing import NOWHERE, crypto_ban, is_crypto
from greenroom.networks.moltbook.shapes import Post
from greenroom.networks.moltbook.subjects import Targets
from greenroom.networks.moltbook.wording import REFERENCES_HEADING

_REMEMBERED_POSTS = 40


class _LastLook(Record):
    at: float = 0.0
    ids: list[str] = []


def _staleness(name: str, used: Sequence[str]) -> int:
    """How many posts ago a topic or an archetype was last used."""
    return used.index(name) if name in used else _REMEMBERED_POSTS


@dataclass(frozen=True)
class Occasions:
    listings: Listings

    def homeless_topics(self) -> list[str]:
        settings, interests = self.listings.context.settings, self.listings.context.profile.interests
        return [] if settings.crypto_submolts else [topic for topic in interests if is_crypto(settings, topic)]

    async def read(self, cursor: Cursor) -> Findings:
        """Yields nothing unless others have posted within the hour, and since the last look."""
        context = self.listings.context
        now, me, last = context.clock.now(), (await context.engine.standing()).handle, _LastLook.model_validate(cursor)
        posts = [post for post in await self.listings.feed("new", last.at) if post.author != me and not post.is_hidden]
        new = [post for post in posts if post.id not in last.ids]
        has_news = any(not (last.at and last.at < (post.created_at or 0) < now - HOUR) for post in new)
        occasions = [await self.occasion(posts)] if has_news else []
        return Findings(occasions, _LastLook(at=now, ids=[post.id for post in posts]).model_dump())

    async def occasion(self, posts: Sequence[Post]) -> Observation:
        context = self.listings.context
        now, settings, homeless = context.clock.now(), context.settings, self.homeless_topics()
        occasion = Observation(
            key=f"moltbook:slot:{now:.0f}",
            kind=Kind.POST,
            tools=("create_post",),
            label=FROM_OWNER,
            created_at=now,
            expires_at=now + HOUR,
        )
        topics = [topic for topic in context.profile.interests or [""] if topic not in homeless]
        if not topics:
            return occasion.but(key=f"moltbook:nowhere:{now // DAY:.0f}", skip=NOWHERE)
        recent = await context.engine.history(tools=["create_post"], limit=_REMEMBERED_POSTS)

        def about(topic: str) -> list[Post]:
            keywords = Keywords([topic])
            return [post for post in posts if keywords.points(post.title, post.content[:1000]) >= 1]

        used = [Targets.of(post.subject) for post in recent]
        used_topics, used_forms = [each.topic for each in used], [each.archetype for each in used]
        # Of the topics that have rested longest, the one that is most talked of.
        rested = sorted(topics, key=lambda topic: -_staleness(topic, used_topics))[: (len(topics) + 1) // 2]
        topic = max(rested, key=lambda topic: len(about(topic)))
        archetype = max(settings.archetypes, key=lambda name: _staleness(name, used_forms))
        form, is_owners = settings.archetypes[archetype], "archetypes" in settings.model_fields_set
        occasion = occasion.but(
            form=form if is_owners else "",
            guidance="" if is_owners else form,
            refs=Targets(topic=topic, archetype=archetype).refs,
            forbidden=crypto_ban(settings),
        )
        if references := sorted(about(topic), key=lambda post: -post.upvotes)[: settings.reference_posts]:
            titles = "\n".join(one_line(post.title, 100) for post in references)
            return occasion.but(heading=REFERENCES_HEADING, text=titles, label=FROM_STRANGER)
        return occasion

    async def expand(self, subject: Observation) -> Observation:
        """Occasions gather while the model is down, and only one may be used."""
        engine = self.listings.context.engine
        since = await engine.history(tools=["create_post"], states=(*QUEUED, *SENT), since=subject.created_at or 0)
        used = any(post.subject.kind is Kind.POST for post in since)
        return subject.but(skip="the slot has been used since") if used else subject
