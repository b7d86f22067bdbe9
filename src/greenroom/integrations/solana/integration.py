"""Solana, as the engine sees it."""

from greenroom.core import base58
from greenroom.core.integration import Connection, Context, Integration, Profile, Sandbox, Secrets, Stage
from greenroom.core.settings import Leeway
from greenroom.integrations.solana.settings import KEY, SolanaSettings
from greenroom.integrations.solana.tools import TOOLS


class Solana(Integration[SolanaSettings]):
    name = "solana"
    section = SolanaSettings
    tools = TOOLS
    credentials = (KEY,)
    other_keys = ("JUPITER_API_KEY",)
    leeway = {"live": Leeway.LESS, "autonomous": Leeway.LESS, "max_daily_trades": Leeway.LESS, "blacklist": Leeway.MORE}
    env_example = """
        # --- Solana. Trading is on paper, and needs no key, until the character file says otherwise.
        # SOLANA_PRIVATE_KEY=
        # SOLANA_RPC_URL=
        # JUPITER_API_KEY="""

    def identity(self, profile: Profile, settings: SolanaSettings, secrets: Secrets) -> str | None:
        """The wallet's address, which is the same whichever way its key is written."""
        if not settings.enabled:
            return None
        key = base58.keypair_bytes(secrets(KEY) or "")
        return base58.encode(key[32:]) if key else f"no wallet {profile.id}"

    def connect(self, context: Context[SolanaSettings]) -> Connection:
        from greenroom.integrations.solana.connection import SolanaConnection

        return SolanaConnection(context)

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.integrations.solana.sandbox import Market

        return Market(stage, Solana())
