"""X, as the engine sees it."""

from functools import cached_property
from typing import TYPE_CHECKING

from greenroom.core.integration import Connection, Context, Integration, Profile, Sandbox, Secrets, Stage
from greenroom.networks.x.credentials import KEYS, secrets_given
from greenroom.networks.x.settings import XSettings
from greenroom.networks.x.tools import TOOLS

if TYPE_CHECKING:
    from greenroom.networks.x.connection import Switchboard


class X(Integration[XSettings]):
    name = "x"
    section = XSettings
    tools = TOOLS
    credentials = KEYS
    other_keys = ("TWITTER_API_SECRET",)
    env_example = """
        # --- X. All four come from a developer app with write permission.
        # TWITTER_API_KEY=
        # TWITTER_API_KEY_SECRET=
        # TWITTER_ACCESS_TOKEN=
        # TWITTER_ACCESS_TOKEN_SECRET="""
    network = True

    @cached_property
    def _switchboard(self) -> "Switchboard":
        from greenroom.networks.x.connection import Switchboard

        return Switchboard()

    def identity(self, profile: Profile, settings: XSettings, secrets: Secrets) -> str | None:
        """The access token names the account. Any one secret turns X on, so that `connect` can name the rest."""
        given = secrets_given(secrets)
        return given.get("TWITTER_ACCESS_TOKEN", f"incomplete {profile.id}") if given else None

    def connect(self, context: Context[XSettings]) -> Connection:
        return self._switchboard.connect(context)

    def reset(self) -> None:
        vars(self).pop("_switchboard", None)

    def sandbox(self, stage: Stage) -> Sandbox:
        from greenroom.networks.x.sandbox.server import XSandbox

        return XSandbox(stage, X())
