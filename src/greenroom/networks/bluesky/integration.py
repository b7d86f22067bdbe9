"""Bluesky, as the engine sees it: its settings, rules and keys."""

from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

from greenroom.core.clock import HOUR, MINUTE
from greenroom.core.errors import GreenroomError
from greenroom.core.http import is_confidential
from greenroom.core.integration import Context, Profile, Sandbox, Secrets, Stage
from greenroom.core.pictures import PictureRules
from greenroom.core.settings import Env
from greenroom.core.tool import Limit
from greenroom.networks.bluesky.text import HANDLE, POST_URI, length, plain_handle, post_url
from greenroom.social.integration import SocialIntegration
from greenroom.social.rules import Rules
from greenroom.social.settings import SocialSettings
from greenroom.social.tools import Tools

if TYPE_CHECKING:
    from greenroom.social.network import Network

ENTRYWAY = "https://bsky.social"
HANDLE_KEY, PASSWORD_KEY = KEYS = ("BLUESKY_HANDLE", "BLUESKY_APP_PASSWORD")
RULES = Rules(
    name="bluesky",
    title="Bluesky",
    post_url=post_url,
    max_length=300,
    measure=length,
    handle=HANDLE,
    domains_are_handles=True,
    post_id=POST_URI,
    pictures=PictureRules(max_alt=2000),
    limits=dict.fromkeys(("post", "delete"), Limit(2.0, ((HOUR, 1000),))),
    shop={"post": "create_post", "reply": "comment_post"},
)
TOOLS = Tools(RULES)
_FOR_ONE_ADDRESS = (5 * MINUTE, 2900)  # of 3,000, leaving some for the owner's own app


def _base_url(url: str) -> str:
    if not is_confidential(url := url.strip().rstrip("/").removesuffix("/xrpc")):
        raise ValueError("the password goes only to an https:// address, or to a server on your own network")
    return url


class BlueskySettings(SocialSettings):
    base_url: Annotated[str, AfterValidator(_base_url), Env("BLUESKY_BASE_URL")] = ENTRYWAY
    """The server that holds the account."""
    app_view: str | None = None
    """The service that answers reads, as `did#id`. By default Bluesky's, or a private server's own."""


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
        return BlueskyNetwork(context, Client(context, login, self.pace(context.settings.base_url, *_FOR_ONE_ADDRESS)))

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.networks.bluesky.sandbox import BlueskySandbox

        return BlueskySandbox(stage, Bluesky())
