"""What an event says, and the `events` section."""

from datetime import timedelta
from enum import StrEnum
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, TypeAdapter, model_validator

from greenroom.character.dates import Moment
from greenroom.character.durations import Duration
from greenroom.core.settings import Section, Settings, Words

MAX_TEXT = 2000
MAX_DESCRIPTION = 20_000


class EventType(StrEnum):
    NEWS = "news"
    """Real, and backed by an address."""
    ANNOUNCEMENT = "announcement"
    """Real, and always posted, with its link."""
    STORY = "story"
    """Invented by the owner."""
    MOOD_SHIFT = "mood_shift"
    INTERACTION = "interaction_prompt"


class Priority(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        return list(Priority).index(self)


def web_address(address: str) -> str:
    parts = urlsplit(address)
    if address and not (parts.scheme in ("http", "https") and parts.hostname and len(address.split()) == 1):
        raise ValueError("expected an address that starts with https://")
    return address


class Happening(Settings):
    """What an event says. It also takes the HTTP API's names, such as `headline` and `valenceShift`."""

    text: str = Field(default="", max_length=MAX_TEXT, validation_alias=AliasChoices("text", "headline", "name"))
    """What happened, in a line."""
    description: str = Field(default="", max_length=MAX_DESCRIPTION)
    """More about it."""
    topic: str = Field(default="", max_length=MAX_TEXT)
    """What an interaction is about, or where an announcement was published."""
    url: Annotated[str, AfterValidator(web_address)] = Field(default="", max_length=MAX_TEXT)
    """The source of a piece of news. News without one is treated as a story."""
    importance: float = Field(default=0.5, ge=0, le=1)
    """How well it is remembered. Above 0.7 it always prompts a post."""
    valence: float = Field(default=0, ge=-2, le=2, validation_alias=AliasChoices("valence", "valenceShift"))
    """Added to the mood: gloomier below 0, gladder above."""
    arousal: float | None = Field(default=None, ge=-1, le=1, validation_alias=AliasChoices("arousal", "arousalShift"))
    """Added to the mood. News and stories stir it by their importance unless this is set."""
    dominance: float = Field(default=0, ge=-1, le=1, validation_alias=AliasChoices("dominance", "dominanceShift"))
    """Added to the mood: less sure below 0, bolder above."""
    post: bool | None = None
    """Whether it prompts a post, whatever its importance."""
    initiator: str = Field(default="", validation_alias=AliasChoices("initiator", "initiatorId"))
    """The character that opens an interaction."""
    castmate: str = Field(default="", validation_alias=AliasChoices("castmate", "targetId"))
    """The character that it turns to. Drawn at random if left out."""


class Story(Happening):
    at: Moment | None = None
    """When it happens, in the character's time zone. Stories without a time come in order, as the news does."""
    priority: Priority = Priority.NORMAL
    """`low` never prompts a post. `high`, `critical` and a time of its own always do."""

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        if not self.text.strip():
            raise ValueError("a story needs its `text`")
        return self


def as_stories(value: Any) -> Any:
    items = [value] if isinstance(value, str) else value
    return [{"text": item} if isinstance(item, str) else item for item in items] if isinstance(items, list) else value


class Feed(Settings):
    url: str = Field(min_length=1)
    """The address of an RSS or Atom feed."""
    announce: bool = False
    """Posts every new item, oldest first and with its link, also when `posting` is off."""


def _as_feeds(value: Any) -> Any:
    items = TypeAdapter(Words).validate_python(value) if isinstance(value, str) else value
    items = [items] if isinstance(items, dict) else items
    is_list = isinstance(items, list | tuple)
    return [{"url": item} if isinstance(item, str) else item for item in items] if is_list else value


def _on_the_web(feeds: tuple[Feed, ...]) -> tuple[Feed, ...]:
    for feed in feeds:
        web_address(feed.url)
    return feeds


class EventSettings(Section):
    random: bool = False
    """Mood shifts and interactions come by themselves. On by default in a JSON character file."""
    feeds: Annotated[tuple[Feed, ...], BeforeValidator(_as_feeds), AfterValidator(_on_the_web)] = ()
    """RSS or Atom feeds that news comes from: each an address, or `url` and `announce`."""
    stories: Annotated[tuple[Story, ...], BeforeValidator(as_stories)] = ()
    """Things that happen in the character's own fiction, once each."""
    story_label: str = Field(default="(fiction)", max_length=40)
    """Ends every post that a story prompts, so that nobody takes it for news."""
    news_every: Duration = timedelta(hours=6)
    """Time between reads of the feeds, and the mean time between stories without a time of their own.
    Unless it is set, announced feeds are read every 15 minutes."""
    mood_every: Duration = timedelta(hours=4)
    """The mean time between random mood shifts."""
    interaction_every: Duration = timedelta(hours=8)
    """The mean time between random interactions with a castmate."""
    post_probability: float = Field(default=0.3, ge=0, le=1)
    """The chance that an event of ordinary importance and priority prompts a post."""
    public_share: float = Field(default=0.5, ge=0, le=1)
    """The share of interactions that are public, where a network allows it. The rest are backstage."""
