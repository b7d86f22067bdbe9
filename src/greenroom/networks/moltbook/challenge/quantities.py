"""Finds the numbers among a challenge's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from rapidfuzz.distance import OSA, Indel

from greenroom.networks.moltbook.challenge.ungarbling import Word, squeeze
from greenroom.networks.moltbook.challenge.vocabulary import NUMBERS, UNITS, Sense

_LIKELY, _POSSIBLE = 0.66, 0.5
_MOST_DIGITS = 9
_DISGUISED = {"often": "ten", "even": "seven", "seen": "seven", "effort": "forty"}
"""Real words that are numbers when a unit follows."""
_ONES, _TENS = range(1, 10), range(20, 100, 10)


@dataclass(frozen=True)
class Quantity:
    value: Decimal
    start: int
    end: int
    noun: Word
    """What it measures or counts."""


_NOTHING = Word("", Sense.PLAIN)


def _at(words: Sequence[Word], position: int) -> Word:
    return words[position] if 0 <= position < len(words) else _NOTHING


def _as_number(run: Sequence[Word], values: Sequence[int], least: float) -> Word | None:
    letters = squeeze("".join(word.text for word in run))

    def likeness(name: str) -> float:
        spelt = squeeze(name)
        return max(Indel.normalized_similarity(letters, spelt), OSA.normalized_similarity(letters, spelt))

    ranked = sorted(((likeness(name), name) for name, value in NUMBERS.items() if value in values), reverse=True)
    score, name = ranked[0]
    if score < least:
        return None
    tied = any(other == score and NUMBERS[rival] != NUMBERS[name] for other, rival in ranked)
    return Word(name, Sense.NUMBER, run[0].gap, doubtful=tied or score < _LIKELY)


def _repair(before: Word, run: Sequence[Word], after: Word) -> Word | None:
    """The number that a run of words must be, given where it stands."""
    if any(word.sense in (Sense.NUMBER, *UNITS) for word in run):
        return None
    unknown = all(word.sense is Sense.UNKNOWN or len(word.text) <= 2 for word in run)
    unknown &= any(word.sense is Sense.UNKNOWN for word in run)
    if NUMBERS.get(before.text) in _TENS:
        if after.sense in UNITS and run[-1].text != "per":
            return _as_number(run, _ONES, _POSSIBLE if unknown else _LIKELY)
        return _as_number(run, _ONES, _LIKELY) if unknown else None
    if not unknown:
        return None
    if NUMBERS.get(after.text) in _ONES:
        return _as_number(run, _TENS, _POSSIBLE)
    is_operand = before.text == "by" or before.sense in (Sense.ADD, Sense.MULTIPLY) or "*" in run[0].gap
    if before.sense is not Sense.NUMBER and (after.sense in UNITS or is_operand):
        return _as_number(run, range(1, 100), _LIKELY if after.sense in UNITS or len(run[0].text) > 2 else 1)
    return None


def repaired(garbled: Sequence[Word]) -> list[Word]:
    """The words without fillers, and with badly misspelt numbers put right."""
    words, gap = [], ""
    for word in garbled:
        gap += word.gap
        if word.sense is not Sense.FILLER:
            words.append(Word(word.text, word.sense, gap, word.doubtful))
            gap = ""
    position = 0
    while position < len(words):
        if words[position].text in _DISGUISED and _at(words, position + 1).sense in UNITS:
            words[position] = Word(_DISGUISED[words[position].text], Sense.NUMBER, words[position].gap)
        for end in range(min(position + 3, len(words)), position, -1):
            run = words[position:end]
            opens_well = run[0].sense is Sense.UNKNOWN or NUMBERS.get(_at(words, position - 1).text) in _TENS
            if opens_well and (number := _repair(_at(words, position - 1), run, _at(words, end))):
                words[position:end] = [number]
                break
        position += 1
    return words


def _whole_number(words: Sequence[Word], start: int) -> tuple[int, int]:
    """The value of the number words from here, and where they end."""
    thousands = value = 0
    end, said = start, set[int]()
    position = start
    while position < len(words):
        word = words[position]
        position += 1
        part = NUMBERS.get(word.text)
        if part is None:
            is_junk = word.sense is Sense.UNKNOWN and len(word.text) <= 3 and position == end + 1
            if is_junk or (word.text == "and" and NUMBERS.get(words[position - 2].text, 0) >= 100):
                continue
            break
        if part == 1000 and not thousands:
            thousands, value, said = max(value, 1) * 1000, 0, {part}
        elif (part == 100 or word.text == "dozen") and value < 10:
            value, said = max(value, 1) * part, {part}
        elif part < 100 and (value % 100 == 0 or (value % 100 in _TENS and part in _ONES)):
            value += part
        elif part not in said:  # one that was said already is a stammer
            break
        said.add(part)
        end = position
    return thousands + value, end


def _number(words: Sequence[Word], start: int) -> tuple[Decimal, int]:
    if words[start].text not in NUMBERS:
        return Decimal(words[start].text[:_MOST_DIGITS]), start + 1
    whole, end = _whole_number(words, start)
    if [word.text for word in words[end : end + 3]] == ["and", "a", "half"]:
        return whole + Decimal("0.5"), end + 3
    decimals = ""
    if _at(words, end).text == "point" and _at(words, end + 1).text in NUMBERS:
        end += 1
        while (digit := NUMBERS.get(_at(words, end).text)) is not None:
            part, end = _whole_number(words, end) if digit >= 10 else (digit, end + 1)
            decimals += str(part)
    return Decimal(f"{whole}.{decimals[:_MOST_DIGITS]}" if decimals else whole), end


def quantities(words: Sequence[Word]) -> list[Quantity]:
    found: list[Quantity] = []
    position = 0
    while position < len(words):
        if words[position].sense is not Sense.NUMBER:
            position += 1
            continue
        value, end = _number(words, position)
        noun = _at(words, end)
        if noun.sense in (Sense.UNKNOWN, Sense.PLAIN) and len(noun.text) > 4:  # an adjective
            noun = next((word for word in words[end + 1 : end + 2] if word.sense in (Sense.THING, *UNITS)), noun)
        found.append(Quantity(-value if _at(words, position - 1).text == "negative" else value, position, end, noun))
        position = end
    return found
