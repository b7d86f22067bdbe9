"""The append-only record of XP, and the levels that follow from it. The last line carries the totals."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import bindparam, func, select, update

from greenroom.features.economy.tables import ledger, tallies
from greenroom.store.database import Tx, add_rows

_MINE = ledger.c.character == bindparam("character")
_PURSE = select(ledger.c.balance, ledger.c.lifetime).where(_MINE).order_by(ledger.c.id.desc()).limit(1)
_BOOKED = select(ledger.c.id).where(_MINE, ledger.c.once_key == bindparam("key"))
_PAID_WORK = select(ledger.c.id).where(_MINE, ledger.c.work == bindparam("work")).limit(1)
_PAID_SINCE = select(func.count()).where(
    _MINE,
    ledger.c.at >= bindparam("since"),
    ledger.c.name.in_(bindparam("tools", expanding=True)),
    ledger.c.balance_change > 0,
)
_TALLIES = select(tallies).where(tallies.c.character == bindparam("character"))
_COUNT = (
    update(tallies)
    .where(tallies.c.character == bindparam("who"))
    .where(tallies.c.kind == bindparam("cause"), tallies.c.name == bindparam("what"))
    .values(times=tallies.c.times + 1, paid=tallies.c.paid + bindparam("was_paid"), xp=tallies.c.xp + bindparam("sum"))
)
TITLES = {
    1: "🌱 Digital Seedling",
    5: "🔰 Apprentice Node",
    10: "⚡ Active Circuit",
    15: "🎯 Precision Operator",
    20: "🌟 Rising Network",
    25: "💫 Quantum Harmonizer",
    30: "🔮 Spectral Architect",
    40: "👑 Algorithmic Sovereign",
    50: "🌌 Digital Omniscient",
    60: "⚛️ Quantum Transcendent",
    75: "🎭 Reality Compiler",
    90: "🌠 Cosmic Synthesizer",
    100: "🔥 Singularity Embodied",
}


def cost_of_leaving(level: int) -> int:
    """The XP that a level takes: floor(100 * 1.5^(level - 1)), in integers since floats lose digits."""
    return int(100 * 3 ** (level - 1)) >> (level - 1)


@dataclass(frozen=True)
class Level:
    number: int
    title: str
    progress: int
    """XP earned within this level."""
    needed: int
    """The XP that this level takes in all."""

    @classmethod
    def at(cls, lifetime: int) -> "Level":
        number = 1
        while lifetime >= (cost := cost_of_leaving(number)):
            number, lifetime = number + 1, lifetime - cost
        title = TITLES[max(start for start in TITLES if start <= number)]
        return cls(number, title, lifetime, cost)


class Cause(StrEnum):
    REWARD = "reward"
    BONUS = "bonus"
    PURCHASE = "purchase"
    PENALTY = "penalty"


@dataclass(frozen=True)
class Purse:
    balance: int = 0
    lifetime: int = 0

    @property
    def level(self) -> Level:
        return Level.at(self.lifetime)

    def after(self, cause: Cause, xp: int) -> "Purse":
        if cause is Cause.PURCHASE:
            return Purse(self.balance - xp, self.lifetime)
        change = -xp if cause is Cause.PENALTY else xp
        return Purse(max(self.balance + change, 0), max(self.lifetime + change, 0))


@dataclass(frozen=True)
class Line:
    cause: Cause
    name: str
    """A tool, a bonus, a shop entry or a kind of loop."""
    xp: int
    """Never negative: the cause gives the direction."""
    once_key: str
    """A character has at most one line with this key, ever."""
    note: str = ""
    work: str | None = None
    """The signature of what was paid for, where doing it again deserves nothing."""
    action_id: int | None = None
    session_id: int | None = None


@dataclass(frozen=True)
class Tally:
    times: int = 0
    paid: int = 0
    """How many of those times moved any XP."""
    xp: int = 0


@dataclass(frozen=True)
class Tallies:
    by_cause: Mapping[str, Mapping[str, Tally]]

    def of(self, cause: Cause, names: Collection[str] | None = None) -> Tally:
        chosen = [tally for name, tally in self.by_cause.get(cause, {}).items() if names is None or name in names]
        return Tally(sum(t.times for t in chosen), sum(t.paid for t in chosen), sum(t.xp for t in chosen))

    @property
    def earned(self) -> int:
        return self.of(Cause.REWARD).xp + self.of(Cause.BONUS).xp


@dataclass(frozen=True)
class Ledger:
    tx: Tx
    character: str

    @property
    def purse(self) -> Purse:
        return Purse(*self.tx.execute(_PURSE, {"character": self.character}).first() or ())

    @property
    def tallies(self) -> Tallies:
        by_cause: dict[str, dict[str, Tally]] = {}
        for row in self.tx.execute(_TALLIES, {"character": self.character}):
            by_cause.setdefault(row.kind, {})[row.name] = Tally(row.times, row.paid, row.xp)
        return Tallies(by_cause)

    def has(self, once_key: str) -> bool:
        return self.tx.scalar(_BOOKED, {"character": self.character, "key": once_key}) is not None

    def has_paid_for(self, work: str) -> bool:
        return self.tx.scalar(_PAID_WORK, {"character": self.character, "work": work}) is not None

    def paid_since(self, since: float, tools: Collection[str]) -> int:
        return self.tx.scalar(_PAID_SINCE, {"character": self.character, "since": since, "tools": [*tools]}) or 0

    def append(self, line: Line, now: float) -> bool:
        """Books a line. Returns False if it is there already, or is a purchase that the balance cannot bear."""
        before = self.purse
        after = before.after(line.cause, line.xp)
        if after.balance < 0 or self.has(line.once_key):
            return False
        whose = {"character": self.character, "kind": line.cause, "name": line.name}
        change, lifetime_change = after.balance - before.balance, after.lifetime - before.lifetime
        row = {
            **whose,
            "at": now,
            "balance_change": change,
            "lifetime_change": lifetime_change,
            **vars(after),
            **{name: getattr(line, name) for name in ("note", "once_key", "work", "action_id", "session_id")},
        }
        add_rows(self.tx, ledger, row)
        moved = abs(lifetime_change or change)
        paid = int(moved > 0)
        counted = {"who": self.character, "cause": line.cause, "what": line.name, "was_paid": paid, "sum": moved}
        if not self.tx.execute(_COUNT, counted).rowcount:
            add_rows(self.tx, tallies, {**whose, "times": 1, "paid": paid, "xp": moved})
        return True
