"""The base of a network's integration. The rest of the kit loads when a character first connects."""

from abc import abstractmethod
from typing import TYPE_CHECKING, TypeVar

from greenroom.core.integration import Connection, Context, Integration
from greenroom.social.settings import SocialSettings

if TYPE_CHECKING:
    from greenroom.social.account import Account
    from greenroom.social.network import Network

SettingsT = TypeVar("SettingsT", bound=SocialSettings)


class SocialIntegration(Integration[SettingsT]):
    network = True

    def __init__(self) -> None:
        self.reset()

    @abstractmethod
    def open(self, context: Context[SettingsT]) -> "Network":
        """One character's client. Makes no request."""

    def connect(self, context: Context[SettingsT]) -> Connection:
        from greenroom.social.connection import SocialConnection

        return SocialConnection(context, self.open(context), self._accounts)

    def reset(self) -> None:
        self._accounts: dict[str, Account] = {}
