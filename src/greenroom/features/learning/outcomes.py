"""The votes and replies that each published text has had, and their averages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Column, ColumnElement, Double, Float, Index, Integer, Table, Text, cast, func, select

from greenroom.character.actor import Actor
from greenroom.core.action import Action, State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.integration import Reception
from greenroom.core.saved import PostRefs
from greenroom.core.text import one_line
from greenroom.store.actions import find_actions, get_action
from greenroom.store.database import Tx, change_row, upsert
from greenroom.store.tables.base import Id, label_columns, metadata
from greenroom.store.tables.loop import characters
from greenroom.store.tables.outbox import actions

receptions = Table(
    "receptions",
    metadata,
    Column("action_id", Id, primary_key=True, autoincrement=False),
    Column("character", Text, nullable=False),
    Column("service", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("place", Text, nullable=False),
    Column("hour", Integer, nullable=False),
    Column("archetype", Text, nullable=False),
    Column("published_at", Double, nullable=False),
    Column("votes", Integer),
    Column("replies", Integer),
    *label_columns(),
    Index(None, "character", "published_at"),
)
ASPECTS = ("place", "hour", "archetype")
SUMMARISED_DAYS = 30
_FOLLOWED_FOR = 3 * DAY
_TIME_TO_BE_SEEN = HOUR
_MOST_FOLLOWED = 100
_REPLY_WORTH = 2
_RANKED = 5


@dataclass(frozen=True)
class Outcome:
    """The averages of the measured texts that have one thing in common."""

    aspect: str
    value: str
    texts: int
    votes: float
    replies: float

    @property
    def score(self) -> float:
        return self.votes + _REPLY_WORTH * self.replies

    def __str__(self) -> str:
        return f"{self.aspect} {self.value}: {self.texts} texts, {self.votes:g} votes and {self.replies:g} replies each"


@dataclass(frozen=True)
class Received:
    """One published text, and how it has fared."""

    id: int
    character: str
    text: str
    url: str | None
    votes: int
    replies: int

    def __str__(self) -> str:
        return f"{self.id}: {self.votes} votes, {self.replies} replies: {one_line(self.text, 100)}"


@dataclass(frozen=True)
class Ranking:
    best: list[Received]
    worst: list[Received]
    """The very worst first. Each did less well than all of the best."""


def track(tx: Tx, actor: Actor, action: Action) -> None:
    service, place = actor.channel_for[action.tool].name, action.refs.get(actor.tools[action.tool].place or "")
    row = {
        "character": actor.id,
        "service": service,
        "tool": action.tool,
        "place": one_line(place or action.subject.place or service, 40),
        "hour": actor.character.settings.posting.local(action.updated_at).hour,
        "archetype": PostRefs.of(action).archetype or action.tool,
        "published_at": action.updated_at,
        **action.label.columns,
    }
    upsert(tx, receptions, {"action_id": action.id}, row)


def still_followed(tx: Tx, character_id: str, service: str, now: float) -> list[Action]:
    recent = select(receptions.c.action_id).where(
        receptions.c.character == character_id,
        receptions.c.published_at.between(now - _FOLLOWED_FOR, now - _TIME_TO_BE_SEEN),
        receptions.c.service == service,
    )
    return find_actions(tx, actions.c.id.in_(recent), actions.c.state != State.DELETED, limit=_MOST_FOLLOWED)


def save_measures(tx: Tx, measured: Mapping[int, Reception]) -> None:
    for action_id, reception in measured.items():
        change_row(tx, receptions, {"action_id": action_id}, reception.model_dump())


def summarise(tx: Tx, character_id: str, now: float) -> list[Outcome]:
    """Averages the measured texts by aspect, the best first. One never measured does not count as nought."""
    averages = [cast(func.avg(receptions.c[name]), Float) for name in ("votes", "replies")]
    wanted = (
        receptions.c.character == character_id,
        receptions.c.published_at > now - SUMMARISED_DAYS * DAY,
        receptions.c.votes.is_not(None),
    )
    found = [
        Outcome(aspect, f"{value:02}:00" if aspect == "hour" else value, texts, round(votes, 1), round(replies, 1))
        for aspect in ASPECTS
        for value, texts, votes, replies in tx.execute(
            select(receptions.c[aspect], func.count(), *averages).where(*wanted).group_by(receptions.c[aspect])
        )
    ]
    return sorted(found, key=lambda each: (ASPECTS.index(each.aspect), -each.score, each.value))


def best_and_worst(tx: Tx, character_id: str | None, since: float) -> Ranking:
    """Ranks the measured texts of one character, or of all. The best are at most half of them."""
    whose = [character_id] if character_id else select(characters.c.id)
    wanted = receptions.c.character.in_(whose), receptions.c.published_at >= since, receptions.c.votes.is_not(None)
    score = (receptions.c.votes + _REPLY_WORTH * receptions.c.replies).label("score")
    measured = select(*receptions.c["action_id", "votes", "replies"], score).where(*wanted)

    def first(order: ColumnElement[Any]) -> list[tuple[int, Received]]:
        found = []
        # Some will have been deleted or erased since.
        for row in tx.execute(measured.order_by(order, receptions.c.action_id.desc()).limit(4 * _RANKED)).all():
            action = get_action(tx, row.action_id)
            if action.state is State.PUBLISHED and (text := action.title or action.content):
                found.append((row.score, Received(action.id, action.character, text, action.url, *row[1:3])))
        return found

    top = first(score.desc())
    top = top[: min(_RANKED, (len(top) + 1) // 2)]
    bottom = [each for points, each in first(score.asc()) if top and points < top[-1][0]]
    return Ranking([each for _, each in top], bottom[:_RANKED])
