"""The `x` section."""

from typing import Annotated

from pydantic import AfterValidator, Field

from greenroom.core.http import keyed_url
from greenroom.core.settings import Env, Settings
from greenroom.social.settings import SocialSettings

HOST = "api.x.com"
API = f"https://{HOST}"

Dollars = Annotated[float, Field(ge=0)]


def _base_url(url: str) -> str:
    return keyed_url(url.replace("://api.twitter.com", f"://{HOST}"), [HOST]).removesuffix("/2")


class Prices(Settings):
    """What X charges, in dollars. Each charge counts against the daily cap."""

    post: Dollars = 0.015
    """A post, or one part of a thread."""
    post_with_link: Dollars = 0.20
    """A post that holds a link."""
    reply: Dollars = 0.01
    """A reply to a mention."""
    like: Dollars = 0.015
    """A like."""
    picture: Dollars = 0.005
    """A picture's alt text when it is sent, and each picture on a post that is read."""
    delete: Dollars = 0.01
    """The deletion of a post. It goes ahead even when the day's budget is spent."""
    read_post: Dollars = 0.005
    """Each post that is read."""
    read_user: Dollars = 0.01
    """Each user that is read, such as the author of a mention."""


class XSettings(SocialSettings):
    base_url: Annotated[str, AfterValidator(_base_url), Env("TWITTER_BASE_URL", "X_BASE_URL")] = API
    """X itself, or a sandbox on this machine."""
    poll_seconds: Annotated[float, Env("X_POLL_SECONDS")] = Field(default=15, ge=1)
    """Time between looks at the mentions. Unless it is set, a quiet account looks a quarter as often.
    X allows one every 3 seconds, and an empty look is free."""
    field_names: Annotated[str, Field(pattern="^(tweet|post)$")] = "tweet"
    """Whether requests say `tweet.fields` or `post.fields`. X is renaming them; replies are read either way."""
    prices: Prices = Prices()
    """What X charges, in dollars."""
