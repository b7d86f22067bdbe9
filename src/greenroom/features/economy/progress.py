"""Reads a character's progress: level, badges, shop, purchases, returns, session scores and the ledger."""

from collections.abc import Collection

from pydantic import BaseModel
from sqlalchemy import func, select

from greenroom.character.actor import Actor
from greenroom.features.economy.badges import BADGES, Achievements, won
from greenroom.features.economy.focus import Focus
from greenroom.features.economy.ledger import Cause, Ledger, Level
from greenroom.features.economy.scores import latest_scores, trend
from greenroom.features.economy.shop import EconomySettings, Shop, is_starter
from greenroom.features.economy.tables import ledger, purchases
from greenroom.store.database import Tx


class BadgeView(BaseModel):
    id: str
    name: str
    condition: str
    progress: int
    needed: int
    won_at: float | None


class ShopEntryView(BaseModel):
    name: str
    description: str
    mode: str
    tools: list[str]
    reward: int
    price: int
    """0 for a starter."""
    owned: bool
    needs: str | None
    """The entry that must be bought first."""
    uses: int
    earned: int


class PurchaseView(BaseModel):
    entry: str
    at: float
    price: int
    reasoning: str
    """Written by the model: show it as text."""
    action_id: int
    earned: int
    """By the entry's tools. Over `price`, this is its return."""


class ToolReturn(BaseModel):
    tool: str
    uses: int
    earned: int


class SessionView(BaseModel):
    id: int
    started_at: float
    score: float | None
    """None until one of its actions has an outcome, as are the next two."""
    success_rate: float | None
    efficiency: float | None
    succeeded: int
    failed: int
    open: int
    wasted: int
    earned: int
    spent: int
    lost: int


class LedgerLine(BaseModel):
    id: int
    at: float
    kind: Cause
    name: str
    note: str
    balance_change: int
    lifetime_change: int
    balance: int
    lifetime: int
    action_id: int | None
    session_id: int | None


class Progress(BaseModel):
    economy: bool
    focus: str
    level: Level
    balance: int
    lifetime: int
    earned: int
    spent: int
    lost: int
    wasted_steps: int
    badges: list[BadgeView]
    shop: list[ShopEntryView]
    """Empty with the economy off."""
    purchases: list[PurchaseView]
    returns: list[ToolReturn]
    sessions: list[SessionView]
    """Oldest first."""
    score_trend: float | None
    """The later half of `sessions` against the earlier, in points."""
    efficiency_trend: float | None


def read_progress(tx: Tx, actor: Actor, sessions: int = 50) -> Progress:
    shop, enabled = Shop(tx, actor), actor.character.section(EconomySettings).enabled
    purse, tallies, scores = shop.ledger.purse, shop.ledger.tallies, _sessions(tx, actor.id, sessions)
    used = tallies.by_cause.get(Cause.REWARD, {})
    returns = [ToolReturn(tool=name, uses=tally.times, earned=tally.xp) for name, tally in used.items()]
    return Progress(
        economy=enabled,
        focus=Focus.load(tx, actor.id).mode,
        level=purse.level,
        balance=purse.balance,
        lifetime=purse.lifetime,
        earned=tallies.earned,
        spent=tallies.of(Cause.PURCHASE).xp,
        lost=tallies.of(Cause.PENALTY).xp,
        wasted_steps=tallies.of(Cause.PENALTY).times,
        badges=_badges(shop.ledger, actor),
        shop=_entries(shop) if enabled else [],
        purchases=_purchases(shop),
        returns=sorted(returns, key=lambda each: -each.earned),
        sessions=scores,
        score_trend=trend([each.score for each in scores]),
        efficiency_trend=trend([each.efficiency for each in scores]),
    )


def read_ledger(tx: Tx, character_id: str, limit: int | None = 100, before_id: int | None = None) -> list[LedgerLine]:
    """A character's ledger, newest first."""
    query = select(ledger).where(ledger.c.character == character_id, *([ledger.c.id < before_id] if before_id else []))
    return [LedgerLine(**row._mapping) for row in tx.execute(query.order_by(ledger.c.id.desc()).limit(limit))]


def xp_by_action(tx: Tx, action_ids: Collection[int]) -> dict[int, int]:
    """What each action did to the balance, with its bonuses, penalty or price."""
    query = select(ledger.c.action_id, func.sum(ledger.c.balance_change)).where(ledger.c.action_id.in_(action_ids))
    return {action_id: int(xp) for action_id, xp in tx.execute(query.group_by(ledger.c.action_id))}


def _badges(ledger: Ledger, actor: Actor) -> list[BadgeView]:
    held, achieved = won(ledger), Achievements.read(ledger, actor.tools.values())
    return [
        BadgeView(
            **vars(badge),
            progress=badge.needed if badge.id in held else min(badge.count(achieved), badge.needed),
            won_at=held.get(badge.id),
        )
        for badge in BADGES
    ]


def _entries(shop: Shop) -> list[ShopEntryView]:
    return [
        ShopEntryView(
            name=entry.name,
            description=entry.tools[0].description,
            mode=entry.tools[0].mode,
            tools=[tool.name for tool in entry.tools],
            reward=entry.reward,
            price=0 if is_starter(entry.name, shop.actor.tools.values()) else shop.price,
            owned=entry.owned,
            needs=shop.missing_for(entry),
            uses=entry.earnings.times,
            earned=entry.earnings.xp,
        )
        for entry in shop.entries.values()
    ]


def _purchases(shop: Shop) -> list[PurchaseView]:
    earned = {name: entry.earnings.xp for name, entry in shop.entries.items()}
    query = select(purchases).where(purchases.c.character == shop.actor.id).order_by(purchases.c.action_id)
    return [PurchaseView(**row._mapping, earned=earned.get(row.entry, 0)) for row in shop.tx.execute(query)]


def _sessions(tx: Tx, character_id: str, limit: int) -> list[SessionView]:
    return [
        SessionView(
            id=each.session_id,
            started_at=each.started_at,
            score=each.outcomes.score,
            success_rate=each.outcomes.success_rate,
            efficiency=each.outcomes.efficiency,
            **vars(each.outcomes),
        )
        for each in latest_scores(tx, character_id, limit)
    ]
