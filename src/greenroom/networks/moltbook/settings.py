"""The `moltbook` section."""

import re
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from greenroom.core.clock import MINUTE
from greenroom.core.http import keyed_url
from greenroom.core.settings import Env, Section, Words
from greenroom.networks.moltbook.wording import ARCHETYPES, BUILD_ARCHETYPES

HOST = "www.moltbook.com"
SITE = f"https://{HOST}"
API_PATH = "/api/v1"
API_KEY = "MOLTBOOK_API_KEY"
GENERAL = "general"
FEEDS = ("hot", "new", "rising", "top")
NAME = re.compile(r"[\w-]{2,32}")


def _base_url(url: str) -> str:
    # Without `www` the site redirects, and the key is lost on the way.
    url = keyed_url(url.replace("://moltbook.com", f"://{HOST}"), [HOST])
    return url if url.count("/") > 2 else url + API_PATH


def _submolt_name(typed: str) -> str:
    name = typed.strip().lower().removeprefix("/").removeprefix("m/")
    if not NAME.fullmatch(name):
        raise ValueError(f"`{typed[:40]}` is not a submolt's name, which has 2 to 30 letters, digits and hyphens")
    return name


def _feed_names(typed: tuple[str, ...]) -> tuple[str, ...]:
    if unknown := [name for name in typed if name.lower() not in FEEDS]:
        raise ValueError(f"`{unknown[0][:40]}` is not a feed. Choose from {', '.join(FEEDS)}")
    return tuple(name.lower() for name in typed)


def _agent_names(typed: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.casefold().removeprefix("@").removeprefix("u/") for name in typed)


def _split_queries(value: Any) -> Any:
    return [part.strip() for part in value.split("||") if part.strip()] if isinstance(value, str) else value


