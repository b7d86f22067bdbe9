"""What a character owns and may buy. The shop only ever narrows what the owner has set up and allowed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pydantic import Field
from sqlalchemy import bindparam, select

from greenroom.character.actor import Actor
from greenroom.core.action import Action
from greenroom.core.settings import Section
from greenroom.core.text import one_line
from greenroom.core.tool import Role, Tool
from greenroom.features.economy.ledger import Cause, Ledger, Line, Tally
from greenroom.features.economy.tables import purchases
from greenroom.store.database import Tx, add_rows

ANSWERS = (Role.COMMENT, Role.REPLY)
_REASONING_LENGTH = 600

_BOUGHT = select(purchases.c.entry).where(purchases.c.character == bindparam("character"))
_HAS_BOUGHT = _BOUGHT.where(purchases.c.entry == bindparam("entry"))


class EconomySettings(Section):
    enabled: bool = False
    """Tools beyond the starters must be bought with XP."""
    price: int = Field(default=100, ge=1, le=1_000_000)
    """What each tool costs, in XP."""


def is_starter(entry: str, tools: Iterable[Tool]) -> bool:
    """Whether an entry need not be bought. A character can always answer, or it could never earn."""
    unlocked = (tool for tool in tools if tool.shop == entry)
    return any(tool.starter or (tool.role in ANSWERS and not tool.boosts) for tool in unlocked)


def owns(tx: Tx, actor: Actor, tool: Tool) -> bool:
    if tool.shop is None or is_starter(tool.shop, actor.tools.values()):
        return True
    return tx.scalar(_HAS_BOUGHT, {"character": actor.id, "entry": tool.shop}) is not None


@dataclass(frozen=True)
class Entry:
    name: str
    tools: Sequence[Tool]
    """Those that it unlocks, its namesake first."""
    owned: bool
    earnings: Tally

    @property
    def reward(self) -> int:
        return max(tool.xp for tool in self.tools)


@dataclass
class Shop:
    """The entries that one character owns or may buy. It is stale after a purchase, or its transaction."""

    tx: Tx
    actor: Actor

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.tx, self.actor.id)

    @property
    def price(self) -> int:
        return self.actor.character.section(EconomySettings).price

    @cached_property
    def entries(self) -> dict[str, Entry]:
        unlocks: dict[str, list[Tool]] = {}
        for tool in sorted(self.actor.tools.values(), key=lambda tool: tool.name != tool.shop):
            if tool.shop and self.actor.has_tool(tool.name):
                unlocks.setdefault(tool.shop, []).append(tool)
        owned = {name for name in unlocks if is_starter(name, self.actor.tools.values())}
        owned.update(self.tx.scalars(_BOUGHT, {"character": self.actor.id}))
        tallies = self.ledger.tallies
        return {
            name: Entry(name, tools, name in owned, tallies.of(Cause.REWARD, [tool.name for tool in tools]))
            for name, tools in unlocks.items()
        }

    def missing_for(self, entry: Entry) -> str | None:
        """The entry that must be bought first."""
        earlier = self.entries.get(entry.tools[0].needs or "")
        return earlier.name if earlier and not earlier.owned else None

    def leads_to(self, entry: Entry) -> Entry:
        """The best-paid entry among this one and those that it opens the way to."""
        later = [self.leads_to(each) for each in self.entries.values() if self.missing_for(each) == entry.name]
        return max([entry, *later], key=lambda each: each.reward)

    @property
    def affordable(self) -> list[Entry]:
        """The entries that can be bought now, the most rewarding first."""
        if self.ledger.purse.balance < self.price:
            return []
        on_sale = [entry for entry in self.entries.values() if not entry.owned and not self.missing_for(entry)]
        return sorted(on_sale, key=lambda entry: -self.leads_to(entry).reward)

    def sell(self, order: Action) -> Entry | None:
        """Books a purchase. Returns None, and charges nothing, unless the entry is on sale and affordable."""
        name = order.arguments["tool_name"]
        if not (entry := next((entry for entry in self.affordable if entry.name == name), None)):
            return None
        line = Line(Cause.PURCHASE, name, self.price, f"buy:{name}", action_id=order.id, session_id=order.session_id)
        self.ledger.append(line, order.updated_at)
        row = {
            "character": self.actor.id,
            "entry": name,
            "at": order.updated_at,
            "price": self.price,
            "action_id": order.id,
            "reasoning": one_line(order.arguments["reasoning"], _REASONING_LENGTH),
            **order.label.columns,
        }
        add_rows(self.tx, purchases, row)
        return entry
