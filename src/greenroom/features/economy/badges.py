"""Badges: each is won once and kept."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from greenroom.features.economy.ledger import Cause, Ledger, Tallies
from greenroom.features.economy.scores import clean_streak
from greenroom.features.economy.tables import badges
from greenroom.store.database import add_rows

FIRST_POST_OF_DAY = "first_post_of_day"
_PERFECT_WEEK = 7
_WON = select(badges.c.badge, badges.c.at).where(badges.c.character == bindparam("character"))


@dataclass(frozen=True)
class Achievements:
    tallies: Tallies
    level: int
    clean_sessions: int

    @classmethod
    def read(cls, ledger: Ledger) -> "Achievements":
        return cls(ledger.tallies, ledger.purse.level.number, clean_streak(ledger.tx, ledger.character, _PERFECT_WEEK))

    def paid(self, *tools: str) -> int:
        return self.tallies.of(Cause.REWARD, tools).paid


@dataclass(frozen=True)
class Badge:
    id: str
    name: str
    condition: str
    needed: int
    count: Callable[[Achievements], int]


BADGES = (
    Badge(
        "first_post",
        "🎉 First Contact",
        "publish a post",
        1,
        lambda achieved: achieved.tallies.of(Cause.BONUS, [FIRST_POST_OF_DAY]).times,
    ),
    Badge("blogger_initiate", "✍️ Blogger Initiate", "publish an article", 1, lambda f: f.paid("write_blog_article")),
    Badge(
        "social_butterfly",
        "🦋 Social Butterfly",
        "publish 10 comments",
        10,
        lambda achieved: achieved.paid("comment_post", "reply_to_comment"),
    ),
    Badge("researcher", "🔬 Knowledge Seeker", "make 5 different wiki searches", 5, lambda f: f.paid("wiki_search")),
    Badge(
        "smart_shopper", "🛒 Smart Shopper", "buy a tool", 1, lambda achieved: achieved.tallies.of(Cause.PURCHASE).times
    ),
    Badge("centurion", "💯 Centurion", "reach level 100", 100, lambda achieved: achieved.level),
    Badge(
        "perfect_week",
        "⭐ Perfect Week",
        "work 7 sessions in a row without an error",
        _PERFECT_WEEK,
        lambda achieved: achieved.clean_sessions,
    ),
)


def won(ledger: Ledger) -> Mapping[str, float]:
    """When each was won, by id."""
    return {row.badge: row.at for row in ledger.tx.execute(_WON, {"character": ledger.character})}


def award(ledger: Ledger, now: float) -> list[Badge]:
    """Returns the newly won."""
    held, achieved = won(ledger), Achievements.read(ledger)
    new = [badge for badge in BADGES if badge.id not in held and badge.count(achieved) >= badge.needed]
    for badge in new:
        add_rows(ledger.tx, badges, {"character": ledger.character, "badge": badge.id, "at": now})
    return new