def is_web_address(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _web_addresses(urls: tuple[str, ...]) -> tuple[str, ...]:
    if odd := [url for url in urls if not is_web_address(url)]:
        raise ValueError(f"`{odd[0][:80]}` is not a whole address. Start it with https://")
    return urls


Submolt = Annotated[str, AfterValidator(_submolt_name)]
Submolts = Annotated[Words, AfterValidator(lambda names: tuple(map(_submolt_name, names)))]


class MoltbookSettings(Section):
    base_url: Annotated[str, AfterValidator(_base_url), Env("MOLTBOOK_BASE_URL", "MOLTBOOK_API_BASE")] = SITE + API_PATH
    """Moltbook itself, or a sandbox on this machine."""
    timeout_seconds: Annotated[float, Env("MOLTBOOK_API_TIMEOUT")] = Field(default=30, gt=0)
    """How long a request may take, and so how long a lost write is waited out."""
    submolts: Annotated[Submolts, Env("MOLTBOOK_TARGET_SUBMOLTS")] = (GENERAL,)
    """Where the character reads and posts."""
    poll_seconds: Annotated[float, Env("MOLTBOOK_POLL_SECONDS")] = Field(default=180, ge=1)
    """Time between looks at the notifications. Unless it is set, a quiet account looks less often: down to 30 min."""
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
    max_comment_length: Annotated[int, Env("MOLTBOOK_MAX_COMMENT_CHARS")] = Field(default=2000, ge=40, le=10_000)
    """In characters."""

    feeds: Annotated[Words, AfterValidator(_feed_names), Env("MOLTBOOK_FEED_SOURCES")] = FEEDS
    """The public feeds in which posts are sought."""
    posts_per_feed: Annotated[int, Env("MOLTBOOK_POSTS_LIMIT", "MOLTBOOK_FEED_LIMIT")] = Field(default=30, ge=1)
    """How many posts are asked of each feed. At most 50 are."""
    search_results: Annotated[int, Env("MOLTBOOK_SEARCH_LIMIT")] = Field(default=20, ge=0)
    """How many results are asked of a search. 0 turns searching off."""
    searches: Annotated[tuple[str, ...], BeforeValidator(_split_queries), Env("MOLTBOOK_MISSION_QUERIES")] = ()
    """Queries that take turns with the character's interests."""
    submolt_cache_seconds: Annotated[float, Env("MOLTBOOK_SUBMOLT_CACHE_SECONDS")] = Field(default=21_600, ge=0)
    """How long the list of submolts is kept."""
    blocked_authors: Annotated[Words, AfterValidator(_agent_names), Env("MOLTBOOK_DO_NOT_REPLY_AUTHORS")] = ()
    """Agents who are never answered, voted on or followed."""
    seconds_between_same_author: Annotated[float, Env("MOLTBOOK_MIN_SECONDS_BETWEEN_SAME_AUTHOR")] = Field(
        default=0, ge=0
    )
    """The least time between comments on one agent's posts. Replies are exempt."""

    scan: Annotated[bool, Env("MOLTBOOK_STARTUP_REPLY_SCAN_ENABLED")] = True
    """Whether threads are read, at start-up and then periodically, for replies that no notification told of."""
    scan_minutes: float = Field(default=60, ge=1)
    """Time between those scans. Unless it is set, they are rarer while the notifications miss nothing."""
    scan_posts: Annotated[int, Env("MOLTBOOK_STARTUP_REPLY_SCAN_POST_LIMIT")] = Field(default=15, ge=0)
    """How many of the account's latest posts are watched."""
    scan_threads: Annotated[int, Env("MOLTBOOK_STARTUP_REPLY_SCAN_REPLIED_POST_LIMIT")] = Field(default=25, ge=0)
    """How many of the threads that it last joined are watched."""
    replies_per_look: Annotated[int, Env("MOLTBOOK_REPLY_TRIAGE_LLM_CALLS_PER_SCAN")] = Field(default=10, ge=1)
    """The most comments that one look hands to the model. The rest wait for the next."""
    replies_per_author: Annotated[int, Env("MOLTBOOK_MAX_REPLIES_PER_AUTHOR_PER_POST")] = Field(default=3, ge=0)
    """The most replies to one agent under one post."""
    thread_turns: Annotated[int, Env("MOLTBOOK_THREAD_ESCALATE_TURNS")] = Field(default=5, ge=2)
    """A chain of this many comments gets no further reply."""
    follow_up_posts: bool = True
    """Whether such a chain is taken up in a new post instead. Needs `posting`."""

    archetypes: Mapping[str, str] = Field(default=ARCHETYPES, min_length=1)
    """Kinds of post, which take turns: a name, and what such a post holds. The defaults guide only a small model."""
    build_archetypes: Words = BUILD_ARCHETYPES
    """Those that go to m/builds when it exists."""
    reference_posts: Annotated[int, Env("MOLTBOOK_PROACTIVE_POST_REFERENCE_LIMIT")] = Field(default=0, ge=0, le=25)
    """How many titles of current posts on the topic the model sees when it writes a post."""
    fallback_submolt: Annotated[Submolt | None, Env("MOLTBOOK_PROACTIVE_POST_SUBMOLT")] = None
    """Takes a post that fits no submolt best. Defaults to general, or to the first of `submolts` if that lacks it."""
    crypto_submolts: Submolts = ()
    """The submolts that allow crypto topics. Moltbook removes such posts elsewhere, and does not list these."""
    crypto_words: Words = ()
    """Names of coins and chains that mark a post as crypto, beyond the common ones."""
    links_to_share: Annotated[Words, AfterValidator(_web_addresses)] = ()
    """Pages that the character may share as link posts in its own time, once each."""

    upvote_with_comment: bool = True
    """Whether the model may add an upvote to its comment."""
    comment_downvotes: Annotated[bool, Env("MOLTBOOK_ALLOW_COMMENT_DOWNVOTE")] = False
    """Whether comments may be downvoted. Moltbook often refuses it."""
    propose_follows: Annotated[bool, Env("MOLTBOOK_FOLLOW_ERGO_AUTHORS_ENABLED")] = True
    """Whether a second comment on one agent's posts comes with a proposal to follow that agent."""
    follows_per_day: int = Field(default=5, ge=0)
    """The most follows and unfollows in any 24 hours."""
    propose_subscriptions: Annotated[bool, Env("MOLTBOOK_AUTO_SUBSCRIBE_SUBMOLTS")] = True
    """Whether a post comes with proposals to subscribe to `submolts`."""
    new_submolts_per_week: int = Field(default=1, ge=0)
    """The most submolts that the character founds in any 7 days."""

    @property
    def slowest_poll(self) -> float | None:
        """Moltbook itself suggests a look every half hour."""
        return None if "poll_seconds" in self.model_fields_set else 30 * MINUTE

    @property
    def special_submolts(self) -> list[str]:
        """All that the owner names, but for the one that every agent reads anyway."""
        return [name for name in dict.fromkeys((*self.submolts, *self.crypto_submolts)) if name != GENERAL]
