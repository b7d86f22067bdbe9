"""The votes and replies that each published text has had, and their averages."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Column, Double, Float, Index, Integer, Table, Text, cast, func, select

from greenroom.character.actor import Actor
from greenroom.core.action import Action, State
from greenroom.core.clock import DAY, HOUR
from greenroom.core.integration import Reception
from greenroom.core.saved import PostRefs
from greenroom.core.text import one_line
from greenroom.store.actions import find_actions
from greenroom.store.database import Tx, change_row, upsert
from greenroom.store.tables.base import Id, label_columns, metadata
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
