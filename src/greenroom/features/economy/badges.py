"""Badges: each is won once and kept."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from greenroom.core.tool import Role, Tool
from greenroom.features.economy.ledger import Cause, Ledger, Tallies
from greenroom.features.economy.scores import clean_streak
from greenroom.features.economy.shop import ANSWERS
from greenroom.features.economy.tables import badges
from greenroom.store.database import add_rows

FIRST_POST_OF_DAY = "first_post_of_day"
_WEEK = 7
_WON = select(badges.c.badge, badges.c.at).where(badges.c.character == bindparam("character"))


@dataclass(frozen=True)
class Achievements:
    """What badges are counted from."""

    tallies: Tallies
    level: int
    streak: int
    """Clean sessions in a row."""
    tools: Collection[Tool] = ()

    @classmethod
    def read(cls, ledger: Ledger, tools: Collection[Tool]) -> "Achievements":
        streak = clean_streak(ledger.tx, ledger.character, _WEEK)
        return cls(ledger.tallies, ledger.purse.level.number, streak, tools)

    def times(self, cause: Cause, names: Collection[str] | None = None) -> int:
        return self.tallies.of(cause, names).times

    def paid(self, *roles: Role) -> int:
        return self.tallies.of(Cause.REWARD, [tool.name for tool in self.tools if tool.role in roles]).paid


@dataclass(frozen=True)
class Badge:
    id: str
    name: str
    condition: str
    needed: int
    count: Callable[[Achievements], int]


BADGES = (
    Badge("first_post", "🎉 First Contact", "publish a post", 1, lambda a: a.times(Cause.BONUS, [FIRST_POST_OF_DAY])),
    Badge("blogger_initiate", "✍️ Blogger Initiate", "publish an article", 1, lambda a: a.paid(Role.ARTICLE)),
    Badge("social_butterfly", "🦋 Social Butterfly", "publish 10 comments", 10, lambda a: a.paid(*ANSWERS)),
    Badge("researcher", "🔬 Knowledge Seeker", "make 5 different wiki searches", 5, lambda a: a.paid(Role.RESEARCH)),
    Badge("smart_shopper", "🛒 Smart Shopper", "buy a tool", 1, lambda a: a.times(Cause.PURCHASE)),
    Badge("centurion", "💯 Centurion", "reach level 100", 100, lambda a: a.level),
    Badge("perfect_week", "⭐ Perfect Week", "work 7 sessions in a row without an error", _WEEK, lambda a: a.streak),
)


def won(ledger: Ledger) -> Mapping[str, float]:
    """When each badge was won, by its id."""
    return {row.badge: row.at for row in ledger.tx.execute(_WON, {"character": ledger.character})}


def award(ledger: Ledger, tools: Collection[Tool], now: float) -> list[Badge]:
    """Stores the badges that have just been won, and returns them."""
    held, achieved = won(ledger), Achievements.read(ledger, tools)
    new = [badge for badge in BADGES if badge.id not in held and badge.count(achieved) >= badge.needed]
    for badge in new:
        add_rows(ledger.tx, badges, {"character": ledger.character, "badge": badge.id, "at": now})
    return new
