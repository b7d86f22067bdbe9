"""The tools for getting about and for shopping."""

from greenroom.core.action import Draft
from greenroom.core.tool import Arguments, Effect, Tool
from greenroom.features.economy.focus import Mode


class Destination(Arguments):
    mode: str


class Order(Arguments):
    tool_name: str
    reasoning: str


# Both are private because all that they carry out of a screen is one of eight modes.
NAVIGATE = Tool(
    "navigate_to_mode",
    "go to another screen",
    Effect.LOCAL,
    Destination,
    chosen=("mode",),
    private=True,
    mode=Mode.HOME,
    shop="navigate_to_mode",
    starter=True,
)
VISIT_SHOP = Tool("visit_shop", "see what your XP can buy", Effect.LOCAL, private=True, mode=Mode.HOME)
BUY_TOOL = Tool("buy_tool", "unlock a tool, and say why", Effect.LOCAL, Order, chosen=("tool_name",), mode=Mode.SHOP)
NAVIGATION = (NAVIGATE.name, VISIT_SHOP.name)


def destination(draft: Draft) -> Mode | None:
    """The mode that a draft leads to. None for anything but navigation."""
    if draft.tool == NAVIGATE.name:
        return Mode(draft.arguments["mode"])
    return Mode.SHOP if draft.tool == VISIT_SHOP.name else None
