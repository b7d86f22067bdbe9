"""The base of a network's integration. The rest of the kit loads when a character first connects."""

from abc import abstractmethod
from typing import TYPE_CHECKING, TypeVar

from greenroom.core.integration import Connection, Context, Integration
from greenroom.core.settings import Leeway
from greenroom.social.logins import Login
from greenroom.social.pace import Pace
from greenroom.social.settings import SocialSettings

if TYPE_CHECKING:
    from greenroom.social.account import Account
    from greenroom.social.network import Network

SettingsT = TypeVar("SettingsT", bound=SocialSettings)


class SocialIntegration(Integration[SettingsT]):
    network = True
    leeway = {
        **dict.fromkeys(("typical_post_length", "thread_probability", "max_thread_length"), Leeway.ANY),
        **dict.fromkeys(("posts_per_day", "may_quote", "may_like", "may_mention_castmates"), Leeway.LESS),
        "never_answer": Leeway.MORE,
    }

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
        self._logins: dict[tuple[object, ...], Login] = {}
        self._paces: dict[str, Pace] = {}

    def pace(self, server: str, seconds: float, most: int) -> Pace:
        """One for all the characters on a server."""
        return self._paces.setdefault(server, Pace(seconds, most))

    def login(self, context: Context[SettingsT], server: str, name: str, password: str) -> Login:
        """One for all the characters on an account."""
        return self._logins.setdefault((context.data, server, name, password), Login(context, server, name, password))
