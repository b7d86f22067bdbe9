"""One character's connection to a wallet, real or on paper."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from greenroom.core import base58
from greenroom.core.action import Action, Draft, Receipt, Result
from greenroom.core.clock import MINUTE
from greenroom.core.errors import GreenroomError
from greenroom.core.extras import require_extra
from greenroom.core.integration import Connection, Context, SaveProgress, Standing
from greenroom.core.observation import Kind, Observation, Source
from greenroom.integrations.solana.announcing import Announcer
from greenroom.integrations.solana.deciding import Decider
from greenroom.integrations.solana.funds import Funds
from greenroom.integrations.solana.quoting import quoted
from greenroom.integrations.solana.reports import Reports
from greenroom.integrations.solana.settings import FACTORS, KEY, MAINNET, Method, SolanaSettings
from greenroom.integrations.solana.tools import CHECK_MARKET, tools_for
from greenroom.integrations.solana.trades import PAPER
from greenroom.integrations.solana.trading import Trader
from greenroom.integrations.solana.units import SOL

if TYPE_CHECKING:
    from greenroom.integrations.solana.signing import Signer

_TELL_EVERY = 15 * MINUTE


def _wallet(context: Context[SolanaSettings]) -> tuple[str, "Signer"]:
    settings, text = context.settings, context.secrets(KEY)
    if not text:
        raise GreenroomError(f"solana.live needs {KEY} in .env, with the character's id as a suffix if it is its own.")
    if not (key := base58.keypair_bytes(text)):
        raise GreenroomError(f"{KEY}: expected a 64-byte key in base58, or the list of 64 numbers from a key file.")
    address = base58.encode(key[32:])
    if settings.wallet_address not in (None, address):
        raise GreenroomError(f"solana.wallet_address: {KEY} belongs to another wallet, {address}.")
    if settings.network != MAINNET:
        raise GreenroomError(f"solana.network: Jupiter exists only on {MAINNET}. To practise, remove solana.live.")
    require_extra("solana", "solders", "solana.live")
    from greenroom.integrations.solana.signing import Signer

    return address, Signer.of(key)


def _notices(settings: SolanaSettings) -> Iterator[str]:
    if not settings.live:
        yield "Trades are made on paper. Only solana.live: true spends real funds."
    elif settings.autonomous:
        yield "Live trades spend real funds without approval, since solana.autonomous is on."
    if not settings.ignore_human_trading_requests:
        yield "solana.ignore_human_trading_requests: false has no effect. Nobody can ask for a trade."
    named = {
        "trade_decision_factors": (settings.trade_decision_factors, FACTORS),
        "methods": ((*settings.methods.allowed, *settings.methods.autonomous_only), tuple(Method)),
    }
    for setting, (given, known) in named.items():
        for name in dict.fromkeys(name for name in given if name not in known):
            yield f"solana.{setting}: `{name}` has no effect. These do: {', '.join(known)}."


class SolanaConnection(Connection):
    def __init__(self, context: Context[SolanaSettings]) -> None:
        settings = context.settings
        book, signer = _wallet(context) if settings.live else (PAPER, None)
        self._funds = funds = Funds(context, book)
        self._trading, self._reports = Trader(funds, signer), Reports(funds)
        self.send_seconds = settings.timeout_seconds
        self.tools = tools_for(settings)
        self.notices = tuple(_notices(settings))
        if settings.allows(Method.SWAP):
            self.sources = (
                Source("market", Kind.TASK, Decider(funds).read, every=settings.look_minutes * MINUTE),
                Source("trades", Kind.TASK, Announcer(funds).read, every=_TELL_EVERY),
            )

    async def check(self) -> Standing:
        await self._funds.jupiter.tokens([SOL])
        if self._funds.on_paper:
            return Standing()
        await self._funds.rpc.balance(self._funds.book)
        return Standing(remote_id=self._funds.book)

    async def screen(self, mode: str) -> Observation | None:
        return self._reports.screen() if mode == CHECK_MARKET.mode else None

    async def run(self, draft: Draft) -> Result:
        return await self._reports.look_up(draft.arguments["report"])

    async def prepare(self, draft: Draft) -> Sequence[Draft]:
        return [await quoted(self._funds, draft)]

    async def send(self, action: Action, save: SaveProgress) -> Receipt:
        return await self._trading.send(action, save)

    async def look_up(self, action: Action) -> Receipt | None:
        return await self._trading.look_up(action)

    async def status(self) -> Mapping[str, str]:
        return await self._reports.status()
