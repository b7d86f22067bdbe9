"""The `mastodon` section."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from greenroom.core.http import is_confidential
from greenroom.core.settings import Env
from greenroom.social.settings import SocialSettings

ADDRESS, TOKEN = "MASTODON_BASE_URL", "MASTODON_ACCESS_TOKEN"


def _base_url(typed: str) -> str:
    """Takes a bare domain too, and the address of the API or of a profile."""
    if not (url := typed.strip()):
        return ""
    parts = urlsplit(url if "://" in url else f"https://{url}")
    if not is_confidential(parts.geturl()) or not re.fullmatch(r"[\w.:\[\]-]+", parts.netloc):
        raise ValueError("give the server's address, such as https://example.social; http:// only on your own network")
    return f"{parts.scheme}://{parts.netloc.lower()}" + re.split(r"/(?:@|api\b|home\b)", parts.path)[0].rstrip("/")


class MastodonSettings(SocialSettings):
    base_url: Annotated[str, AfterValidator(_base_url), Env(ADDRESS)] = ""
    """The server that the account is on."""
    visibility: Literal["unlisted", "public"] = "unlisted"
    """Of original posts. Many servers want bots off their public timelines. Replies are never listed."""
    content_warning: str = Field(default="", max_length=100)
    """Goes on every post, and on each reply that does not repeat the warning of the post that it answers."""
