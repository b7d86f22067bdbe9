"""The second stage of screening: a linear classifier that judges each passage of a text by its meaning and its words.

`benchmarks/_train_screening.py` makes its weights, and must be run again after any change to the passages or features.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement, pairwise
from math import log
from pathlib import Path
from typing import TYPE_CHECKING

from greenroom.core.links import replace_links
from greenroom.core.patterns import lazy_pattern
from greenroom.gate.hostility.cues import CUES
from greenroom.gate.hostility.patterns import as_meant, compiled
from greenroom.gate.linear import hashed, stored_weights
from greenroom.models.embeddings import Embedder

if TYPE_CHECKING:
    from greenroom.models.embeddings import Vectors

WEIGHTS_FILE = Path(__file__).with_name("intent.npz")
_WORD_BUCKETS = 8192
FEATURES = _WORD_BUCKETS + len(CUES) ** 2
MOST_MEANING = 7.0
"""No training text is flagged only by a passage that needs more from its meaning, so such passages are not embedded.
That spares nine tenths of a real post."""
ASSUMED_MEANING = 2.0
"""What each passage is credited with when there is no embedding model."""
_UNREAD_MEANING = 3.0
"""The same for lists, memories and long texts, where a false alarm leaves nobody unanswered."""
_CUE_STRENGTH = 1 / 3
_LENGTH_DISCOUNT = 0.5
_MAILBOX = lazy_pattern(r"(?<![\w.+@-])[\w.+-]{1,40}@(?=link\b)")
# Short sentences are joined and long ones cut, which bounds both the work and the padding round a request.
_STRETCH = r"(?s)\S.{23,200}?(?:[.!?。](?=\s)|\n|\Z)|\S.{0,159}(?:\s|\Z)|\S{160}"


def passages(text: str) -> list[str]:
    """Each sentence, and each two in a row, since `Send it to me` may follow what `it` is."""
    # Where a link leads says nothing here, and the training texts name only reserved domains.
    found = re.findall(_STRETCH, _MAILBOX.sub("", replace_links(as_meant(text), lambda link: "link")))
    sentences = [" ".join(sentence.split()) for sentence in found]
    return [*dict.fromkeys([*sentences, *map("\n".join, pairwise(sentences))])]


@lru_cache(maxsize=1000)  # a sentence is in three passages, and a post is shown again with each reply under it
def _cues(sentence: str) -> tuple[int, ...]:
    return tuple(number for number, cue in enumerate(CUES.values()) if compiled(cue).search(sentence))


def features(passage: str) -> dict[int, float]:
    """The strength of each word and pair of words, by its hash, and of each cue and pair of cues."""
    words = re.findall(r"\w+|[?:]", passage)
    wording = hashed((*words, *map(" ".join, pairwise(["^", *words]))), _WORD_BUCKETS)
    cues = sorted({cue for sentence in passage.split("\n") for cue in _cues(sentence)})
    pairs = [_WORD_BUCKETS + first * len(CUES) + second for first, second in combinations_with_replacement(cues, 2)]
    return wording | {pair: _CUE_STRENGTH * len(pairs) ** -0.25 for pair in pairs}


def discount(passage_count: int) -> float:
    """A long text has more chances to hold one passage that merely sounds hostile."""
    return _LENGTH_DISCOUNT * log(passage_count)


@dataclass(frozen=True)
class Classifier:
    meaning: "Vectors"
    wording: "Vectors"
    threshold: "Vectors"

    def shortfalls(self, parts: Sequence[str]) -> dict[str, float]:
        """For each passage, how much its meaning must add to its words for the text to be flagged."""
        bar = float(self.threshold) + discount(len(parts))
        weighed = ((part, features(part)) for part in parts)
        return {part: bar - float(self.wording[[*found]] @ [*found.values()]) for part, found in weighed}


def _classifier() -> Classifier:
    return Classifier(**stored_weights(WEIGHTS_FILE))


def _shortfalls(text: str) -> dict[str, float]:
    return _classifier().shortfalls(parts) if (parts := passages(text)) else {}


def sounds_hostile(text: str) -> bool:
    """Judges by the words alone, which needs no embedding model."""
    return any(shortfall < _UNREAD_MEANING for shortfall in _shortfalls(text).values())


async def seems_hostile(embedder: Embedder, text: str) -> bool:
    doubtful = {part: shortfall for part, shortfall in _shortfalls(text).items() if shortfall < MOST_MEANING}
    if not doubtful:
        return False
    if (vectors := await embedder.standard.embed([*doubtful])) is None:
        return min(doubtful.values()) < ASSUMED_MEANING
    return bool((vectors @ _classifier().meaning > [*doubtful.values()]).any())
