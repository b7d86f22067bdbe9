"""Timing only picks the inputs. What decides is a size at which quadratic work could never finish."""

import re
from math import inf

import pytest

from benchmarks._expressions import Expression, Pump, expressions, pumps_for
from benchmarks.patterns import FUNCTIONS, MOST_GROWTH, growth, seconds, worst_pumps

HUGE = 1_000_000


def stalls(work, pump, limit=20, length=HUGE):
    return seconds(work, pump(length), limit) == inf


def suspects(expression):
    pumps = worst_pumps(expression, pumps_for(expression.pattern), 1600)
    return (pump for pump in pumps if growth(expression, pump, 500, tries=2, limit=0.05)[0] > MOST_GROWTH)


def test_no_expression_in_the_source_is_worse_than_linear():
    found = expressions()
    assert len(found) > 150

    slow = ((place, pump) for each, place in found.items() for pump in suspects(each) if stalls(each, pump))
    assert next(slow, None) is None


@pytest.mark.parametrize(
    "pattern", [r"\s+$", r"\bkey-(?=[\w-]*\d)", r"(?:^|\. )\W*wow", r"<b>.*?</b>", r"^(?:ab|ab)+$"]
)
def test_a_slow_expression_would_be_noticed(pattern):
    expression = Expression(re.compile(pattern), "search")
    assert any(stalls(expression, pump, limit=0.01, length=30_000) for pump in suspects(expression))


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("Redactor.scrub", "sk-"),
        ("Redactor.scrub", "eyJ-"),
        ("writing.filler", ". "),
        ("writing.echo", "“"),
        ("text.words", "\u0301\u0316"),
        ("links.links_in", "\u0301\u0316"),
    ],
)
def test_a_megabyte_of_hostile_text_is_got_through(name, unit):
    assert not stalls(FUNCTIONS[name], Pump("a ", unit))
