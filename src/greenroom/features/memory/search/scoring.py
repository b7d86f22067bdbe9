"""Scores every memory of an index against a query.

In a conversation the words of a question are often in the turn before the answer, so a turn lends part of its
score to its neighbours in the same episode. The weights were set on one conversation (see `benchmarks/recall.py`).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from greenroom.core.clock import DAY
from greenroom.features.memory.search.index import Index

Scores = NDArray[np.float32]
Positions = NDArray[np.intp]

_RAREST_TERMS = 24
_MOST_OCCURRENCES = 30_000
_SATURATION, _LENGTH_NORM = 1.2, 0.5
# By distance: the share of a word's weight, and of the likeness, that a turn lends. The next turn gets more
# from a question.
_DISTANCES = np.c_[[-2, -1, 0, 1, 2]]
_WORD_SHARES = np.c_[[0.5, 0.4, 1, 0.6, 0.5]]
_MEANING_SHARES = np.c_[[0.05, 0.15, 0, 0.15, 0.05]]
_QUESTION_WORDS, _QUESTION_MEANING = 0.25, 0.35
_MEANING, _TOPIC = 0.5, 0.4
_FIRSTHAND, _DATED, _DATE_ASKED = 0.2, 0.1, 0.2
_STRETCH = np.c_[-6:7]
_PERSON, _SUBSTANCE, _IMPORTANCE, _RECENCY, _RECENCY_HALF_LIFE = 0.3, 0.2, 0.3, 0.1, 30 * DAY


@dataclass(frozen=True)
class WordScores:
    own: Scores
    with_neighbours: Scores


def _together(index: Index, positions: Positions, distances: Positions) -> tuple[Positions, NDArray[np.bool_]]:
    """A row for each distance: the positions there, and which of them are the turn itself or of its episode."""
    episode, shifted = index.columns["episode"], positions + distances
    others = shifted.clip(0, len(index) - 1)
    own = episode[positions]
    return others, (distances == 0) | ((others == shifted) & (episode[others] == own) & (own != 0))


def _telling(index: Index, terms: Sequence[int]) -> tuple[list[int], NDArray[np.float64]]:
    """The rarest terms with their weights. The commonest would cost the most and say the least."""
    rarity, counts = index.rarity(terms)
    order = np.argsort(counts, kind="stable")
    order = order[counts[order] > 0][:_RAREST_TERMS]
    order = order[: max(int((np.cumsum(counts[order]) <= _MOST_OCCURRENCES).sum()), 1)]
    return [terms[at] for at in order], rarity[order]


def by_words(index: Index, terms: Sequence[int]) -> WordScores:
    """BM25, in which a turn that lacks a word may borrow it from a neighbour. The best scores 1."""
    length, asks = index.columns["length"], index.columns["asks"]
    own, total = np.zeros(len(index), np.float32), np.zeros(len(index), np.float32)
    usual_length = max(float(length.mean()), 1.0)
    telling, rarity = _telling(index, terms)
    which, positions, times = index.occurrences(telling)
    damping = _SATURATION * (1 - _LENGTH_NORM + _LENGTH_NORM * length[positions] / usual_length)
    weights = (rarity[which] * times / (times + damping)).astype(np.float32)
    np.add.at(own, positions, weights)
    others, near = _together(index, positions, _DISTANCES)
    lent = (near * weights * (_WORD_SHARES + _QUESTION_WORDS * asks[positions] * (_DISTANCES == 1))).astype(np.float32)
    best = np.zeros(len(index), np.float32)
    for start, end in pairwise(which.searchsorted(np.arange(len(telling) + 1))):
        reached = others[:, start:end].ravel()
        np.maximum.at(best, reached, lent[:, start:end].ravel())
        total[reached] += best[reached]
        best[reached] = 0
    most = max(float(total.max()), 1e-9)
    return WordScores(own / most, total / most)


def by_meaning(cosines: Scores, usual: float) -> Scores:
    """How far each stands above the usual likeness. The best scores 1."""
    above = np.maximum(cosines - np.float32(usual), 0)
    scores: Scores = above / max(float(above.max()), 1e-9)
    return scores


def rough(words: WordScores, meaning: Scores) -> Scores:
    return words.with_neighbours + np.float32(_MEANING) * meaning


def own_score(words: WordScores, meaning: Scores, positions: Positions) -> Scores:
    return words.own[positions] + np.float32(_MEANING) * meaning[positions]


def around(index: Index, positions: Positions) -> Positions:
    """These positions, and the turns that they lend to."""
    others, near = _together(index, positions, _DISTANCES)
    return np.unique(others[near])


def in_context(index: Index, words: WordScores, meaning: Scores, positions: Positions) -> Scores:
    """Adds what the neighbours mean, and how much the stretch of conversation is about the query."""
    everywhere, asks = rough(words, meaning), index.columns["asks"]
    lenders, near = _together(index, positions, -_DISTANCES)
    lent = near * meaning[lenders] * (_MEANING_SHARES + _QUESTION_MEANING * asks[lenders] * (_DISTANCES == 1))
    others, near = _together(index, positions, _STRETCH)
    topic = (near * everywhere[others]).mean(axis=0) * (index.columns["episode"][positions] != 0)
    scores: Scores = everywhere[positions] + _MEANING * lent.sum(axis=0) + _TOPIC * topic
    return scores


def standing(index: Index, positions: Positions, about_them: NDArray[np.bool_], now: float) -> Scores:
    """A factor for what does not depend on wording: person, substance, importance and recency."""
    columns = index.columns
    age = np.maximum(now - columns["created_at"][positions], 0)
    factor: Scores = (
        1
        + _PERSON * about_them[positions]
        + _SUBSTANCE * np.log1p(np.minimum(columns["length"][positions], 40))
        + _IMPORTANCE * columns["importance"][positions]
        + _RECENCY * 0.5 ** (age / _RECENCY_HALF_LIFE)
    )
    return factor


def news(index: Index, positions: Positions, asks_when: bool) -> Scores:
    """A factor for turns in which somebody tells what happened to them, since most of a conversation is courtesy."""
    columns, dated = index.columns, _DATED + _DATE_ASKED * asks_when
    firsthand = columns["firsthand"][positions].astype(np.float32)
    factor: Scores = (1 + _FIRSTHAND * firsthand) * (1 + dated * columns["tells_when"][positions])
    return factor


def best_of(scores: Scores, most: int) -> Positions:
    """The positions of the highest scores above zero, in no order. Of equals, the newest."""
    positions = np.flatnonzero(scores > 0)
    if len(positions) <= most:
        return positions
    values = scores[positions]
    bar = np.sort(values)[-most]
    above = positions[values > bar]
    return np.concatenate([above, positions[values == bar][len(above) - most :]])
