"""Bluesky's keys and rules, and the `bluesky` section."""

from typing import Annotated

from pydantic import AfterValidator

from greenroom.core.clock import HOUR
from greenroom.core.http import is_confidential
from greenroom.core.pictures import PictureRules
from greenroom.core.settings import Env
from greenroom.core.tool import Limit
from greenroom.networks.bluesky.text import HANDLE, POST_URI, length, post_url
from greenroom.social.rules import Rules
from greenroom.social.settings import SocialSettings
from greenroom.social.tools import Tools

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


def _base_url(url: str) -> str:
    if not is_confidential(url := url.strip().rstrip("/").removesuffix("/xrpc")):
        raise ValueError("the password goes only to an https:// address, or to a server on your own network")
    return url


class BlueskySettings(SocialSettings):
    base_url: Annotated[str, AfterValidator(_base_url), Env("BLUESKY_BASE_URL")] = ENTRYWAY
    """The server that holds the account."""
    app_view: str | None = None
    """The service that answers reads, as `did#id`. By default Bluesky's, or a private server's own."""
