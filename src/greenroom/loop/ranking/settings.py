"""The `ranking` section."""

from collections.abc import Mapping

from pydantic import Field

from greenroom.core.settings import Section, Settings


class Weights(Settings):
    fit: float = Field(default=2.0, ge=0)
    """How well a find matches the interests, by words and by meaning."""
    source: float = Field(default=0.22, ge=0)
    """The best feed that lists it."""
    recency: float = Field(default=0.2, ge=0)
    """How young it is."""
    engagement: float = Field(default=0.22, ge=0)
    """Its votes and comments."""
    community: float = Field(default=0.14, ge=0)
    """The size and activity of its community."""


class RankingSettings(Section):
    virality: bool = True
    """When false, only fit, novelty and risk count."""
    weights: Weights = Weights()
    sources: Mapping[str, float] = {"hot": 1.0, "new": 0.86, "rising": 0.74, "top": 0.62}
    """The worth of each feed, from 0 to 1. Any other is worth 0.5."""
    half_life_minutes: float = Field(default=180, gt=0)
    """The age at which recency has halved."""
    early_seconds: float = Field(default=900, ge=0)
    """A thread is young for this long, and takes the fast lane while no post is due."""
    min_signal: float = 2
    """A find is passed over unless ten times its score reaches this."""
    min_fit: float = Field(default=0, ge=0, le=1)
    """The least fit. At 0.3 a character keeps to its interests, and stays silent when nobody speaks of them."""
    shortlist: int = Field(default=18, ge=0)
    """How many finds a session keeps, until there are outcomes to adapt to."""
    adaptive: bool = True
    """Whether the shortlist shrinks when drafts are passed on, blocked or rejected, and grows when they go out."""
    shortlist_min: int = Field(default=6, ge=1)
    """Its size when none goes out."""
    shortlist_max: int = Field(default=30, ge=1)
    """Its size when all do."""
    drafts: int | None = Field(default=None, ge=0)
    """The most finds that reach the model in one session. Without it, the session's steps are the cap."""
