"""X, as the engine sees it."""

from typing import TYPE_CHECKING

from greenroom.core.integration import Context, Profile, Sandbox, Secrets, Stage
from greenroom.networks.x.credentials import KEYS, Credentials, secrets_given
from greenroom.networks.x.rules import TOOLS
from greenroom.networks.x.settings import XSettings
from greenroom.social.integration import SocialIntegration

if TYPE_CHECKING:
    from greenroom.networks.x.client import App
    from greenroom.social.network import Network


class X(SocialIntegration[XSettings]):
    name = "x"
    section = XSettings
    tools = (TOOLS.post, TOOLS.reply, TOOLS.quote, TOOLS.like, TOOLS.delete)
    credentials = KEYS
    other_keys = ("TWITTER_API_SECRET",)
    env_example = """
        # --- X. All four come from a developer app with write permission.
        # TWITTER_API_KEY=
        # TWITTER_API_KEY_SECRET=
        # TWITTER_ACCESS_TOKEN=
        # TWITTER_ACCESS_TOKEN_SECRET="""

    def identity(self, profile: Profile, settings: XSettings, secrets: Secrets) -> str | None:
        """The access token names the account. Any one secret turns X on, so that `open` can name the rest."""
        given = secrets_given(secrets)
        return given.get("TWITTER_ACCESS_TOKEN", f"incomplete {profile.id}") if given else None

    def open(self, context: Context[XSettings]) -> "Network":
        from greenroom.networks.x.client import App, Client
        from greenroom.networks.x.network import XNetwork

        credentials = Credentials.read(context.secrets)
        app = self._apps.setdefault((context.settings.base_url, credentials.api_key), App())
        return XNetwork(context, Client(context, credentials, app))

    def reset(self) -> None:
        super().reset()
        self._apps: dict[tuple[str, str], App] = {}

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.networks.x.sandbox.server import XSandbox

        return XSandbox(stage, X())
