"""Puppet Engine's fields under their own names, and others that its personas often have."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from greenroom.character.posting import Hours, HoursOfDay
from greenroom.compat.loose import Text, Texts, texts_in


def _terms(value: Any) -> tuple[str, ...]:
    return tuple(texts_in(value.split(",") if isinstance(value, str) else value or None))


Terms = Annotated[tuple[str, ...], BeforeValidator(_terms)]
Chance = Annotated[float | None, Field(ge=0, le=1)]
Standing = Annotated[float | None, Field(ge=-1, le=1)]


def _also(*names: str) -> Any:
    return Field(validation_alias=AliasChoices(*names))


class Block(BaseModel):
    model_config = ConfigDict(
        coerce_numbers_to_str=True, allow_inf_nan=False, str_strip_whitespace=True, validate_by_name=True
    )


class Credentials(Block):
    api_key: Annotated[str, _also("appKey", "consumerKey")] = ""
    api_key_secret: Annotated[str, _also("apiSecret", "appSecret", "consumerSecret")] = ""
    access_token: str = ""
    access_token_secret: Annotated[str, _also("accessSecret")] = ""


class Personality(Block):
    traits: Terms = ()
    values: Terms = ()
    speaking_style: Text = ""
    interests: Annotated[Terms, _also("topics")] = ()


class Formatting(Block):
    uses_hashtags: Annotated[bool | None, _also("use_hashtags")] = None
    hashtag_style: Text = ""
    uses_emojis: Annotated[bool | None, _also("use_emojis", "uses_emoji")] = None
    emoji_frequency: Text = ""
    capitalization: Text = ""
    sentence_length: Text = ""
    avoid_hyphens: bool = False


class Vocabulary(Block):
    key_terms: Terms = ()
    avoid_terms: Annotated[Terms, _also("avoid_words", "words_to_avoid")] = ()


class StyleGuide(Block):
    voice: Text = ""
    tone: Text = ""
    formatting: Formatting = Formatting()
    vocabulary: Vocabulary = Vocabulary()
    topics_to_avoid: Annotated[Terms, _also("avoid_topics")] = ()


class Bond(Block):
    sentiment: Standing = None
    familiarity: Standing = None
    trust: Standing = None
    notes: Texts = ()


class InitialMemory(Block):
    core_memories: Texts = ()
    recent_events: Texts = ()
    relationships: Mapping[str, Bond] = {}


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
    custom_system_prompt: Annotated[Text, _also("system_prompt")] = ""
    background: Text = ""
    quirks: Text = ""
    timezone: Annotated[str, _also("time_zone")] = ""
    example_posts: Annotated[
        Texts, _also("examples", "example_tweets", "sample_posts", "sample_tweets", "post_examples", "tweet_examples")
    ] = ()
    rotating_system_prompts: Texts = ()
    twitter_credentials: Credentials = Credentials()
    personality: Personality = Personality()
    style_guide: StyleGuide = StyleGuide()
    initial_memory: InitialMemory = InitialMemory()
    behavior: Behavior = Behavior()
    solana_integration: Mapping[str, Any] = {}
    agent_kit_integration: Mapping[str, Any] = {}
