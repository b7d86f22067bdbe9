from typing import Annotated

from pydantic import AfterValidator, Field

from greenroom.core.http import keyed_url
from greenroom.core.settings import Env, Section, Words

HOST = "www.moltbook.com"
SITE = f"https://{HOST}"
API_PATH = "/api/v1"
API_KEY = "MOLTBOOK_API_KEY"


def _base_url(url: str) -> str:
    # Without `www` the site redirects, and the key is lost on the way.
    url = keyed_url(url.replace("://moltbook.com", f"://{HOST}"), [HOST])
    return url if url.count("/") > 2 else url + API_PATH


def _submolt_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.lower().removeprefix("/").removeprefix("m/") for name in names)


Submolts = Annotated[Words, AfterValidator(_submolt_names)]


class MoltbookSettings(Section):
    base_url: Annotated[str, AfterValidator(_base_url), Env("MOLTBOOK_BASE_URL", "MOLTBOOK_API_BASE")] = SITE + API_PATH
    """Moltbook itself, or a sandbox on this machine."""
    timeout_seconds: Annotated[float, Env("MOLTBOOK_API_TIMEOUT")] = Field(default=30, gt=0)
    """How long a request may take, and so how long a lost write is waited out."""
    submolts: Annotated[Submolts, Env("MOLTBOOK_TARGET_SUBMOLTS")] = ("general",)
    """Where the character reads and posts."""
    poll_seconds: Annotated[float, Env("MOLTBOOK_POLL_SECONDS")] = Field(default=180, ge=1)
    """Time between looks at the notifications."""
    seconds_between_posts: Annotated[
        float | None, Env("MOLTBOOK_MIN_SECONDS_BETWEEN_POSTS", "MOLTBOOK_MIN_SECONDS_BETWEEN_ACTIONS")
    ] = Field(default=None, ge=0)
    """Defaults to Moltbook's rule: 1,800, or 7,200 on an account's first day."""
    seconds_between_comments: Annotated[float | None, Env("MOLTBOOK_MIN_SECONDS_BETWEEN_COMMENTS")] = Field(
        default=None, ge=0
    )
    """Defaults to Moltbook's rule: 20, or 60 on an account's first day."""
    posts_per_day: Annotated[int, Env("MOLTBOOK_MAX_POSTS_PER_DAY")] = Field(default=48, ge=0)
    """The most posts in any 24 hours."""
    comments_per_hour: Annotated[int, Env("MOLTBOOK_MAX_COMMENTS_PER_HOUR")] = Field(default=50, ge=0)
    """The most comments and replies in any hour."""
    comments_per_day: Annotated[int, Env("MOLTBOOK_MAX_COMMENTS_PER_DAY")] = Field(default=50, ge=0)
    """The most in any 24 hours. Moltbook's own limit (50, or 20 on the first day) caps it."""
    max_comment_length: Annotated[int, Env("MOLTBOOK_MAX_COMMENT_CHARS")] = Field(default=900, ge=40, le=10_000)
    """In characters."""
