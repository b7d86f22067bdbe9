"""Chooses the finds that are worth a model call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from greenroom.character.actor import Actor
from greenroom.core.action import QUEUED, SENT, State
from greenroom.core.observation import Kind, Observation
from greenroom.loop.feature import Engine, Feature, Features
from greenroom.loop.inbox import Inbox
from greenroom.loop.ranking.scoring import Topic, fits, risk, virality
from greenroom.loop.ranking.settings import RankingSettings
from greenroom.store.database import Tx
from greenroom.store.tables.outbox import actions

_EARLY = 0.08
_FAST_LANE = 0.2
_FAST_LANE_FIT = 0.25
_FEWEST_OUTCOMES = 5
_RECENT = (
    select(actions.c.kind, actions.c.state, actions.c.subject, actions.c.arguments, actions.c.trace_id)
    .where(actions.c.character == bindparam("character"), actions.c.parent_id.is_(None))
    .order_by(actions.c.id.desc())
    .limit(60)
)


class Ranking(Feature):
    name = "ranking"
    section = RankingSettings


@dataclass(frozen=True)
class Past:
    """What a character's recent work says about the next shortlist."""

    learned_keywords: Sequence[str] = ()
    topics: Sequence[Topic] = ()
    went_out: Sequence[bool] = ()
    """For each find that cost a model call, whether anything came of it."""
    post_is_due: bool = False

    @classmethod
    def read(cls, tx: Tx, inbox: Inbox, features: Features) -> "Past":
        topics, went_out = [], []
        for row in tx.execute(_RECENT, {"character": inbox.actor.id}):
            if row.kind in (Kind.FIND, Kind.POST) and row.state in (*QUEUED, *SENT):
                own, subject = row.arguments, row.subject
                topics.append(
                    Topic.of(own.get("title", ""), own.get("content", ""))
                    if row.kind == Kind.POST
                    else Topic.of(subject.get("title", ""), subject.get("text", ""), subject.get("author", ""))
                )
            if row.kind == Kind.FIND and row.trace_id and row.state != State.WAITING:
                went_out.append(row.state in (State.APPROVED, *SENT))
        learned = [topic for feature in features for topic in feature.interests(tx, inbox.actor)]
        return cls(learned, topics, went_out, Kind.POST in inbox.open_kinds(tx))

    def shortlist_size(self, settings: RankingSettings) -> int:
        size = settings.shortlist
        if settings.adaptive and len(self.went_out) >= _FEWEST_OUTCOMES:
            share = sum(self.went_out) / len(self.went_out)
            size = round(settings.shortlist_min + share * (settings.shortlist_max - settings.shortlist_min))
        return size if settings.drafts is None else min(size, settings.drafts)


def _scored(find: Observation, parts: Mapping[str, float]) -> Observation:
    kept = {name: round(part, 3) for name, part in parts.items() if part or name == "fit"}
    return find.but(score=round(sum(kept.values()), 3), card=find.card.but(parts=kept))


def _parts(find: Observation, fit: float, settings: RankingSettings, past: Past, now: float) -> dict[str, float]:
    parts = {"fit": settings.weights.fit * fit, "risk": -risk(find)}
    if settings.virality:
        parts |= virality(find, settings, now)
        if find.created_at is not None and now - find.created_at < settings.early_seconds:
            parts["early"] = _EARLY
            parts["fast lane"] = _FAST_LANE if fit >= _FAST_LANE_FIT and not past.post_is_due else 0.0
    return parts


async def shortlist(engine: Engine, actor: Actor, finds: Sequence[Observation]) -> list[Observation]:
    """The best of the finds, each with its score and the parts of it."""
    if not finds:
        return []
    settings = actor.character.section(RankingSettings)
    if not settings.enabled:
        return [*finds][: settings.shortlist]
    past = await engine.database.read(lambda tx: Past.read(tx, Inbox(engine.journal, actor), engine.features))
    interests = [*dict.fromkeys((*actor.character.settings.interests, *past.learned_keywords))]
    now, size = engine.clock.now(), past.shortlist_size(settings)
    candidates = [
        _scored(find, _parts(find, fit, settings, past, now))
        for find, fit in zip(finds, await fits(engine.likeness, interests, finds), strict=True)
        if fit >= settings.min_fit or not interests
    ]
    # With nothing to go by, every score is 0, and only a penalty can rule a find out.
    least = settings.min_signal / 10 if interests or settings.virality else -0.5
    topics, kept = [*past.topics], []
    # Novelty also counts what ranks higher, so that one session does not answer the same thing twice.
    for find in sorted(candidates, key=lambda find: -find.score)[: 3 * size]:
        topic = Topic.of(find.title, find.text, find.author)
        if find.score >= least:
            kept.append(_scored(find, {**find.card.parts, "novelty": -topic.penalty(topics)}))
            topics.append(topic)
    return sorted(kept, key=lambda find: -find.score)[:size]
