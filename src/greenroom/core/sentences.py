"""Finds where sentences end, in any script, in linear time.

The libraries that were tried either take quadratic time on unclosed quotation marks or break after a list's "2.".
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from greenroom.core.patterns import lazy_pattern

_CLOSERS = r"""["'”’»)\]*_」』）》】]{0,4}+"""
_END = lazy_pattern(
    rf"""(?<![.!?…])(?P<stop>[.!?…؟।]++){_CLOSERS}(?P<gap>\s++)
    | [。！？]++{_CLOSERS}(?P<quoted>(?<=[」』])(?=[とっ]))?\s*+
    | \n\s*+""",
    re.VERBOSE,
)
_LAST_WORD = lazy_pattern(r"(?<![\w.'’/-])[\w.]++\Z")
_INITIALS = lazy_pattern(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]|(?!I)[A-ZА-ЯÀ-Þ]")
_BEFORE_A_NAME = frozenset(
    "mr mrs ms mx dr dra prof sr sra srta st mt mme mlle hr fr rev gen capt lt sgt col sen gov vs cf viz approx ca "
    "bzw ggf vgl ej incl esp".split()
)
_BEFORE_A_NUMBER = frozenset(
    "no nr fig vol ch sec p pp art eq v jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
_MAY_END = frozenset("etc inc ltd co corp jr al usw min max dept".split())
"""These end a sentence only before a capital."""
_BEFORE_AN_ITEM = lazy_pattern(r"(?:\A|\n|[.:;!?] )[ (]{0,8}\Z")
_NEARBY = 24


def _is_false_stop(text: str, end: re.Match[str]) -> bool:
    """Whether the mark belongs to an abbreviation, a list's number, a pause or a quotation within a sentence."""
    start, following = end.start(), text[end.end()]
    if "\n" in end["gap"]:
        return False
    if end["stop"] != "." or end.start("gap") > start + 1:
        return following.islower() and (end["stop"][-1] in ".…" or end.start("gap") > end.end("stop"))
    if not (last := _LAST_WORD.search(text, max(start - _NEARBY, 0), start)):
        return False
    word = last[0].lower()
    if len(word) <= 2 and (word.isdecimal() or word in "abcdef"):
        opens_item = _BEFORE_AN_ITEM.search(text, max(last.start() - _NEARBY, 0), last.start())
        return bool(opens_item or _INITIALS.fullmatch(last[0]))
    return (
        word in _BEFORE_A_NAME
        or bool(_INITIALS.fullmatch(last[0]))
        or (word in _BEFORE_A_NUMBER and following.isdecimal())
        or (word in _MAY_END and not following.isupper())
    )


def sentence_ends(text: str) -> Iterator[int]:
    """Where each sentence but the last ends, with its closing marks and the space after it. A line break ends one."""
    for end in _END.finditer(text):
        if end.end() < len(text) and end["quoted"] is None and not (end["stop"] and _is_false_stop(text, end)):
            yield end.end()


def sentences(text: str) -> list[str]:
    """The text's sentences, without the space around them."""
    pieces = (text[start:end].strip() for start, end in pairwise((0, *sentence_ends(text), len(text))))
    return [*filter(None, pieces)]
