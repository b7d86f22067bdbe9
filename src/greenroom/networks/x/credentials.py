"""The four secrets of OAuth 1.0a, and signing with them."""

from dataclasses import dataclass
from typing import Literal, Self

from greenroom.core.errors import GreenroomError
from greenroom.core.http import check_key
from greenroom.core.integration import Secrets

Method = Literal["GET", "POST", "DELETE"]
KEYS = ("TWITTER_API_KEY", "TWITTER_API_KEY_SECRET", "TWITTER_ACCESS_TOKEN", "TWITTER_ACCESS_TOKEN_SECRET")
_OTHER_NAMES = {"TWITTER_API_KEY_SECRET": "TWITTER_API_SECRET"}


def secrets_given(secrets: Secrets) -> dict[str, str]:
    return {key: value for key in KEYS if (value := secrets(key) or secrets(_OTHER_NAMES.get(key, key)))}


@dataclass(frozen=True, repr=False)
class Credentials:
    api_key: str
    api_secret: str
    token: str
    token_secret: str

    @classmethod
    def read(cls, secrets: Secrets) -> Self:
        given = secrets_given(secrets)
        if missing := [key for key in KEYS if key not in given]:
            raise GreenroomError(
                f"X needs four secrets, and has no {' or '.join(missing)}. Add what is missing to .env, "
                "or put `x: false` in the front matter to keep this character off X."
            )
        for key, value in given.items():
            check_key(key, value)
        return cls(*given.values())

    def authorization(self, method: Method, url: str, now: float, nonce: str | None = None) -> str:
        """The header for one attempt. `url` includes its query; a JSON body is not signed."""
        from oauthlib.oauth1 import Client

        signer = Client(
            self.api_key, self.api_secret, self.token, self.token_secret, nonce=nonce, timestamp=str(int(now))
        )
        _, headers, _ = signer.sign(url, method)
        return str(headers["Authorization"])
