"""With `economy: true`: locks all but the starter tools, and sells them for XP."""

from collections.abc import Mapping, Sequence

from greenroom.character.actor import Actor
from greenroom.character.model import Character
from greenroom.core.action import Action, Change, Draft, Result, State
from greenroom.core.errors import Refused
from greenroom.core.integration import Connection
from greenroom.core.labels import FROM_OWNER, Fragment
from greenroom.core.observation import Kind, Observation
from greenroom.core.tool import Tool
from greenroom.features.economy.earning import fresh_news
from greenroom.features.economy.focus import Mode, open_next
from greenroom.features.economy.ledger import Ledger
from greenroom.features.economy.shop import EconomySettings, Shop, owns
from greenroom.features.economy.tables import purchases
from greenroom.features.economy.tools import BUY_TOOL, VISIT_SHOP, destination
from greenroom.loop.erasure.eraser import ERASED, Eraser
from greenroom.loop.feature import Engine, Feature
from greenroom.loop.templates import render_beside
from greenroom.store.database import Tx, change_row


class ShopConnection(Connection):
    tools = (VISIT_SHOP, BUY_TOOL)

    def __init__(self, engine: Engine, character: Character) -> None:
        self._engine, self._id = engine, character.id
        sections = character.sections
        if not (character.settings.sessions.free_share and sections["focus"].enabled and sections["xp"].enabled):
            self.notices = (
                "no tool can be bought unless `xp` and `focus` are on and `sessions.free_share` is above 0",
            )

    def _shop(self, tx: Tx) -> Shop:
        return Shop(tx, self._engine.cast[self._id])

    async def screen(self, mode: str) -> Observation | None:
        return await self._engine.database.read(self._window) if mode == Mode.SHOP else None

    def _window(self, tx: Tx) -> Observation | None:
        shop = self._shop(tx)
        if not (on_sale := shop.affordable):
            return None
        measured = [entry for entry in shop.entries.values() if entry.owned and entry.reward]
        return Observation(
            key="economy:shop",
            kind=Kind.FREE,
            tools=(BUY_TOOL.name,),
            heading="The shop:",
            text=render_beside(
                __file__, "shop", shop=shop, balance=shop.ledger.purse.balance, on_sale=on_sale, measured=measured
            ),
            request="Buy the tool that serves your aims best, and give your reason in one sentence.",
            label=FROM_OWNER,
            choices={"tool_name": tuple(entry.name for entry in on_sale)},
        )

    async def run(self, draft: Draft) -> Result:
        if destination(draft):
            return Result(summary="went to shop", earns=False)
        name = draft.arguments["tool_name"]
        if name not in await self._engine.database.read(lambda tx: [each.name for each in self._shop(tx).affordable]):
            raise Refused(f"{name} is not on sale, or costs more than the balance")
        # The sale itself is made in the transaction that records this.
        return Result(summary=f"bought {name}")


class PurchaseEraser(Eraser):
    def blank(self, tx: Tx, action: Action) -> None:
        if action.tool == BUY_TOOL.name:
            change_row(tx, purchases, {"character": action.character, "action_id": action.id}, {"reasoning": ERASED})


class EconomyFeature(Feature):
    name = "economy"
    section = EconomySettings
    eraser = PurchaseEraser()
    tools = ShopConnection.tools

    def connect(self, character: Character) -> Connection:
        return ShopConnection(self.engine, character)

    def permits(self, tx: Tx, actor: Actor, tool: Tool) -> bool:
        return owns(tx, actor, tool)

    def brief(self, tx: Tx, actor: Actor, subject: Observation) -> Sequence[Fragment]:
        purse, news = Ledger(tx, actor.id).purse, fresh_news(tx, actor.id, self.engine.clock.now())
        return [Fragment(news or f"Level {purse.level.number}, {purse.balance} XP.", FROM_OWNER, "xp", 0.9)]

    def record(self, tx: Tx, actor: Actor, action: Action, change: Change | State) -> None:
        if (action.tool, action.state) == (BUY_TOOL.name, State.DONE) and (entry := Shop(tx, actor).sell(action)):
            modes = [mode for mode in Mode if mode == entry.tools[0].mode]
            open_next(tx, actor.id, *modes, *([Mode.SHOP] if Shop(tx, actor).affordable else []))

    def status(self, tx: Tx, actor: Actor) -> Mapping[str, str]:
        entries = Shop(tx, actor).entries.values()
        owned = [entry for entry in entries if entry.owned]
        used = sum(entry.earnings.times > 0 for entry in owned)
        return {"tools": f"owns {len(owned)} of {len(entries)} and has used {used}: {', '.join(e.name for e in owned)}"}
