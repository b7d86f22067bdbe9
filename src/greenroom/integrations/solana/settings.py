"""The `solana` section."""

from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Final, Literal

from pydantic import AfterValidator, Field

from greenroom.core.http import is_confidential, keyed_url
from greenroom.core.settings import Chance, Env, Section, Settings, Words
from greenroom.integrations.solana.units import SOL, USDC, Address, lamports

KEY = "SOLANA_PRIVATE_KEY"
JUPITER_KEY = "JUPITER_API_KEY"
JUPITER_HOST = "api.jup.ag"
MAINNET: Final = "mainnet-beta"
FACTORS = ("trending_tokens", "top_gainers", "random_selection", "mood")
_USUAL_SIZE = Decimal("0.1")

Sol = Annotated[Decimal, Field(ge=0, le=1_000_000)]


class Method(StrEnum):
    BALANCES = "getWalletBalance"
    TOKEN_INFO = "getTokenInfo"  # noqa: S105
    PRICES = "getTokenPriceData"
    TRENDING = "getTrendingTokens"
    GAINERS = "getTopGainers"
    SWAP = "swapTokens"


def _rpc_url(url: str) -> str:
    if is_confidential(url.strip()):
        return url.strip()
    raise ValueError("expected an https:// address, or http:// to this machine or a private network")


def _jupiter_url(url: str) -> str:
    return keyed_url(url, [JUPITER_HOST])


class Methods(Settings):
    allowed: Words = tuple(method.value for method in Method)
    """What the character may look up or do. Without `swapTokens` it never trades."""
    autonomous_only: Words = (Method.SWAP.value,)
    """What is kept to the scheduled decision, out of the character's free steps. Swaps always are."""


class SolanaSettings(Section):
    enabled: bool = False
    """Off until the character names this section. A key alone starts nothing."""
    live: bool = False
    """Trades the wallet's real funds. Otherwise trades are made on paper, at real quotes."""
    autonomous: bool = False
    """Lets live trades go without the owner's approval. `approval: auto` does not."""
    paper_balance_sol: Sol = Decimal(1)
    """The virtual balance that paper trading starts from."""
    max_trade_amount_sol: Sol | None = None
    """The largest trade. The strictest of the three sizes holds, and 0.1 if none is set."""
    max_trade_amount_per_transaction: Sol | None = None
    """The second of the three sizes."""
    max_single_trade_amount_sol: Sol | None = None
    """The third of the three sizes."""
    min_wallet_balance_sol: Sol = Decimal("0.05")
    """What a purchase must leave in the wallet, after fees and rent."""
    max_slippage_percent: Decimal = Field(default=Decimal(1), ge=0, le=50)
    """How far below its quote a trade may fill."""
    max_price_impact_percent: Decimal = Field(default=Decimal(2), ge=0, le=100)
    """How far a trade may move the price."""
    max_fee_sol: Sol = Decimal("0.001")
    """The most for one transaction's base fee, priority fee and tip together."""
    max_daily_loss_sol: Sol = Decimal("0.05")
    """Purchases stop while the losses of the last 24 hours reach this."""
    min_liquidity_usd: Decimal = Field(default=Decimal(100_000), ge=0)
    """A token with less liquidity is not bought."""
    max_daily_trades: int = Field(default=3, ge=0)
    """The most trades in any 24 hours."""
    min_hours_between_trades: float = Field(default=12, ge=0, le=8760)
    """The least time from one trade to the next."""
    max_hours_between_trades: float = Field(default=72, gt=0, le=8760)
    """A decision comes at least this often, limits allowing. It may be to hold."""
    random_probability: Chance = 0.15
    """The chance of a decision at each look, once the limits allow a trade."""
    look_minutes: float = Field(default=60, ge=1)
    """Time between looks. One that brings no decision costs no request and no model call."""
    trade_decision_factors: Words = FACTORS
    """What a decision draws on: `trending_tokens`, `top_gainers`, `random_selection` and `mood`."""
    trade_tweet_probability: Chance = 1.0
    """The chance of a post after a confirmed trade."""
    always_tradable: tuple[Address, ...] = (SOL, USDC)
    """Mints that may be bought without being listed as trending."""
    consider_trending: bool = True
    """Whether tokens from Jupiter's lists may be bought as well."""
    require_trending_validation: bool = True
    """Such a token must be verified and on the trending list, up to the moment of signing."""
    blacklist: tuple[Address, ...] = ()
    """Mints that are never bought or sold."""
    ignore_human_trading_requests: bool = True
    """Always holds. Nobody can ask the character for a trade."""
    methods: Methods = Methods()
    """Which of Puppet Engine's six methods the character has."""
    wallet_address: Address | None = None
    """If given, live trading starts only with this wallet's key."""
    network: Literal["mainnet-beta", "devnet", "testnet"] = MAINNET
    """Jupiter exists only on `mainnet-beta`, so the others allow only paper trading."""
    rpc_url: Annotated[str, AfterValidator(_rpc_url), Env("SOLANA_RPC_URL", "RPC_URL")] = Field(
        default="https://api.mainnet-beta.solana.com", repr=False
    )
    """The node that simulates and confirms live trades. One that holds an API key belongs in `.env`."""
    jupiter_url: Annotated[str, AfterValidator(_jupiter_url), Env("JUPITER_BASE_URL")] = f"https://{JUPITER_HOST}"
    """Jupiter itself, or a stand-in on this machine."""
    timeout_seconds: float = Field(default=60, gt=0)
    """How long a live trade may take before the chain is asked what happened."""

    @property
    def size_limit(self) -> int:
        sizes = (self.max_trade_amount_sol, self.max_trade_amount_per_transaction, self.max_single_trade_amount_sol)
        return lamports(min((size for size in sizes if size is not None), default=_USUAL_SIZE))

    @property
    def slippage_bps(self) -> int:
        return int(self.max_slippage_percent * 100)

    def allows(self, method: Method) -> bool:
        return method in self.methods.allowed
