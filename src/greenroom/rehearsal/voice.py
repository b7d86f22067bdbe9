"""Measures of a character's voice. They count letters and punctuation, so they need no model and cost nothing."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import mean

from pydantic import BaseModel

from greenroom.core.scripts import pieces, word_count
from greenroom.core.sentences import sentences
from greenroom.features.style.settings import StyleSettings

_FEWEST_TEXTS = 9
_MOST_TEXTS = 200
_PIECE = 3
_NOTICEABLE = 0.1
Pieces = Counter[str]


class Adherence(BaseModel):
    as_written: float | None
    """The share of the model's drafts that kept the rule before any repair or rewrite."""
    as_published: float | None


class Habits(BaseModel):
    words_a_text: float
    words_a_sentence: float
    asking: float
    """The share of texts with a question."""
    exclaiming: float


class Drift(BaseModel):
    distance: float
    """Between the first third of the texts and the last: 0 for the same wording, 1 for nothing in common."""
    by_chance: float
    """The same measure between two even mixes of those texts."""
    drifted: bool
    first: Habits
    last: Habits


class Distinctness(BaseModel):
    recognised: float
    """The mean share of a character's texts that are closer to its other texts than to a castmate's."""
    by_chance: float


def adherence(style: StyleSettings, written: Sequence[str], published: Sequence[str]) -> dict[str, Adherence]:
    report = {}
    for rule in style.rules:
        before, after = (mean(not rule.fault(text) for text in each) if each else None for each in (written, published))
        report[rule.name] = Adherence(as_written=before, as_published=after)
    return report


def _pieces(texts: Iterable[str]) -> Pieces:
    """Runs of three characters catch favourite words, case and punctuation alike. Each counts once in a text."""
    counts = Pieces()
    for text in texts:
        counts.update({text[start : start + _PIECE] for start in range(len(text) - _PIECE + 1)})
    return counts


def _distance(one: Pieces, other: Pieces) -> float:
    lengths = math.hypot(*one.values()) * math.hypot(*other.values())
    return max(1 - sum(count * other[piece] for piece, count in one.items()) / lengths, 0.0) if lengths else 1.0


def _habits(texts: Sequence[str]) -> Habits:
    lengths = [length for text in texts for each in sentences(text) if (length := word_count(pieces(each)))]
    return Habits(
        words_a_text=mean(word_count(pieces(text)) for text in texts),
        words_a_sentence=mean(lengths or [0]),
        asking=mean("?" in text for text in texts),
        exclaiming=mean("!" in text for text in texts),
    )


def drift(texts: Sequence[str]) -> Drift | None:
    """`texts` are oldest first. None when there are too few to say."""
    if len(texts) < _FEWEST_TEXTS:
        return None
    third = len(texts) // 3
    first, last = texts[:third], texts[-third:]
    both = [*first, *last]
    distance, by_chance = _distance(_pieces(first), _pieces(last)), _distance(_pieces(both[::2]), _pieces(both[1::2]))
    drifted = distance - by_chance > _NOTICEABLE
    return Drift(distance=distance, by_chance=by_chance, drifted=drifted, first=_habits(first), last=_habits(last))


def distinctness(texts: Mapping[str, Sequence[str]]) -> Distinctness | None:
    """Each text is held out in turn. Equal samples keep a talkative character from attracting the others' texts."""
    voices = {name: own for name, own in texts.items() if len(own) >= 3}
    if not 2 <= len(voices) <= 20:
        return None
    size = min(*map(len, voices.values()), _MOST_TEXTS // len(voices))
    samples = {name: [_pieces([text]) for text in own[-size:]] for name, own in voices.items()}
    wholes = {name: sum(sample, Pieces()) for name, sample in samples.items()}

    def closest(text: Pieces, index: int) -> str:
        return min(samples, key=lambda name: _distance(text, wholes[name] - samples[name][index]))

    hits = (closest(text, index) == name for name, sample in samples.items() for index, text in enumerate(sample))
    return Distinctness(recognised=mean(hits), by_chance=1 / len(voices))
