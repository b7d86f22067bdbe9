"""Gives each original post something to grow from, and keeps it off the week's topics."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from pydantic import Field

from greenroom.character.actor import Actor
from greenroom.core.clock import DAY
from greenroom.core.labels import FROM_STRANGER, Fragment, Trust
from greenroom.core.observation import Kind, Observation
from greenroom.core.saved import PostRefs
from greenroom.core.settings import Section
from greenroom.core.text import clip
from greenroom.features.topics.past import SEED_CHARACTERS, PastPosts, SeedRefs, seeds_from_reading
from greenroom.gate.hostility.intent import seems_hostile
from greenroom.loop.feature import Feature, Seed
from greenroom.loop.templates import exports_beside
from greenroom.store.database import Tx

_MOST_WEIGHED = 12
_ABOVE_MEMORIES = 0.95


class TopicSettings(Section):
    rest_days: float = Field(default=7, ge=0, le=60)
    """How long a topic rests after a post, unless something new has come up."""


class TopicsFeature(Feature):
    name = "topics"
    section = TopicSettings

    def _past(self, tx: Tx, actor: Actor) -> PastPosts:
        days = actor.character.section(TopicSettings).rest_days
        return PastPosts.read(tx, actor, self.engine.clock.now() - days * DAY)

    def seeds(self, tx: Tx, actor: Actor) -> Sequence[Seed]:
        return seeds_from_reading(tx, self.engine, actor)

    async def develop(self, actor: Actor, subject: Observation) -> Observation:
        """The best seed that is new; else an interest that has rested; else the model's own choice."""
        if subject.kind is not Kind.POST or subject.request or subject.skip:
            return subject
        features = self.engine.features.of(actor.character)
        past, seeds = await self.engine.database.read(
            lambda tx: (self._past(tx, actor), [seed for feature in features for seed in feature.seeds(tx, actor)])
        )
        refs = {name: value for name, value in subject.refs.items() if name not in PostRefs(topic="").refs}
        if seed := await self._first_new(past, past.in_turn(seeds), subject):
            refs |= SeedRefs(seed=seed.key, seed_kind=seed.kind).refs
            return subject.but(
                heading=seed.heading, text=clip(seed.text, SEED_CHARACTERS), label=subject.label | seed.label, refs=refs
            )
        suggested = PostRefs.of(subject).topic
        if topic := next(
            _rested(past, [*filter(None, [suggested]), *actor.character.settings.interests], subject), None
        ):
            subject = subject if topic == suggested else subject.but(heading="", text="")
            return subject.but(refs=refs | PostRefs(topic=topic).refs)
        return subject.but(heading="", text="", refs=refs)

    async def _first_new(self, past: PastPosts, seeds: Sequence[Seed], occasion: Observation) -> Seed | None:
        for seed in islice((each for each in seeds if _is_allowed(each.text, occasion)), _MOST_WEIGHED):
            if await past.covers(seed.text, self.engine.likeness):
                continue
            if seed.label.trust is Trust.OWNER or not await seems_hostile(self.engine.embedder, seed.text):
                return seed
        return None

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        """With nothing to go by, the model needs to know what it has covered."""
        if subject.kind is not Kind.POST or subject.text or PostRefs.of(subject).topic:
            return []
        lead, covered = exports_beside(__file__, "wording").covered, self._past(tx, actor).summary
        return [Fragment.led(lead, covered, FROM_STRANGER, self.name, _ABOVE_MEMORIES)] if covered else []


def _is_allowed(text: str, occasion: Observation) -> bool:
    return not any(re.search(pattern, text, re.IGNORECASE) for pattern in occasion.forbidden)


def _rested(past: PastPosts, topics: Sequence[str], occasion: Observation) -> Iterator[str]:
    return (topic for topic in topics if topic not in past.topics and _is_allowed(topic, occasion))
