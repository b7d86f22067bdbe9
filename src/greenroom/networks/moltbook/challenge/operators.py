"""Decides what a challenge does with two of its numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from greenroom.networks.moltbook.challenge.quantities import Quantity
from greenroom.networks.moltbook.challenge.ungarbling import Word
from greenroom.networks.moltbook.challenge.vocabulary import UNITS, Sense

Operator = Literal["+", "-", "*", "/"]
Verdict = tuple[Operator, bool]
"""An operator, and whether it is sure."""

_SIGNS: dict[Sense, Operator] = {Sense.ADD: "+", Sense.SUBTRACT: "-"}
_COMPARATIVES = {"more", "faster", "stronger", "slower", "weaker", "less"}


def calculate(left: Decimal, operator: Operator, right: Decimal) -> Decimal | None:
    if operator == "/":
        return left / right if right else None
    return {"+": left + right, "-": left - right, "*": left * right}[operator]


def _has(words: Sequence[Word], *wanted: Sense | str) -> bool:
    return any(word.sense in wanted or word.text in wanted for word in words)


@dataclass(frozen=True)
class Clause:
    """Two quantities, and the words around them."""

    first: Quantity
    second: Quantity
    before: Sequence[Word]
    between: Sequence[Word]
    after: Sequence[Word]
    symbols: str
    """Those between the quantities, with their spaces."""

    @property
    def _rest(self) -> list[Word]:
        return [*self.between, *self.after]

    @property
    def _said(self) -> str:
        return " ".join(word.text for word in (*self.before, *self._rest))

    @property
    def _is_bare(self) -> bool:
        """Nothing but the first one's unit stands between them."""
        return all(word.sense in (*UNITS, Sense.UNKNOWN) or word.text in ("per", "by") for word in self.between)

    @property
    def _same_unit(self) -> bool:
        return self.first.noun.sense in UNITS and self.first.noun.sense is self.second.noun.sense

    @property
    def is_unordered(self) -> bool:
        """Whether the smaller is taken from the larger, whichever comes first."""
        return _has([*self.before, *self._rest], "difference", "from", "net", "than", "much")

    def operator(self) -> Verdict:
        named = self._scaling() or self._formula() or self._comparison() or self._change()
        return named or self._symbol() or self._implied()

    def _formula(self) -> Verdict | None:
        """Force is mass times acceleration, or pressure times area."""
        units = {self.first.noun.text.removesuffix("s"), self.second.noun.text.removesuffix("s")}
        has_mass = bool(units & {"kilogram", "kg", "gram"}) and bool(units & {"meter", "metre", "centimeter"})
        has_area = "square" in units and len(units) == 2
        return ("*", True) if (has_mass or has_area) and _has(self.after, "force", "momentum") else None

    def _scaling(self) -> Verdict | None:
        if _has(self._rest, Sense.DIVIDE) or _has(self.before, "divide", "ratio", "quotient"):
            return "/", not _has(self._rest, Sense.MULTIPLY) and not _has(self.after, Sense.TOTAL)
        if _has(self._rest, Sense.MULTIPLY) or _has(self.before, "multiply", "product"):
            if _has(self._rest, "factor", "times", "fold") and _has(self.between, Sense.SUBTRACT):
                return "/", False
            is_loose = _has(self._rest, "times") and not _has([*self.between, *self.after[:2]], Sense.MULTIPLY)
            return "*", not (is_loose and _has(self.between, *_SIGNS))
        if _has(self.between, Sense.SCALE):
            return "*", self.between[-1].text == "by" and not _has(self.between, "half", "halves", "halved", *_SIGNS)
        return None

    def _comparison(self) -> Verdict | None:
        for asking, word in zip(self.after, self.after[1:], strict=False):
            if word.text == "difference" or (asking.text in ("much", "many") and word.text in _COMPARATIVES):
                return "-", True
        return None

    def _change(self) -> Verdict | None:
        """Words such as `gains` and `slows`. The one nearest before the second quantity governs it."""
        adjectives = [a for a, b in pairwise(self.between) if a.text.endswith("er") and b.sense is Sense.THING]
        cues = [word for word in self.between if word.sense in _SIGNS and word not in adjectives][::-1]
        cues = [word for word in cues if word.text not in ("more", "extra", "additional")] or cues
        cues = cues or [word for word in self.after if word.sense in _SIGNS]
        cues = cues or [word for word in self.before if word.text in ("add", "sum", "subtract", "difference")]
        if not cues:
            return None
        sign = _SIGNS[cues[0].sense]
        if "*" in self.symbols[-4:] and _has(self.between, "by"):
            return "*", False
        if self.second.noun.text == "percent" or self._is_for_a_time:
            return "*", False
        contradicted = _has(self.after, Sense.REMAINDER) if sign == "+" else "+" in self.symbols
        return sign, not contradicted and all(_SIGNS[cue.sense] == sign for cue in cues[:2])

    def _symbol(self) -> Verdict | None:
        """`+` and `*` are seldom noise. `-` and `/` nearly always are, so they count only when nothing else does."""
        multiplies = "*" in self.symbols or "×" in self.symbols or _has(self.between[-1:], "x")
        if "+" in self.symbols:
            return "+", not multiplies
        if multiplies:
            if self._same_unit and not self._is_bare and _has(self.between, "and", "another", "other"):
                return "+", False
            return "*", True
        if "÷" in self.symbols or "−" in self.symbols:
            return ("/" if "÷" in self.symbols else "-"), True
        marks = {mark for mark in "-/" if f" {mark} " in self.symbols}
        if self._is_bare and len(marks) == 1 and not _has(self.after, Sense.TOTAL, Sense.DERIVED, Sense.REMAINDER):
            return ("-", True) if "-" in marks else ("/", not self._same_unit)
        return None

    @property
    def _is_for_a_time(self) -> bool:
        return self.second.noun.sense is Sense.TIME and self.first.noun.sense is not Sense.TIME

    def _implied(self) -> Verdict:
        """No operator is named, so the units and the question must tell."""
        rest = self._rest
        if _has(self.after, Sense.REMAINDER):
            return "-", True
        if _has(self.after, "net") and not _has(self.after, Sense.TOTAL):
            opposed = _has(rest, Sense.OPPOSITION, "but", "opponent")
            return ("-", opposed) if opposed or _has(rest, "rival") else ("+", False)
        if _has(self.between, Sense.OPPOSITION) and not _has(self.after, Sense.TOTAL):
            return "-", _has(self.after, "new")
        if _has(self.after, "average"):
            return "/", self._is_for_a_time
        if self._is_for_a_time:
            is_rate = _has(self.between, "per", "each", "every") or _has(self.after, Sense.DERIVED)
            return ("*", True) if is_rate else ("/", _has(self.after, "speed", "velocity"))
        return self._implied_by_units()

    def _implied_by_units(self) -> Verdict:
        first, second, rest = self.first.noun, self.second.noun, self._rest
        asks_share = _has(self.after[2:], "per", "each") and not _has(self.after, Sense.TOTAL)
        if asks_share and second.sense is Sense.THING:
            return "/", not _has([*self.between, *self.after[:2]], "each")
        if self._same_unit or (first.sense is Sense.THING and first.text == second.text):
            is_sum = _has([*self.before, *rest], Sense.TOTAL, "both") or _has(self.between, "another", "other")
            return "+", is_sum and not _has(rest, "each", "area", "ratio")
        if _has(self.after, Sense.DERIVED) or "per square" in self._said:
            return "*", True
        if _has([*self.before, *rest], "each", "every") or "per claw" in self._said:
            return "*", True
        if Sense.THING in (first.sense, second.sense) and not _has(self.between, "another", "other"):
            return "*", second.text in ("claws", "lobsters") and first.sense in UNITS
        return "+", _has(rest, Sense.TOTAL)
