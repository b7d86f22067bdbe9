"""The model picks a label and a size from lists. It types no address and no amount, and nothing here transfers."""

from dataclasses import replace

from greenroom.core.tool import Approval, Arguments, Effect, Tool
from greenroom.integrations.solana.settings import Method, SolanaSettings


class Choice(Arguments):
    token: str
    size: str


class ReportChoice(Arguments):
    report: str


BUY = Tool("buy_token", "buy a token with SOL", Effect.SPEND, Choice, chosen=("token", "size"))
SELL = replace(BUY, name="sell_token", description="sell a token that you hold")
CHECK_MARKET = Tool(
    "check_market", "look up token figures", Effect.READ, ReportChoice, chosen=("report",), mode="research"
)
TOOLS = (BUY, SELL, CHECK_MARKET)
PERCENT_BY_SIZE = {"quarter": 25, "half": 50, "full": 100}


def tools_for(settings: SolanaSettings) -> tuple[Tool, ...]:
    """The trading tools. A paper trade leaves nothing outside the journal, so it needs no approval."""
    approval = Approval.MANUAL if settings.live and not settings.autonomous else Approval.AUTO
    swaps = (BUY, SELL) if settings.allows(Method.SWAP) else ()
    return (*(replace(tool, approval=approval) for tool in swaps), CHECK_MARKET)
