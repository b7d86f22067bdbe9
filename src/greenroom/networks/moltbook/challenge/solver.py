"""Reads a challenge's arithmetic in code."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from greenroom.networks.moltbook.challenge.operators import Clause, calculate
from greenroom.networks.moltbook.challenge.quantities import Quantity, quantities, repaired
from greenroom.networks.moltbook.challenge.ungarbling import Word, ungarble
from greenroom.networks.moltbook.challenge.vocabulary import SCALES, UNITS, Sense

LONGEST = 1000
"""Characters that are read. Real challenges have about 200."""
_MOST_OPERANDS = 3


@dataclass(frozen=True)
class Reading:
    text: str
    """The challenge in plain words, with its numbers in digits."""
    numbers: tuple[Decimal, ...]
    value: Decimal | None
    """The answer, or the best guess at it."""
    sure: bool


def read(text: str) -> Reading:
    words = repaired(ungarble(text[:LONGEST]))
    found = quantities(words)
    value, sure = _evaluate(words, _operands(words, found))
    legible = len(text) <= LONGEST and not any(word.doubtful for word in words)
    numbers = tuple(quantity.value for quantity in found)
    return Reading(_plain(words, found), numbers, value, sure and legible and value is not None)


def _plain(words: Sequence[Word], found: Sequence[Quantity]) -> str:
    texts = [word.text for word in words]
    for quantity in found:
        texts[quantity.start : quantity.end] = [str(quantity.value), *[""] * (quantity.end - quantity.start - 1)]
    signs = ["".join(f"{sign} " for sign in "+*" if sign in word.gap) for word in words]
    return " ".join(sign + text for sign, text in zip(signs, texts, strict=True) if text)


def _operands(words: Sequence[Word], found: Sequence[Quantity]) -> list[Quantity]:
    """Leaves out the numbers that only set the scene, and those that are said twice."""

    def is_pronoun(quantity: Quantity) -> bool:
        lead = words[quantity.start - 1]
        is_operand = quantity.noun.sense in UNITS or lead.text in ("by", "times") or lead.sense is Sense.ADD
        return quantity.value == 1 and words[quantity.start].text == "one" and not is_operand

    kept = [quantity for quantity in found if not is_pronoun(quantity)]
    if len(kept) > 2:
        kept = [each for each in kept if not (each.value == 1 and each.noun.sense is Sense.TIME)]
    if len(kept) > 2 and not any(word.text == "each" for word in words):
        measures = [each for each in kept if each.noun.sense is not Sense.THING and not _is_the_two(words, each)]
        kept = measures if len(measures) >= 2 else kept
    if len(kept) > 2 and len({quantity.value for quantity in kept}) == 2 and not _is_a_series(words, kept):
        # A restatement is often the barest form of the sum, so the later mention of the first number is kept.
        second = next(quantity for quantity in kept if quantity.value != kept[0].value)
        kept = [[quantity for quantity in kept if quantity.start < second.start][-1], second]
    return kept


def _is_the_two(words: Sequence[Word], quantity: Quantity) -> bool:
    return quantity.value == 2 and words[quantity.start - 1].text in ("the", "these", "those")


def _is_a_series(words: Sequence[Word], kept: Sequence[Quantity]) -> bool:
    """Each number after the first has a verb of its own, so an equal one is no repetition."""
    changes = (Sense.ADD, Sense.SUBTRACT)
    return all(any(word.sense in changes for word in words[a.end : b.start]) for a, b in pairwise(kept))


def _clause(words: Sequence[Word], first: Quantity, second: Quantity, *, alone: bool, end: int | None) -> Clause:
    symbols = "".join(word.gap for word in words[first.end : second.start + 1])
    before = words[: first.start] if alone else ()
    return Clause(first, second, before, words[first.end : second.start], words[second.end : end], symbols)


def _evaluate(words: Sequence[Word], operands: Sequence[Quantity]) -> tuple[Decimal | None, bool]:
    if not operands:
        return None, False
    if len(operands) == 1:
        return _scaled(words, operands[0])
    if len(operands) == 2:
        return _of_two(words, *operands)
    return _of_many(words, operands)


def _scale_in(words: Sequence[Word]) -> Decimal | None:
    named = (word.text for word in words if word.sense is Sense.SCALE)
    return next((Decimal(by) for text in named for stem, by in SCALES.items() if text.startswith(stem)), None)


def _scaled(words: Sequence[Word], only: Quantity) -> tuple[Decimal, bool]:
    if scale := _scale_in(words):
        return only.value * scale, not any(word.text == "by" or word.sense is Sense.ADD for word in words[only.end :])
    return only.value * (2 if any(word.text in ("each", "both") for word in words) else 1), False


def _of_two(words: Sequence[Word], first: Quantity, second: Quantity) -> tuple[Decimal | None, bool]:
    clause = _clause(words, first, second, alone=True, end=None)
    operator, sure = clause.operator()
    left, right = first.value, second.value
    if operator == "-" and left < right:
        return (right - left if clause.is_unordered else left - right), False
    if operator == "/" and first.noun.sense is Sense.THING and second.noun.sense in UNITS:
        left, right = right, left
    if operator in "+-" and first.noun.text in ("claws", "lobsters") and second.noun.sense in UNITS:
        sure = False  # the real operand was probably lost
    unused_scale = operator != "*" and _scale_in([*clause.between, *clause.after])
    return calculate(left, operator, right), sure and not unused_scale


def _of_many(words: Sequence[Word], operands: Sequence[Quantity]) -> tuple[Decimal | None, bool]:
    """From left to right, as the story goes."""
    value, certain = operands[0].value, len(operands) <= _MOST_OPERANDS
    totals = any(word.sense is Sense.TOTAL for word in words)
    for first, second in pairwise(operands[: _MOST_OPERANDS + 1]):
        end = None if second is operands[-1] else second.end + 1
        operator, sure = _clause(words, first, second, alone=False, end=end).operator()
        alike = first.noun.sense in UNITS and first.noun.sense is second.noun.sense
        is_count = second.noun.sense in (Sense.THING, Sense.TIME)
        certain &= (sure or (operator == "+" and alike and totals)) and not is_count
        if (result := calculate(value, operator, second.value)) is None:
            return None, False
        value = result
    return value, certain and not any(word.text == "each" for word in words)
