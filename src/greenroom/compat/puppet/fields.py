"""Puppet Engine's fields under their own names, so that an error names what the owner wrote."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from greenroom.character.posting import Hours, HoursOfDay
from greenroom.character.validation import suggestion
from greenroom.core.settings import Words


def _as_list(value: Any) -> Any:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list):
        return value
    return [item.get("content", item) if isinstance(item, Mapping) else item for item in items]


def _filled(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(item for item in items if item.strip(". …"))


Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list), AfterValidator(_filled)]
Terms = Annotated[Words, AfterValidator(_filled)]
Chance = Annotated[float | None, Field(ge=0, le=1)]
Standing = Annotated[float | None, Field(ge=-1, le=1)]


class Block(BaseModel):
    """A group of fields. It keeps unknown ones to report, since Puppet Engine passes over them."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False, str_strip_whitespace=True)

    def unread(self, prefix: str = "") -> Iterator[str]:
        for name in self.model_extra or ():
            yield f"`{prefix}{name}` has no effect.{suggestion(name, type(self).model_fields)}"
        for name, value in self:
            if isinstance(value, Block):
                yield from value.unread(f"{prefix}{name}.")


class Credentials(Block):
    api_key: str = Field(default="", validation_alias="apiKey")
    api_key_secret: str = Field(default="", validation_alias="apiKeySecret")
    access_token: str = Field(default="", validation_alias="accessToken")
    access_token_secret: str = Field(default="", validation_alias="accessTokenSecret")


class Personality(Block):
    traits: Terms = ()
    values: Terms = ()
    speaking_style: str = ""
    interests: Terms = ()


class Formatting(Block):
    uses_hashtags: bool | None = None
    hashtag_style: str = ""
    uses_emojis: bool | None = None
    emoji_frequency: str = ""
    capitalization: str = ""
    sentence_length: str = ""
    avoid_hyphens: bool = False


class Vocabulary(Block):
    key_terms: Terms = ()
    avoid_terms: Terms = ()


class StyleGuide(Block):
    voice: str = ""
    tone: str = ""
    formatting: Formatting = Formatting()
    vocabulary: Vocabulary = Vocabulary()
    topics_to_avoid: Terms = ()


class Bond(Block):
    sentiment: Standing = None
    familiarity: Standing = None
    trust: Standing = None
    notes: Texts = ()
    description: Texts = ()
    shared: Texts = Field(default=(), validation_alias=AliasChoices("shared_experiences", "sharedExperiences"))
    recent: Texts = Field(default=(), validation_alias=AliasChoices("recent_interactions", "recentInteractions"))


def _as_bond(value: Any) -> Any:
    return {"notes": value} if isinstance(value, str) else value


class InitialMemory(Block):
    core_memories: Texts = Field(default=(), validation_alias=AliasChoices("core_memories", "coreMemories"))
    recent_events: Texts = Field(default=(), validation_alias=AliasChoices("recent_events", "recentEvents"))
    relationships: Annotated[
        Mapping[str, Annotated[Bond, BeforeValidator(_as_bond)]], BeforeValidator(lambda value: value or {})
    ] = {}


class PostFrequency(Block):
    min_hours_between_posts: Hours | None = None
    max_hours_between_posts: Hours | None = None
    peak_posting_hours: HoursOfDay = ()


class InteractionPatterns(Block):
    reply_probability: Chance = None
    quote_tweet_probability: Chance = None
    like_probability: Chance = None


class ContentPreferences(Block):
    max_thread_length: int | None = Field(default=None, ge=0, le=25)
    typical_post_length: int | None = Field(default=None, ge=20)
    max_post_length: int | None = Field(default=None, ge=30)
    link_sharing_frequency: Chance = None


class Behavior(Block):
    post_frequency: PostFrequency = PostFrequency()
    interaction_patterns: InteractionPatterns = InteractionPatterns()
    content_preferences: ContentPreferences = ContentPreferences()
    trading_behavior: Mapping[str, Any] = {}


class PuppetFields(Block):
    llm_provider: str = ""
    custom_system_prompt: str = ""
    rotating_system_prompts: Texts = ()
    twitter_credentials: Credentials = Credentials()
    personality: Personality = Personality()
    style_guide: StyleGuide = StyleGuide()
    initial_memory: InitialMemory = InitialMemory()
    behavior: Behavior = Behavior()
    solana_integration: Mapping[str, Any] = {}
    agent_kit_integration: Mapping[str, Any] = {}
