"""Recovers a challenge's words from under its noise.

Spaces and symbols fall inside words as often as between them, so they are only hints: the letters are cut into
the cheapest sequence of known, nearly known and unknown words.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import accumulate

from rapidfuzz import process
from rapidfuzz.distance import OSA

from greenroom.core.masks import visible
from greenroom.networks.moltbook.challenge.vocabulary import Sense, senses

_LONGEST_WORD = 24
_SHORTEST_MISSPELT = 5
_WORD, _MISSPELT, _UNKNOWN, _UNKNOWN_LETTER = 1.0, 2.7, 1.2, 0.55
_COMMON, _EXPECTED = (Sense.NUMBER, Sense.FILLER), 0.9  # so that `plus s even` is not `pluss even`
_CUT_AT_SYMBOL, _CUT_IN_FRAGMENT, _JOIN_AT_SPACE = 0.3, 2.6, 0.2
_DIGITS = re.compile(r"(\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?)")
_DIGIT_FOR_LETTER = re.compile(r"(?<=[a-z])[01345](?=[a-z])")
_FRAGMENT = re.compile(r"(?<![^a-z])([^a-z]*+)([a-z]+)")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    sense: Sense
    gap: str = ""
    """The spaces and symbols before it."""
    doubtful: bool = False


def squeeze(text: str) -> str:
    return re.sub(r"(.)\1+", r"\1", text)


@cache
def _spellings() -> Mapping[str, str]:
    """Each word, by its letters without doubles. Where two collide, the one that has no doubles wins."""
    return {squeeze(word): word for word in sorted(senses(), key=len, reverse=True)}


@cache
def _beginnings() -> frozenset[str]:
    return frozenset(word[:end] for word in _spellings() for end in range(1, len(word) + 1))


@lru_cache(maxsize=4096)
def _nearly(letters: str) -> Word | None:
    found = process.extract(letters, [*_spellings()], scorer=OSA.distance, score_cutoff=1)
    near = [_spellings()[spelling] for spelling, _, _ in found]
    if not near:
        return None
    # A doubtful number is left to the pass that can see its neighbours.
    numbers = [word for word in near if senses()[word] is Sense.NUMBER]
    if numbers and len(numbers) < len(near):
        return None
    return Word(near[0], senses()[near[0]], doubtful=len({word.replace("ou", "o") for word in numbers}) > 1)


@dataclass(frozen=True)
class _Letters:
    text: str
    gaps: Mapping[int, str]
    """What stood before each fragment, by the position of its first letter."""

    def words_from(self, start: int) -> Iterator[tuple[int, float, Word]]:
        """Each reading that begins here, with where it ends and what it costs."""
        gap = self.gaps.get(start)
        cost = _CUT_IN_FRAGMENT if gap is None else 0.0 if " " in gap else _CUT_AT_SYMBOL
        letters, spaced = "", False
        for end in range(start + 1, min(start + _LONGEST_WORD, len(self.text)) + 1):
            if end - 1 > start and " " in (crossed := self.gaps.get(end - 1, "")):
                cost, spaced = cost + _JOIN_AT_SPACE * (1 + crossed.count("+") + crossed.count("*")), True
            letters += "" if letters.endswith(self.text[end - 1]) else self.text[end - 1]
            if word := _spellings().get(letters):
                sense = senses()[word]
                yield end, cost + (_EXPECTED if sense in _COMMON else _WORD), Word(word, sense, gap or "")
            elif gap is None:
                if letters not in _beginnings():
                    return
            elif end in self.gaps:
                if _SHORTEST_MISSPELT <= len(letters) <= 14 and (near := _nearly(letters)):
                    yield end, cost + _MISSPELT, replace(near, gap=gap)
                if not spaced:
                    yield end, cost + _UNKNOWN + _UNKNOWN_LETTER * len(letters), Word(letters, Sense.UNKNOWN, gap)

    def words(self) -> list[Word]:
        best: dict[int, tuple[float, tuple[Word, ...]]] = {0: (0.0, ())}
        for start in range(len(self.text)):
            if start in best:
                so_far, words = best[start]
                for end, cost, word in self.words_from(start):
                    if end not in best or so_far + cost < best[end][0]:
                        best[end] = (so_far + cost, (*words, word))
        return [*best[len(self.text)][1]]


def _letters(text: str) -> _Letters:
    found = _FRAGMENT.findall(text.rstrip("".join(set(re.sub("[a-z]", "", text)))))
    fragments = [squeeze(fragment)[:_LONGEST_WORD] for _, fragment in found]
    starts = accumulate(map(len, fragments), initial=0)
    return _Letters("".join(fragments), dict(zip(starts, [*(gap for gap, _ in found), ""], strict=True)))


def ungarble(text: str) -> list[Word]:
    plain = visible(text)
    plain = " ".join(plain.lower().replace("%", " percent ").split())
    plain = _DIGIT_FOR_LETTER.sub(lambda digit: "oi.eas"[int(digit.group())], plain)
    parts = _DIGITS.split(f" {plain}")
    words = _letters(parts[0]).words()
    for before, digits, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        words += [Word(digits.replace(",", ""), Sense.NUMBER, re.split("[a-z]", before)[-1]), *_letters(after).words()]
    return words
