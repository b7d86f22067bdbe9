"""Bluesky, as the engine sees it."""

from typing import TYPE_CHECKING

from greenroom.core.clock import MINUTE
from greenroom.core.errors import GreenroomError
from greenroom.core.integration import Context, Profile, Sandbox, Secrets, Stage
from greenroom.networks.bluesky.settings import HANDLE_KEY, KEYS, PASSWORD_KEY, TOOLS, BlueskySettings
from greenroom.networks.bluesky.text import plain_handle
from greenroom.social.integration import SocialIntegration

if TYPE_CHECKING:
    from greenroom.social.network import Network


class Bluesky(SocialIntegration[BlueskySettings]):
    name = "bluesky"
    section = BlueskySettings
    tools = (TOOLS.post, TOOLS.reply, TOOLS.bot_label, TOOLS.delete)
    credentials = KEYS
    env_example = """
        # --- Bluesky. Make an app password under Settings > Privacy and security.
        # BLUESKY_HANDLE=
        # BLUESKY_APP_PASSWORD="""

    def identity(self, profile: Profile, settings: BlueskySettings, secrets: Secrets) -> str | None:
        """Either key turns Bluesky on, so that `open` can name the other."""
        return f"{settings.base_url} {plain_handle(secrets(HANDLE_KEY) or '')}" if any(map(secrets, KEYS)) else None

    def open(self, context: Context[BlueskySettings]) -> "Network":
        from greenroom.networks.bluesky.client import Client
        from greenroom.networks.bluesky.network import BlueskyNetwork

        handle, password = (context.secrets(key) or "" for key in KEYS)
        if not (handle and password):
            missing = PASSWORD_KEY if handle else HANDLE_KEY
            raise GreenroomError(f"Bluesky needs {missing} too. Add it to .env, or write `bluesky: false`.")
        login = self.login(context, context.settings.base_url, plain_handle(handle), password.strip())
        pace = self.pace(context.settings.base_url, 5 * MINUTE, 2900)  # of 3,000, leaving some for the owner's app
        return BlueskyNetwork(context, Client(context, login, pace))

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.networks.bluesky.sandbox import BlueskySandbox

        return BlueskySandbox(stage, Bluesky())
