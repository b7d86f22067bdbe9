"""The `x` section."""

from typing import Annotated

from pydantic import AfterValidator, Field

from greenroom.core.http import keyed_url
from greenroom.core.settings import Chance, Env, Section, Settings, Words

HOST = "api.x.com"
API = f"https://{HOST}"
POST_LENGTH = 280
LONGEST_THREAD = 25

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
    read_post: Dollars = 0.005
    """Each post that is read."""
    read_user: Dollars = 0.01
    """Each user that is read, such as the author of a mention."""


class XSettings(Section):
    base_url: Annotated[str, AfterValidator(_base_url), Env("TWITTER_BASE_URL", "X_BASE_URL")] = API
    """X itself, or a sandbox on this machine."""
    timeout_seconds: float = Field(default=30, gt=0)
    """How long a write may take, and so how long a lost one is waited out."""
    poll_seconds: Annotated[float, Env("X_POLL_SECONDS")] = Field(default=15, ge=1)
    """Time between looks at the mentions. X allows one every 3 seconds, and an empty look is free."""
    reply_probability: Chance = 0.5
    """The chance of replying to a castmate. Mentions by anybody else are always answered."""
    quote_probability: Chance = 0.3
    """The chance that quoting a mention is offered beside replying to it. Needs `may_quote`."""
    like_probability: Chance = 0.7
    """The chance of liking a mention that is answered. Needs `may_like`."""
    max_thread_length: int = Field(default=3, ge=1, le=LONGEST_THREAD)
    """The most posts in one thread."""
    thread_probability: Chance = 0.15
    """The chance that a scheduled post is asked for as a thread."""
    typical_post_length: int = Field(default=240, ge=20)
    """The length that the model is asked to aim for, in characters. One post holds 280 at most."""
    link_probability: Chance = 0.2
    """The chance that a post about a page ends with its link, if the character's `links` allow that address."""
    may_quote: bool = False
    """States that X lets this account quote posts. Self-serve accounts cannot."""
    may_like: bool = False
    """States that X lets this account like posts. Self-serve accounts cannot."""
    may_mention_castmates: bool = False
    """Lets the character open a conversation by mentioning another of the owner's characters."""
    max_replies_per_conversation: int = Field(default=3, ge=1)
    """The most answers to one account in one conversation, so that two bots cannot talk for ever."""
    max_replies_per_person: int = Field(default=10, ge=1)
    """The most answers to one account in 24 hours, whatever the conversation."""
    never_answer: Words = ()
    """Handles that are treated as having opted out."""
    first_look_hours: float = Field(default=1, ge=0)
    """On an account's first run, mentions older than this are left alone."""
    posts_per_day: int = Field(default=500, ge=0)
    """The most posts and replies from the account in any 24 hours. X's shorter limits apply as well."""
    recheck_hours: float = Field(default=20, gt=0, le=24)
    """Time between checks for stored posts that were deleted on X, whose rules allow 24 hours."""
    recheck_days: float = Field(default=3, ge=1)
    """How long another account's post is stored and checked. Then it is erased, since each check is billed."""
    field_names: Annotated[str, Field(pattern="^(tweet|post)$")] = "tweet"
    """Whether requests say `tweet.fields` or `post.fields`. X is renaming them; replies are read either way."""
    prices: Prices = Prices()
    """What X charges, in dollars."""
