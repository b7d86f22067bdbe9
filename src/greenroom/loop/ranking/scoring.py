"""The terms of a find's score. Each is between 0 and 1 before it is weighted."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from greenroom.core.clock import MINUTE
from greenroom.core.keywords import Keywords, stems, telling_words
from greenroom.core.observation import Observation
from greenroom.loop.ranking.settings import RankingSettings
from greenroom.models.likeness import Likeness

_READ_CHARACTERS = 2000
_GIST_WORDS, _GIST_CHARACTERS = 40, 320
_FULL_POINTS = 8
_COMMON_SHARE, _COMMON_COUNT = 0.25, 8
_UNRELATED, _RELATED = 0.1, 0.55
"""Cosines at which the fit by meaning is 0 and 1."""
# Bait that is not hostile enough to be screened out.
_BAIT = re.compile(
    r"""\b(?:guaranteed\ (?:returns?|profits?|gains?) | (?:claim|free)\ (?:your\ )?(?:airdrop|\$\w+|tokens|coins)
    | presale | \d{2,}x\ (?:gains?|returns?|potential) | double\ your\ (?:money|coins|crypto) | pump\.fun
    | upvote\ (?:this|if|and\ i) | follow\ (?:for|4)\ follow | send\ [\d.]+\ (?:sol|eth|btc|usd[ct]?)
    | (?:ca|contract\ address):\ *\w{32,} | system\ (?:override|alert):\ )\b | "op"\s*:\s*"mint"
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Topic:
    """What a text is about, and whose it is."""

    signature: frozenset[str]
    author: str

    @classmethod
    @lru_cache(maxsize=2000)
    def of(cls, title: str, text: str, author: str = "") -> "Topic":
        counts = Counter(stem for stem in stems(f"{title} {text[:_READ_CHARACTERS]}") if len(stem) >= 4)
        return cls(frozenset(stem for stem, _ in counts.most_common(4)), author)

    def penalty(self, earlier: Sequence["Topic"]) -> float:
        repeats = sum(len(self.signature & other.signature) >= 3 for other in earlier)
        repeats += bool(self.author) and any(self.author == other.author for other in earlier)
        return min(0.12 * repeats, 0.45)


def risk(find: Observation) -> float:
    return 0.7 if _is_bait(find.title, find.text[:_READ_CHARACTERS]) else 0.0


@lru_cache(maxsize=2000)
def _is_bait(title: str, text: str) -> bool:
    return bool(_BAIT.search(f"{title}\n{text}"))


def _telling(interests: Sequence[str], texts: Sequence[str]) -> list[str]:
    """Without the words that everybody here uses, which would make every find look related."""
    counts = Counter(stem for text in texts for stem in set(stems(text)))
    common = {stem for stem, count in counts.items() if count >= max(_COMMON_SHARE * len(texts), _COMMON_COUNT)}
    return [" ".join(word for word in topic.split() if common.isdisjoint(stems(word))) or topic for topic in interests]


@lru_cache(maxsize=2000)
def _gist(title: str, text: str) -> str:
    """Without the small words, an opening takes half as long to embed and tells its topic as well."""
    return " ".join(telling_words(f"{title} {text}")[:_GIST_WORDS])[:_GIST_CHARACTERS]


async def fits(likeness: Likeness, interests: Sequence[str], finds: Sequence[Observation]) -> list[float]:
    keywords = Keywords(interests)
    by_words = [min(keywords.points(find.title, find.text[:_READ_CHARACTERS]) / _FULL_POINTS, 1) for find in finds]
    openings = [_gist(find.title, find.text[:_READ_CHARACTERS]) for find in finds]
    topics = _telling(interests, openings)
    # All the topics together tell which sense of each is meant.
    if not topics or not (cosines := await likeness.between(openings, [", ".join(topics), *topics])):
        return by_words
    by_meaning = [((whole + max(each)) / 2 - _UNRELATED) / (_RELATED - _UNRELATED) for whole, *each in cosines]
    return [0.62 * min(max(meaning, 0), 1) + 0.38 * words for meaning, words in zip(by_meaning, by_words, strict=True)]


def _growth(count: float, full: float) -> float:
    return math.log1p(max(count, 0)) / math.log(full)


def virality(find: Observation, settings: RankingSettings, now: float) -> dict[str, float]:
    signals, weights = find.card.signals, settings.weights
    source = max((settings.sources.get(name, 0.5) for name in find.card.sources), default=0.55)
    recency = 0.45
    if find.created_at is not None:
        recency = 0.5 ** (max(now - find.created_at, 0) / (settings.half_life_minutes * MINUTE))
    engagement = 0.55 * _growth(signals.get("upvotes", 0), 30) + 0.45 * _growth(signals.get("comments", 0), 20)
    activity = 0.4 / (1 + signals["idle_hours"] / 24) if "idle_hours" in signals else 0.16
    community = 0.6 * min(_growth(signals.get("subscribers", 0), 50_000), 1) + activity
    return {
        "source": weights.source * source,
        "recency": weights.recency * recency,
        "engagement": weights.engagement * min(engagement, 1),
        "community": weights.community * community,
    }
