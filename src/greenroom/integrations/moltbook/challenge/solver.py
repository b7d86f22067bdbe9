"""Reads a challenge's arithmetic in code."""

import re
from decimal import Decimal

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve"
_UNITS += " thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


def _squeeze(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


_NUMBERS = {_squeeze(w): n for n, w in enumerate(_UNITS.split())} | {
    _squeeze(w): 20 + 10 * n for n, w in enumerate(_TENS.split())
}


def solve(text: str) -> Decimal | None:
    """The answer, or None when the text cannot be read with confidence."""
    tokens = [_squeeze(re.sub("[^a-z]", "", token)) for token in text.lower().split()]
    numbers: list[int] = []
    for previous, token in zip(["", *tokens], tokens, strict=False):
        if token in _NUMBERS and _NUMBERS.get(previous, 0) >= 20:
            numbers[-1] += _NUMBERS[token]
        elif token in _NUMBERS:
            numbers.append(_NUMBERS[token])
    if len(numbers) != 2:
        return None
    first, second = map(Decimal, numbers)
    if "times" in tokens:
        return first * second
    if {"slows", "loses"} & set(tokens):
        return first - second
    return first + second if {"total", "gains"} & set(tokens) else None
