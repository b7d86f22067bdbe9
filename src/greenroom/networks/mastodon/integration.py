"""Mastodon, as the engine sees it."""

from typing import TYPE_CHECKING

from greenroom.core.clock import MINUTE
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Context, Profile, Sandbox, Secrets, Stage
from greenroom.networks.mastodon.rules import TOOLS
from greenroom.networks.mastodon.settings import ADDRESS, TOKEN, MastodonSettings
from greenroom.social.integration import SocialIntegration

if TYPE_CHECKING:
    from greenroom.social.network import Network

_MOST_CALLS = 1500  # for a server whose headers state no limit of its own


class Mastodon(SocialIntegration[MastodonSettings]):
    name = "mastodon"
    section = MastodonSettings
    tools = (TOOLS.post, TOOLS.reply, TOOLS.private_reply, TOOLS.bot_label, TOOLS.delete)
    credentials = (TOKEN, ADDRESS)
    env_example = """
        # --- Mastodon, or another server with its API. Make the token under Preferences > Development.
        # MASTODON_BASE_URL=https://example.social
        # MASTODON_ACCESS_TOKEN="""

    def __init__(self) -> None:
        super().__init__()
        self._given: dict[str, tuple[str | None, str]] = {}
        """Each character's token and server."""

    def identity(self, profile: Profile, settings: MastodonSettings, secrets: Secrets) -> str | None:
        token, _ = self._given[profile.id] = secrets(TOKEN), settings.base_url
        return f"{settings.base_url}\n{token}" if token else None

    def open(self, context: Context[MastodonSettings]) -> "Network":
        from greenroom.networks.mastodon.client import Client
        from greenroom.networks.mastodon.network import MastodonNetwork

        token, server = context.secrets(TOKEN), context.settings.base_url
        if not server:
            raise GreenroomError(f"{TOKEN} is set, but not {ADDRESS}. Give the address of the account's server.")
        if any(token == theirs and other not in (server, "") for theirs, other in self._given.values()):
            raise GreenroomError(f"one {TOKEN} would go to two servers. Give each server's characters their own.")
        return MastodonNetwork(context, Client(context, self.pace(server, 5 * MINUTE, _MOST_CALLS)))

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.networks.mastodon.sandbox import MastodonSandbox

        return MastodonSandbox(stage, Mastodon())
